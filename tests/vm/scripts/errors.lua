-- Raising and catching errors, and what messages say.
local check = require "check"
local expect, fails = check.expect, check.fails

for source, message in pairs {
  ["local a; return a.b"] = "attempt to index a nil value (local 'a')",
  ["absent.b = 1"] = "attempt to index a nil value (global 'absent')",
  ["local a = {}; return a.b.c"] = "attempt to index a nil value (field 'b')",
  ["local a; (function() a[1] = 1 end)()"] = "attempt to index a nil value (upvalue 'a')",
  ["absent()"] = "attempt to call a nil value (global 'absent')",
  ["local a = {}; return a:b()"] = "attempt to call a nil value (method 'b')",
  ["for _ in 1 do end"] = "attempt to call a number value (for iterator 'for iterator')",
  ["return setmetatable({}, { __add = 1 }) + 1"] = "attempt to call a number value (metamethod 'add')",
  ["local a, b = 1, {}; return a + b"] = "attempt to perform arithmetic on a table value (local 'b')",
  ["local a; return 2 * a"] = "attempt to perform arithmetic on a nil value (local 'a')",
  ["return 'x' + 1"] = "attempt to add a 'string' with a 'number'",
  ["local a = true; return 1 | a"] = "attempt to perform bitwise operation on a boolean value (local 'a')",
  ["local a = 0.5; return ~a"] = "number (local 'a') has no integer representation",
  ["local a, b = 'x'; return a .. b .. a"] = "attempt to concatenate a nil value (local 'b')",
  ["return #math.pi"] = "attempt to get length of a number value (field 'pi')",
  ["return {} < {}"] = "attempt to compare two table values",
  ["return 1 > 'x'"] = "attempt to compare string with number",
  ["string.rep()"] = "bad argument #1 to 'rep' (string expected, got no value)",
  ["('x'):rep {}"] = "bad argument #1 to 'rep' (number expected, got table)",
  ["local t = { f = string.rep }; t:f()"] = "calling 'f' on bad self (string expected, got table)",
  ["assert(false)"] = "assertion failed!",
  ["assert(nil, 'why')"] = "why",
  ["error 'plain'"] = "plain",
} do
  expect(pcall(load("\n" .. source, "=source")))(false, "source:2: " .. message)
end

fails("source:3:", "local a = 1\nreturn a\n+\n{}")
fails("source:2:", "local t = {}\nfor i = 1, t do\nend")
fails("source:4: blamed", "local function f()\nerror('blamed', 2)\nend\nf()")
expect(pcall(load("error('bare', 0)")))(false, "bare")
expect(pcall(load("error 'x'\n-- more")))(false, [[[string "error 'x'..."]:1: x]])
expect(pcall(load("error 'x'", "@" .. ("d/"):rep(40) .. "f.lua")))(false, "..." .. ("/d"):rep(25) .. "/f.lua:1: x")

expect(pcall(error))(false, nil)
expect(pcall(error, { 1 }))(false, { 1 })
expect(pcall(assert, false, 42))(false, 42)
expect(assert(1, 2, nil))(1, 2, nil)
expect(pcall(pcall, pcall, error, "x"))(true, true, false, "x")
expect(pcall(nil))(false, "attempt to call a nil value")
expect(xpcall(function(...) return ... end, error, 1, nil))(true, 1, nil)
expect(xpcall(error, function(e) return { e }, "dropped" end, 7))(false, { 7 })
expect(xpcall(pcall, function() return "not for this one" end, error, 7))(true, false, 7)
expect((xpcall(error, error)))(false)
expect(xpcall(string.gsub, function(e) return e + 1 end, "a", "a", function() error(1) end))(false, 2)

do -- The handler runs before the stack unwinds.
  local source = [[
    local function inner() error("deep") end
    local t = {}
    function t.middle() inner() end
    local function last() return t.middle() end
    last()]]
  local _, trace = xpcall(load(source, "=source"), debug.traceback)
  expect(trace:match "^(.-main chunk)")(table.concat({ "source:1: deep\nstack traceback:",
    "[C]: in function 'error'", "source:1: in upvalue 'inner'", "source:3: in function <source:3>",
    "(...tail calls...)", "source:5: in main chunk" }, "\n\t"))
  local function deep(n) return n == 0 and debug.traceback() or (deep(n - 1)) end
  assert(deep(100):find "\n\t%.%.%.\t%(skipping %d+ levels%)\n")
  expect(debug.traceback { 1 })({ 1 })
end

-- An error in the middle of building one string leaves another, further out, intact.
expect(("abc"):gsub(".", function(c)
  pcall(table.concat, { "junk", {} })
  return c:upper()
end))("ABC", 3)
