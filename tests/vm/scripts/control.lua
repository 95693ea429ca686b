-- Conditions, loops, goto and assignment.
local check = require "check"
local expect, fails = check.expect, check.fails

local max, min = math.maxinteger, math.mininteger

-- Every nesting of two logical operators, as a value and as a condition.
local values = { n = 4, nil, false, 0, "x" }
local function both(a, b) if a then return b end return a end
local function either(a, b) if a then return a end return b end
for form, model in pairs {
  ["a and b or c"] = function(a, b, c) return either(both(a, b), c) end,
  ["a or b and c"] = function(a, b, c) return either(a, both(b, c)) end,
  ["(a or b) and c"] = function(a, b, c) return both(either(a, b), c) end,
  ["not (a and b) and c"] = function(a, b, c) return both(not both(a, b), c) end,
  ["a == b or not c or a"] = function(a, b, c) return either(either(a == b, not c), a) end,
} do
  local f = load((("local a, b, c = ... local taken = false if F then taken = true end a = F return a, taken"):gsub("F", form)))
  for i = 0, 63 do
    local a, b, c = values[i % 4 + 1], values[i // 4 % 4 + 1], values[i // 16 + 1]
    local result, taken = f(a, b, c)
    assert(result == model(a, b, c) and taken == not not result, form)
  end
end

local function range(first, last, step)
  local turns = {}
  for i = first, last, step or 1 do
    turns[#turns + 1] = i
    if #turns == 5 then break end
  end
  return table.unpack(turns)
end
expect(range(1, 3))(1, 2, 3)
expect(range(3, 1))()
expect(range(10, 1, -4))(10, 6, 2)
expect(range(1, 2.9))(1, 2)
expect(range(1.0, 2))(1.0, 2.0)
expect(range(1, 0, -0.5))(1.0, 0.5, 0.0)
expect(range(max - 1, max))(max - 1, max)
expect(range(max - 1, math.huge))(max - 1, max)
expect(range(min + 1, -1e100, -1))(min + 1, min)
expect(range(min, max, max))(min, -1, max - 1)
expect(range(0, min, min))(0, min)
expect(range(1, 0 / 0))()
fails("'for' step is zero", range, 1, 2, 0)
fails("initial value", range, {}, 2)
fails("limit", range, 1, nil)

do -- The bounds are read once, and assigning to the variable does not steer the loop.
  local turns, last = 0, 3
  for i = 1, last do i, last, turns = i * 10, 100, turns + 1 end
  expect(turns)(3)
end

do
  local log = {}
  for a, b, c in function(limit, i) if i < limit then return i + 1, "b" end end, 2, 0 do
    log[a] = { a, b, c }
    a = "changed"
  end
  expect(log)({ { 1, "b" }, { 2, "b" } })
  local count = 0
  repeat local done = count == 2; count = count + 1 until done
  while count < 5 do count = count + 1 end
  expect(count)(5)
end

do
  local log = {}
  for i = 1, 3 do
    for j = 1, 3 do
      if j == 2 then goto continue end
      if i == 3 then goto out end
      local product = i * j
      log[#log + 1] = product
      ::continue::
    end
  end
  ::out::
  expect(log)({ 1, 3, 2, 6 })
  local turn = 0
  ::again::
  local fresh
  assert(fresh == nil)
  fresh, turn = true, turn + 1
  if turn < 3 then goto again end
end

do
  local a, b, c = 1, 2
  a, b, c = b, a
  expect(a, b, c)(2, 1, nil)
  local i, t = 1, {}
  i, t[i] = 2, "first"
  t[i], i = "second", 3
  local old = t
  t, t.x = {}, "old"
  expect(old, t)({ "first", "second", x = "old" }, {})
  a, b = 7, 8, (function() c = "evaluated" end)()
  expect(a, b, c)(7, 8, "evaluated")
end

do
  local x = 1
  do local x = x + 1; expect(x)(2) end
  local sandbox = { y = 5 }
  do local _ENV = sandbox; z = y + x end
  expect(sandbox.z, z, (function(_ENV) return y end)(sandbox))(6, nil, 5)
end
