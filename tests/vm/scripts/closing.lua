-- Variables that are closed.
local check = require "check"
local expect, fails = check.expect, check.fails

local log
local function closer(name, action)
  return setmetatable({}, { __close = function(_, problem)
    log[#log + 1] = problem and name .. ":" .. problem or name
    if action then action() end
  end })
end
local function logs(f)
  log = {}
  return log, pcall(f)
end
local function raise(problem) return function() error(problem, 0) end end

expect(logs(function()
  local a <close>, n <const> = closer "a", 1
  local none <close>, b = false, closer "never"
  do local c <close> = closer "c" end
  local d <close> = closer "d"
  return n, table.unpack { 2, 3 }
end))({ "c", "d", "a" }, true, 1, 2, 3)

expect(logs(function()
  for i = 1, 5 do
    local turn <close> = closer("t" .. i)
    if i == 1 then goto continue end
    if i == 2 then break end
    ::continue::
  end
  local n = 0
  repeat local r <close> = closer "r"; n = n + 1 until log[#log] == "r"
  ::again::
  do
    local g <close> = closer "g"
    n = n + 1
    if n < 4 then goto again end
  end
end))({ "t1", "t2", "r", "r", "g", "g" }, true)

-- A call in a return is no tail call here: it ends before the variable closes.
expect(logs(function()
  local a <close> = closer "a"
  local function get() log[1] = "call" return a ~= nil end
  return get()
end))({ "call", "a" }, true, true)

expect(logs(function()
  local a <close> = closer "a"
  local b <close> = closer("b", raise "second")
  error("first", 0)
end))({ "b:first", "a:second" }, false, "second")

expect(logs(function()
  local a <close> = closer "a"
  local b <close> = closer("b", raise "late")
  return "lost"
end))({ "b", "a:late" }, false, "late")

expect(logs(function()
  for _ in next, { 1 }, nil, closer "ended" do end
  for _ in next, { 1 }, nil, closer "broken" do break end
  table.sort({ 1, 2 }, function() local s <close> = closer "sort"; error("out", 0) end)
end))({ "ended", "broken", "sort:out" }, false, "out")

fails("variable 'x' got a non-closable value", "local x <close> = {}")
fails("variable '(for state)' got a non-closable value", "for _ in next, {}, nil, 1 do end")
fails("metamethod 'close'", "local m = { __close = print }; local x <close> = setmetatable({}, m); m.__close = nil")

do -- Closing may yield, on the way out of a return and of an error.
  log = {}
  local step = coroutine.wrap(function()
    local r <close> = closer("r", coroutine.yield)
    return pcall(function() local e <close> = closer("e", coroutine.yield); error("x", 0) end)
  end)
  step()
  expect(log)({ "e:x" })
  step()
  expect(log, step())({ "e:x", "r" }, false, "x")
end

do -- A coroutine's variables close when it is closed, and in that coroutine.
  log = {}
  local where
  local suspended = coroutine.create(function()
    local a <close> = closer("a", function() where = coroutine.running() end)
    local b <close> = closer("b", raise "late")
    coroutine.yield()
  end)
  coroutine.resume(suspended)
  expect(log, coroutine.close(suspended))({ "b", "a:late" }, false, "late")
  expect(where, coroutine.status(suspended), coroutine.close(suspended))(suspended, "dead", true)

  local function failing() local f <close> = closer "f"; error("x", 0) end
  local dead = coroutine.create(failing)
  log = {}
  expect(log, coroutine.resume(dead))({}, false, "x")
  expect(log, coroutine.close(dead))({ "f:x" }, false, "x")
  expect(logs(coroutine.wrap(failing)))({ "f:x" }, false, "x")

  local stubborn = coroutine.create(function() local y <close> = closer("y", coroutine.yield); coroutine.yield() end)
  coroutine.resume(stubborn)
  expect(coroutine.close(stubborn))(false, "attempt to yield across a C-call boundary")
end
