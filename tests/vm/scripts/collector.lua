-- The collector: weak tables, finalizers and its controls.
local check = require "check"
local expect, fails = check.expect, check.fails

local function weak(mode, t) return setmetatable(t or {}, { __mode = mode }) end

-- Garbage is made in a coroutine, so that no register of a live frame still holds it.
local function after(action)
  coroutine.wrap(action)()
  collectgarbage()
end

do
  local kept, long = {}, ("s"):rep(50)
  local values, keys, both = weak "v", weak "k", weak "kv"
  after(function()
    values[1], values[2], values.x, values[{}], values[0.5] = {}, kept, function() return long end, {}, long .. "!"
    keys[{}], keys[kept], keys[long .. "?"], keys[1] = 1, { "strong" }, 2, { "item" }
    both[{}], both[kept], both.x = kept, {}, "text" .. 1
  end)
  expect(values, keys, both)({ [2] = kept, [0.5] = long .. "!" }, { { "item" }, [kept] = { "strong" }, [long .. "?"] = 2 }, { x = "text1" })
  collectgarbage() -- meets the entries that the first one removed
end

do -- A value keeps its key alive only through some other path.
  local links, others, head = weak "k", weak "k", {}
  after(function()
    local nodes = { [0] = head }
    for i = 1, 20 do nodes[i] = {} end
    for i = 20, 1, -1 do (i % 3 == 0 and others or links)[nodes[i - 1]] = { nodes[i] } end
    local selfish = {}
    links[selfish] = { selfish }
  end)
  local function size()
    local n = 0
    for _, t in ipairs { links, others } do for _ in pairs(t) do n = n + 1 end end
    return n
  end
  expect(size())(20)
  after(function() head = nil end)
  expect(size())(0)
end

do
  local order = {}
  local meta = { __gc = function(object) order[#order + 1] = object[1] end }
  after(function()
    local all = {}
    for i = 1, 3 do all[i] = setmetatable({ i }, meta) end
    local late = {}
    all[4] = setmetatable({ "too late" }, late)
    late.__gc = meta.__gc
    all[5] = setmetatable({}, { __gc = function() error "only a warning" end })
  end)
  expect(order)({ 3, 2, 1 })
end

do -- An object that is being finalized has left weak values, but is still a weak key.
  local values, keys, seen, revived, calls = weak "v", weak "k", nil, nil, 0
  after(function()
    local object = setmetatable({ child = { "alive" } }, { __gc = function(o)
      seen, revived, calls = { values[1], keys[o] }, o, calls + 1
    end })
    values[1], keys[object] = object, "note"
  end)
  collectgarbage()
  expect(seen, revived.child)({ nil, "note" }, { "alive" })
  after(function() revived = nil end)
  expect(calls, next(keys))(1, nil)
end

do -- Suspended coroutines and compiled chunks are garbage too.
  local watch = weak "v"
  after(function()
    local co = coroutine.create(function(held) coroutine.yield() return held end)
    watch[1], watch[2], watch[3] = co, {}, load "return 1"
    coroutine.resume(co, watch[2])
  end)
  expect(watch)({})
end

do
  collectgarbage()
  local before, block = collectgarbage "count", nil
  after(function() block = ("x"):rep(1 << 20) end)
  assert(collectgarbage "count" > before + 1000)
  after(function() block = nil end)
  assert(collectgarbage "count" < before + 100)

  local finalized = false
  collectgarbage "stop"
  coroutine.wrap(function() setmetatable({}, { __gc = function() finalized = true end }) end)()
  for _ = 1, 20 do local _ = ("x"):rep(100000) end
  expect(finalized, collectgarbage "isrunning")(false, false)
  collectgarbage "restart"
  for _ = 1, 1000 do if not finalized then local _ = ("x"):rep(100000) end end
  expect(finalized, collectgarbage "isrunning")(true, true)

  collectgarbage "incremental"
  repeat until collectgarbage("step", 100)
  expect(collectgarbage "generational", collectgarbage "incremental")("incremental", "generational")
  fails("invalid option 'never'", collectgarbage, "never")
end
