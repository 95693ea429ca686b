-- Tables: keys, length, traversal, and caches that must notice changes.
local check = require "check"
local expect, fails = check.expect, check.fails

local function count(t)
  local n = 0
  for _ in pairs(t) do n = n + 1 end
  return n
end

do
  local long, key = ("k"):rep(50), {}
  local t = { [1.0] = "a", [2 ^ 53] = "b", [0.5] = "c", [true] = "d", [false] = "e", [key] = "f",
    [long] = "g", [0] = "h", [-1] = "i", [print] = "j", ["1"] = "k" }
  expect(t[1], t[1 << 53], t[0.5], t[1 == 1], t[1 == 2], t[key], t[("kk"):rep(25)], t[-0.0], t[-1.0], t[print], t["1"])
    ("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k")
  expect(t[nil], t[0 / 0], t[{}], count(t), next { [3.0] = 1 })(nil, nil, nil, 11, 3, 1)
  fails("index is nil", "local t = {} t[nil] = 1")
  fails("index is NaN", "return { [0 / 0] = 1 }")
  expect({ x = 1, x = 2, 10, [5] = 50, 20, y = nil })({ 10, 20, [5] = 50, x = 2 })
end

do -- The length follows a list that grows and shrinks, in whatever order it was filled.
  local up, down = {}, {}
  for i = 1, 100 do up[#up + 1] = i; down[101 - i] = i end
  expect(#up, #down)(100, 100)
  for i = 100, 1, -1 do assert(#up == i and #down == i); up[i], down[#down] = nil, nil end
  expect(#up, #down, next(up))(0, 0, nil)
  local holes = { 1, nil, 3, nil, nil, 6, nil }
  assert(holes[#holes] and not holes[#holes + 1])
end

do -- Random stores agree with a list that is searched one by one.
  local keys = { "x", "y", "insert", 0, -1, 1.5, true, 1 << 40, ("long"):rep(20), print }
  for i = 1, 40 do keys[#keys + 1] = i; keys[#keys + 1] = "key" .. i end
  local t, model, size = {}, {}, 0
  math.randomseed(1)
  for step = 1, 3000 do
    local slot = math.random(#keys)
    local value = math.random(100) > (step // 500 % 2 == 0 and 20 or 85) and step or nil
    size = size + (value and 1 or 0) - (model[slot] and 1 or 0)
    t[keys[slot]], model[slot] = value, value or false
    assert((#t == 0 or t[#t]) and not t[#t + 1])
    if step % 100 == 0 then
      for i, key in ipairs(keys) do assert(t[key] == (model[i] or nil)) end
      assert(count(t) == size)
    end
  end
end

do -- A traversal may change and clear fields, and collections may come between its steps.
  local t = { 1, 2, 3, x = 4, y = 5, [{}] = 6, [("z"):rep(50)] = 7, ["k" .. 1] = 8, [2.5] = 9 }
  for key, value in pairs(t) do t[key] = value * 2 end
  local sum, key, value = 0, next(t)
  while key ~= nil do
    sum, t[key] = sum + value, nil
    collectgarbage()
    key, value = next(t, key)
  end
  expect(sum, next(t))(90, nil)
  fails("invalid key to 'next'", next, { 1 }, "absent")
  local last
  for i in ipairs { 1, false, 3, nil, 5 } do last = i end
  expect(last)(3)
end

do -- One site sees many layouts.
  local function x_of(t) return t.x end
  local function set_x(t, x) t.x = x end
  local tables = { { x = 1 }, { y = 0, x = 2 }, { y = 0 }, { 1, x = 4 }, setmetatable({}, { __index = { x = 5 } }) }
  for _ = 1, 3 do
    for i, t in ipairs(tables) do expect(x_of(t))(i ~= 3 and i or nil) end
  end
  for i, t in ipairs(tables) do set_x(t, -i); expect(rawget(t, "x"), t.y)(-i, (i == 2 or i == 3) and 0 or nil) end
end

do -- A key that was computed before any code named it, and more names than a layout holds.
  local t, stores, loads = { ["not" .. "yet" .. 1] = 1 }, {}, {}
  expect(load "local t = ... t.notyet1 = t.notyet1 + 1 return t.notyet1" (t), count(t))(2, 1)
  for i = 1, 4200 do stores[i], loads[i] = ("t.name%d = %d"):format(i, i), "t.name" .. i end
  local sum = load(("local t = ... %s return %s"):format(table.concat(stores, " "), table.concat(loads, " + ")))
  expect(sum(t), sum {}, count(t), t["name" .. 4200])(8822100, 8822100, 4201, 4200)
  t.__index = function() return "found" end
  expect(setmetatable({}, t).anything)("found")
end

do -- A method is replaced, shadowed, removed and inherited under a site that has run.
  local Base, Class = {}, {}
  Base.__index, Class.__index = Base, Class
  function Base.name() return "base" end
  function Class.name() return "class" end
  local object = setmetatable({}, setmetatable(Class, Base))
  local function call() return object:name() end
  local function gives(name) for _ = 1, 3 do expect(call())(name) end end
  gives "class"
  function Class.name() return "replaced" end
  gives "replaced"
  function object.name() return "own" end
  gives "own"
  object.name, Class.name = nil, nil
  gives "base"
  Class.__index = function() return function() return "function" end end
  gives "function"
  setmetatable(object, nil)
  fails("method 'name'", call)
end
