-- Patterns: find, match, gmatch and gsub.
local check = require "check"
local expect, fails = check.expect, check.fails

for _, case in ipairs {
  { "hello", "l+", "ll" }, { "hello", "l-o", "llo" }, { "hello", "x*", "" }, { "hello", "h.?l", "hel" },
  { "hello", "^e", nil }, { "hello", "o$", "o" }, { "a$b^", "a$b^", "a$b^" }, { "", "^$", "" },
  { "aaab", "a*ab", "aaab" }, { "<a><b>", "<.*>", "<a><b>" }, { "<a><b>", "<.->", "<a>" },
  { "ab", "a?a?ab", "ab" }, { "a\0b", "%z", "\0" }, { "a\0b", ".\0.", "a\0b" }, { "1+1", "%+", "+" },
  { "x]-^y", "[]^-]+", "]-^" }, { "abc123", "[^%a]+", "123" }, { "a-z", "[a%-]+", "a-" }, { "é", "[\x80-\xff]+", "é" },
  { "xyzabc", "[a-c]+", "abc" }, { "f(a(b)c)d", "%b()", "(a(b)c)" }, { "((", "%b()", nil }, { "'a' 'b'", "%b''", "'a'" },
  { "THE (quick) fox", "%f[%l]%a+", "quick" }, { "end", "%f[%z]", "" }, { "aXb", "%f[%u].", "X" },
  { "say 'hi' \"x\"", "(['\"]).-%1", "'" }, { "xxab", "x-a", "xxa" }, { "a.b", "[.]", "." },
} do
  expect(case[2], case[1]:match(case[2]))(case[2], case[3])
end

do
  local bytes = {}
  for i = 0, 255 do bytes[i + 1] = string.char(i) end
  bytes = table.concat(bytes)
  for class, size in pairs { a = 52, c = 33, d = 10, g = 94, l = 26, p = 32, s = 6, u = 26, w = 62, x = 22 } do
    for pattern, left in pairs { ["%" .. class] = 256 - size, ["%" .. class:upper()] = size,
      ["[%" .. class .. "]+"] = 256 - size, ["[^%" .. class .. "]"] = size } do
      expect(pattern, #bytes:gsub(pattern, ""))(pattern, left)
    end
  end
end

expect(("key = value"):match "^(%w+)%s*=%s*(%w+)$")("key", "value")
expect(("abc"):match "((a)()(b))")("ab", "a", 2, "b")
expect(("hello"):find "l")(3, 3)
expect(("hello"):find("(l)(o)", -2))(4, 5, "l", "o")
expect(("a.b"):find(".", 1, true))(2, 2)
expect(("abc"):find("", 4))(4, 3)
expect(("abc"):find("", 5))(nil)
expect(("abc"):find("^b", 2))(2, 2)
expect(("a\0b"):find "\0b")(2, 3)

local function all(text, ...)
  local found = {}
  for first, second in text:gmatch(...) do found[#found + 1] = second and first .. ":" .. second or first end
  return found
end
expect(all("one two  three", "%a+"), all("a=1, b=2", "(%w)=(%w)"))({ "one", "two", "three" }, { "a:1", "b:2" })
expect(all("a,,b", "[^,]*"), all("ab", "()"), all("abcd", ".", 3), all("^a^a", "^a"))({ "a", "", "b" }, { 1, 2, 3 }, { "c", "d" }, { "^a", "^a" })

expect(("hello"):gsub("l", "L"))("heLLo", 2)
expect(("hello"):gsub("l", "L", 1))("heLlo", 1)
expect(("aaa"):gsub("^a", ""))("aa", 1)
expect(("abc"):gsub("", "-"))("-a-b-c-", 4)
expect(("a b"):gsub("%w*", "x"))("x x", 2)
expect(("ab"):gsub("(a)(b)()", "%2%1%0%%%3"))("baab%3", 1)
expect(("ab"):gsub(".", "%1%1"))("aabb", 2)
expect(("$a $b $c"):gsub("%$(%w)", { a = 1, b = false }))("1 $b $c", 3)
expect(("a=1 b=2"):gsub("(%w)=(%w)", function(k, v) if k == "a" then return (v .. k):gsub(".", "%0%0") end end))("11aa b=2", 2)

fails("malformed pattern (ends with '%')", string.match, "a", "a%")
fails("malformed pattern (missing ']')", string.match, "a", "[a")
fails("missing arguments to '%b'", string.match, "a", "%b(")
fails("missing '[' after '%f'", string.match, "a", "%fa")
fails("unfinished capture", string.match, "a", "(a")
fails("invalid pattern capture", string.match, "a", "a)")
fails("invalid capture index %2", string.match, "aa", "(a)%2")
fails("too many captures", string.match, "a", ("()"):rep(33))
fails("pattern too complex", string.match, ("a"):rep(300), ("a?"):rep(300))
fails("invalid capture index %2", string.gsub, "a", "a", "%2")
fails("invalid use of '%' in replacement string", string.gsub, "a", "a", "%")
fails("invalid replacement value (a table)", string.gsub, "a", "a", { a = {} })
