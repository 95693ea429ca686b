-- Strings, and the string library apart from patterns.
local check = require "check"
local expect, fails = check.expect, check.fails

local long = ("0123456789"):rep(5)

expect("a" < "b", "a" < "ab", "" < "\0", "a\0b" < "a\0c", "Z" < "a", "\xff" > "z", long <= long)(true, true, true, true, true, true, true)
for length = 0, 49 do -- equal however they were made, on both sides of the size that is interned
  local whole, joined = long:sub(1, length), long:sub(1, length // 2) .. long:sub(length // 2 + 1, length)
  assert(whole == joined and #joined == length and ({ [whole] = true })[joined] and whole ~= joined .. "\0")
end
expect(1 .. "", -1.5 .. long .. 2, math.mininteger .. "")("1", "-1.5" .. long .. "2", "-9223372036854775808")

expect(("hello"):sub(2, 4), ("hello"):sub(-3), ("hello"):sub(0), ("hello"):sub(4, 2), ("hello"):sub(5, 5))("ell", "llo", "hello", "", "o")
expect(("hello"):sub(math.mininteger, math.maxinteger), ("hello"):sub(6, 6), string.sub(12345, 2.0, "3"))("hello", "", "23")
expect(("abc"):byte(1, -1))(97, 98, 99)
expect(("\xff"):byte(), ("abc"):byte(-1), ("abc"):byte(4))(255, 99)
expect(string.char(), string.char(0, 255, 65), ("a\0b"):len())("", "\0\xffA", 3)
expect(("aB\0é[`{@"):upper(), ("aB\0É[`{@"):lower(), ("ab\0"):reverse())("AB\0é[`{@", "ab\0É[`{@", "\0ba")
expect(("ab"):rep(3), ("ab"):rep(3, ","), ("ab"):rep(0), ("ab"):rep(-1, ","), (""):rep(3, "-"))("ababab", "ab,ab,ab", "", "", "--")
fails("value out of range", string.char, 256)
fails("too large", string.rep, "xx", math.maxinteger)
fails("number has no integer representation", string.sub, "x", 1.5)

for _, case in ipairs {
  { "%d|%5d|%-5d|%05d|%+d|% d|%.3d", "1|    2|3    |-0004|+5| 6|007", 1, 2, 3, -4, 5, 6, 7 },
  { "%d %i %d", "3 4 -9223372036854775808", 3.0, "4", math.mininteger },
  { "%x %X %#x %o %x %02x %08X", "ff FF 0xff 10 ffffffffffffffff 0a 00000ABC", 255, 255, 255, 8, -1, 10, 0xabc },
  { "%f %.2f %8.3f %-6.1f| %.0f %.0f", "1.500000 0.33    2.000 0.2   | 2 4", 1.5, 1 / 3, 2, 0.25, 2.5, 3.5 },
  { "%.2f %.1f %.3f %.2f", "-0.00 10.0 1000000000000000000.000 1.00", -0.001, 9.96, 1e18, 1.005 },
  { "%e %.1E %g %g %a", "1.000000e+03 1.2E-02 1e+20 0.1 0x1p-1", 1000, 0.012, 1e20, 0.1, 0.5 },
  { "%s %s %s %5s|%-5s|%.2s", "1 nil true    ab|ab   |ab", 1, nil, true, "ab", "ab", "abc" },
  { "%c%c%% %s", "A\0% a\0b", 65, 0, "a\0b" },
  { "%q %q %q %q", '"a\\\n\\"\\0\\0011" 7 0x1p-1 nil', 'a\n"\0\0011', 7, 0.5, nil },
  { "%p %p", "(null) (null)", 1, nil },
} do
  expect(case[1]:format(table.unpack(case, 3, 10)))(case[2])
end
expect(("%s"):format(setmetatable({}, { __tostring = function() return ("<%d>"):format(1) end })))("<1>")
expect(#("%99.99f"):format(1e308), ("%5s"):format(long:rep(9)))(409, long:rep(9))
for _, value in ipairs { math.mininteger, 0.1, -math.huge, 0 / 0, "\r\n\0\255", false } do
  expect(load("return " .. ("%q"):format(value))())(value)
end
fails("bad argument #2 to 'format' (no value)", "string.format '%d'")
fails("number has no integer representation", string.format, "%d", 1.5)
fails("invalid conversion '%y'", string.format, "%y", 1)
fails("invalid conversion", string.format, "%100d", 1)
fails("invalid conversion", string.format, "%#d", 1)
fails("invalid conversion", string.format, "%", 1)
fails("string contains zeros", string.format, "%5s", "\0")
fails("value has no literal form", string.format, "%q", {})

for _, case in ipairs {
  { "<i2", "\xfe\xff", -2 }, { ">I3", "\1\2\3", 0x010203 }, { "bB", "\x80\xff", -128, 255 },
  { "<i16", "\xff" .. ("\xff"):rep(15), -1 }, { ">j", "\x80\0\0\0\0\0\0\0", math.mininteger },
  { ">f", "\x3f\xc0\0\0", 1.5 }, { "<d", "\0\0\0\0\0\0\0\xc0", -2.0 },
  { "z s1 c2", "ab\0\2cdef", "ab", "cd", "ef" }, { "<!4 b i4", "\1\0\0\0\2\0\0\0", 1, 2 },
  { "<!8 b Xi8 x", "\1" .. ("\0"):rep(8), 1 },
} do
  expect(case[1]:pack(table.unpack(case, 3)))(case[2])
  case[#case + 1] = #case[2] + 1
  expect(case[1]:unpack(case[2]))(table.unpack(case, 3))
end
expect(("!8 b d"):packsize(), ("c4"):pack "ab", ("B"):unpack("abc", -1))(16, "ab\0\0", 99, 4)
fails("integer overflow", string.pack, "i1", 128)
fails("unsigned overflow", string.pack, "I1", 256)
fails("out of limits", string.pack, "i17", 1)
fails("invalid format option 'y'", string.pack, "y")
fails("data string too short", string.unpack, "s1", "\9abc")
fails("unfinished string", string.unpack, "z", "abc")
fails("does not fit", string.unpack, "<i9", "\0\0\0\0\0\0\0\0\1")
fails("variable-length format", string.packsize, "s")

local text = "aé€😀"
expect(utf8.char(97, 0xe9, 0x20ac, 0x1f600), utf8.len(text), utf8.codepoint(text, 1, -1))(text, 4, 97, 0xe9, 0x20ac, 0x1f600)
expect(utf8.offset(text, 3), utf8.offset(text, -1), utf8.offset(text, 0, 5), utf8.offset(text, 5), utf8.offset(text, 6))(4, 7, 4, 11, nil)
local codes = {}
for position, code in utf8.codes(text) do codes[position] = code end
expect(codes, text:gsub(utf8.charpattern, "."))({ 97, 0xe9, [4] = 0x20ac, [7] = 0x1f600 }, "....", 4)
for _, bad in ipairs { "\x80", "\xc0\x80", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff" } do
  expect(utf8.len("a" .. bad))(nil, 2)
  fails("invalid UTF-8 code", utf8.codepoint, bad)
end
expect(utf8.len("\u{d800}\u{7fffffff}", 1, -1, true))(2)
fails("invalid UTF-8 code", "for _ in utf8.codes 'a\\xe2' do end")
fails("continuation byte", utf8.offset, text, 1, 3)
fails("out of bounds", utf8.codepoint, text, 1, 11)
