-- Calls, results, varargs, tail calls and closures.
local check = require "check"
local expect, fails = check.expect, check.fails

local function none() end
local function three() return 1, 2, 3 end
local function pass(...) return ... end
local function second(_, b) return b end

expect(none())()
expect((none()), (three()), three())(nil, 1, 1, 2, 3)
expect({ three(), three() }, { (three()) }, { none() })({ 1, 1, 2, 3 }, { 1 }, {})
expect(second(1), second(1, 2, 3), second(three()), second(none()))(nil, 2, 2, nil)
expect(pass(nil, nil))(nil, nil)
expect(pass "text", pass { 1 }, pass [[long]])("text", { 1 }, "long")
do
  local a, b, c, d = three()
  local e, f = none()
  expect(a, b, c, d, e, f)(1, 2, 3, nil, nil, nil)
end

local function split(first, ...)
  local next_one, after = ...
  return first, select("#", ...), next_one, after, (...)
end
expect(split())(nil, 0, nil, nil, nil)
expect(split(1, 2, 3, 4))(1, 3, 2, 3, 2)
expect(select(2, three()))(2, 3)
expect(select(-1, three()))(3)
expect(select(9, three()))()
fails("index out of range", select, -4, 1, 2, 3)
expect(select("#", pass(pass(table.unpack({}, 1, 3000)))))(3000)

do -- One call site meets every kind of callee.
  local callable = setmetatable({}, { __call = function(_, x) return x + 1 end })
  local results = {}
  for i, f in ipairs { pass, second, math.abs, callable, none, three, tostring, pass } do
    results[i] = f(-1) or false
  end
  expect(results)({ -1, false, 1, 0, false, 1, "-1", -1 })
end

do
  local object = { value = 1, inner = { value = 2 } }
  function object:get(extra) return self.value + (extra or 0) end
  function object.inner:get() return self.value end
  expect(object:get(), object:get(5), object.inner:get(), object.get(object.inner))(1, 6, 2, 2)
end

do -- Tail calls take no stack: these go far past its limit.
  local even, odd
  function even(n) if n == 0 then return "even" end return odd(n - 1) end
  function odd(n, ...) if n == 0 then return "odd" end return even(n - 1, ...) end
  local proxy
  proxy = setmetatable({}, { __call = function(_, n) if n == 0 then return 0 end return proxy(n - 1) end })
  expect(even(600001), proxy(300000))("odd", 0)
  local function to_builtin(...) return select(2, ...) end
  expect(to_builtin(1, 2, 3))(2, 3)
end

local function depth(n) return n == 0 and 0 or 1 + depth(n - 1) end
expect(depth(50000))(50000)

do
  local function counter()
    local count = 0
    return function() count = count + 1 return count end, function() return count end
  end
  local bump, read = counter()
  local other = counter()
  expect(bump(), bump(), other(), read())(1, 2, 1, 2)
  local function adder(a) return function(b) return function() a = a + b return a end end end
  local shared = adder(10)
  expect(shared(1)(), shared(5)())(11, 16)
end

do -- Each turn of each kind of loop has variables of its own.
  local getters = {}
  local function keep(f) getters[#getters + 1] = f end
  for i = 1, 2 do keep(function() return i end) end
  for i = 1, 2 do keep(function() return i end) i = i * 10 end
  for _, v in ipairs { "a", "b" } do keep(function() return v end) end
  local n = 0
  repeat local m = n; keep(function() return m end); n = n + 1; m = m + 100 until n == 2
  ::again::
  local k = n
  keep(function() return k end)
  n = n + 1
  if n < 4 then goto again end
  for i, get in ipairs(getters) do getters[i] = get() end
  expect(getters)({ 1, 2, 10, 20, "a", "b", 100, 101, 2, 3 })
end

do -- A name that is reassigned means the new function, also inside the old one.
  local function f(n) return n == 0 and "old" or f(n - 1) end
  local old = f
  f = function() return "new" end
  expect(old(0), old(1))("old", "new")
  local escaped
  pcall(function() local x = 1; escaped = function() x = x + 1 return x end; error() end)
  expect(escaped(), escaped())(2, 3)
end
