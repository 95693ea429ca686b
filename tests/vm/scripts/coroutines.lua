-- Coroutines.
local check = require "check"
local expect, fails = check.expect, check.fails

local create, resume, status, wrap, yield =
  coroutine.create, coroutine.resume, coroutine.status, coroutine.wrap, coroutine.yield

do
  local co = create(function(a, b) return "done", yield(yield(a + b, nil)) end)
  expect(status(co), resume(co, 1, 2))("suspended", true, 3, nil)
  expect(resume(co, "x", "y", "z"))(true, "x", "y", "z")
  expect(resume(co))(true, "done")
  expect(status(co), resume(co))("dead", false, "cannot resume dead coroutine")
  expect(wrap(math.max)(1, 5), wrap(yield)(7))(5, 7)
  expect(select("#", wrap(function(...) return yield(...) end)(table.unpack({}, 1, 500))))(500)
end

do
  local main, is_main = coroutine.running()
  expect(is_main, status(main), coroutine.isyieldable())(true, "running", false)
  local outer
  outer = create(function()
    expect(coroutine.isyieldable(), coroutine.running())(true, outer, false)
    expect(resume(outer))(false, "cannot resume non-suspended coroutine")
    fails("cannot close a running coroutine", coroutine.close, outer)
    return wrap(function() return status(outer), status(main) end)()
  end)
  expect(resume(outer))(true, "normal", "normal")
  fails("attempt to yield from outside a coroutine", yield)
  fails("thread expected", resume, {})
end

do
  local co = create(load("local t\nt.x = 1", "=source"))
  expect(resume(co))(false, "source:2: attempt to index a nil value (local 't')")
  expect(status(co), debug.traceback(co))("dead", "stack traceback:\n\tsource:2: in main chunk")
  local wrapped = wrap(error)
  expect(pcall(wrapped, { 1 }))(false, { 1 })
  fails("cannot resume dead coroutine", wrapped)
  expect(coroutine.close(create(print)))(true)
end

-- Runs `f`, and answers each yield with what it yielded. Gives the number of yields too.
local function echoed(f)
  local co, yields = create(f), 0
  local function go(succeeded, ...)
    assert(succeeded, (...))
    if status(co) == "dead" then return yields, ... end
    yields = yields + 1
    return go(resume(co, ...))
  end
  return go(resume(co))
end

expect(echoed(function() return pcall(function() return pcall(yield, 1) end) end))(1, true, true, 1)
expect(echoed(function() return pcall(function() error(yield "late", 0) end) end))(1, false, "late")
expect(echoed(function() return xpcall(function() error(yield(1)) end, function(e) return e + 1 end) end))(1, false, 2)
expect(echoed(function()
  local sum = 0
  for i in function(_, last) return yield(last < 3 and last + 1 or nil) end, nil, 0 do sum = sum + i end
  return sum
end))(4, 6)

do
  local meta = { __pairs = function() return yield(next, { 1 }) end, __newindex = function(t, k, v) rawset(t, k, yield(v)) end }
  for _, event in ipairs { "add", "unm", "band", "concat", "len", "index", "call", "lt", "le", "eq" } do
    meta["__" .. event] = function() return yield(event) end
  end
  local a, b = setmetatable({}, meta), setmetatable({}, meta)
  expect(echoed(function() return a + 1, -a, 1 & a, "x" .. "y" .. a .. 1, #a, a.x, a[1], (a()) end))
    (8, "add", "unm", "band", "xyconcat", "len", "index", "index", "call")
  expect(echoed(function() return a < b, a >= 1, a ~= b end))(3, true, true, false)
  expect(echoed(function() a.x = 5; for _, v in pairs(a) do return a.x, v end end))(2, 5, 1)
end

expect(echoed(function() return pcall(table.sort, { 1, 2 }, yield) end))(0, false, "attempt to yield across a C-call boundary")
expect(echoed(function() return (("a"):gsub(".", function() return wrap(yield)("inner") end)) end))(0, "inner")

do -- Many at once, each deep enough to move its stack, and sharing a variable.
  local total = 0
  local function dive(n) if n == 0 then local part = yield(); total = total + part else dive(n - 1) end end
  local all = {}
  for i = 1, 40 do all[i] = wrap(dive); all[i](i * 10) end
  collectgarbage()
  for i = 40, 1, -1 do all[i](i) end
  expect(total)(820)
end
