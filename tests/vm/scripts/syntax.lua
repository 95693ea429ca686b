-- Tokens, and source that does not compile.
local check = require "check"
local expect, refuses = check.expect, check.refuses

expect("\a\b\f\n\r\t\v\\\"\'", "\65\0661\x41", "\u{e9}\u{7fffffff}")("\7\8\12\10\13\9\11\92\34\39", "AB1A", "\xc3\xa9\xfd\xbf\xbf\xbf\xbf\xbf")
expect("a\z
        b", "a\
b", [[
first]], [==[]]]=]]==], #"\0\0")("ab", "a\nb", "first", "]]]=]", 2)
expect(1 --[[ long ]] + --[==[ ]] ]==] 2)(3) --[ short

for _, ending in ipairs { "\n", "\r", "\r\n", "\n\r" } do
  local source = table.concat({ "-- comment", "return [[a", "b]], 'c\\", "d', debug.getinfo(1).currentline" }, ending)
  expect(load(source)())("a\nb", "c\nd", 4)
end

local name = ("long"):rep(30)
expect(load(("local %s = 1 local t = { %s = 2 } function t:%s2() return self.%s end return %s + t:%s2()")
  :format(name, name, name, name, name, name))())(3)
expect(load ";;; local a = { 1, 2; 3, } return #a;" ())(3)

refuses("source:1: unexpected symbol near <eof>", "x =")
refuses("source:3: 'end' expected (to close 'if' at line 1) near <eof>", "if x then\n\n")
refuses("'}' expected near '2'", "x = { 1 2 }")
refuses("<eof> expected near 'x'", "return 1; x = 2")
refuses("syntax error near '='", "f() = 1")
refuses("'=' or 'in' expected near 'do'", "for i do end")
refuses("<name> or '...' expected near ')'", "function f(a,) end")
refuses("malformed number near '1e'", "x = 1e")
refuses("malformed number near '3x'", "x = 3x")
refuses("unfinished string near ''abc'", "x = 'abc\n'")
refuses("unfinished long string (starting at line 1)", "x = [[\n")
refuses("unfinished long comment", "--[=[ ]]")
refuses("invalid long string delimiter", "x = [=x")
refuses("invalid escape sequence", [[x = "\q"]])
refuses("decimal escape too large", [[x = "\256"]])
refuses("hexadecimal digit expected", [[x = "\xg"]])
refuses("UTF-8 value too large", [[x = "\u{80000000}"]])
refuses("unexpected symbol near '<\\1>'", "\1")
refuses("cannot use '...' outside a vararg function", "function f() return ... end")
refuses("attempt to assign to const variable 'x'", "local x <const> = 1; x = 2")
refuses("attempt to assign to const variable 'x'", "local x <close>; function f() y, x = 1, 2 end")
refuses("unknown attribute 'fixed'", "local x <fixed> = 1")
refuses("multiple to-be-closed variables", "local a <close>, b <close>")
refuses("break outside loop at line 1", "while true do f = function() break end end")
refuses("no visible label 'inner'", "goto inner do ::inner:: end")
refuses("label 'twice' already defined on line 1", "::twice:: do ::twice:: end")
refuses("jumps into the scope of local 'x'", "goto last local x ::last:: print(x)")
refuses("jumps into the scope of local 'x'", "repeat goto last local x ::last:: until x")
refuses("too many local variables", "local a" .. (", a"):rep(200))
refuses("too many registers", "f(1" .. (", 1"):rep(260) .. ")")
