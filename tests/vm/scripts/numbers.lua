-- Integers and floats: arithmetic, order, bits and conversions.
local check = require "check"
local expect, fails = check.expect, check.fails

local max, min, inf, nan = math.maxinteger, math.mininteger, math.huge, 0 / 0

-- Each case runs folded, with either operand a constant, and with both in registers.
local function operate(left, operator, right, result)
  local l, r = ("(%q)"):format(left), ("(%q)"):format(right)
  for _, pair in ipairs { { l, r }, { "a", r }, { l, "b" }, { "a", "b" } } do
    local f = load(("local a, b = ... return %s %s %s"):format(pair[1], operator, pair[2]))
    for _ = 1, 2 do expect(pair[1], operator, pair[2], f(left, right))(pair[1], operator, pair[2], result) end
  end
end

for _, case in ipairs {
  { 2, "+", 3, 5 }, { 2, "+", 3.0, 5.0 }, { max, "+", 1, min }, { min, "-", 1, max },
  { 0.0, "-", 0, 0.0 }, { max, "*", 2, -2 }, { 0.5, "*", -4, -2.0 }, { 0, "*", -1.0, -0.0 },
  { 7, "/", 2, 3.5 }, { 4, "/", 2, 2.0 }, { 1, "/", 0, inf }, { 0, "/", 0, nan },
  { 7, "//", 2, 3 }, { -7, "//", 2, -4 }, { 7, "//", -2, -4 }, { -7, "//", -2, 3 },
  { min, "//", -1, min }, { 7.5, "//", 2, 3.0 }, { -1, "//", 0.0, -inf },
  { 7, "%", 3, 1 }, { -7, "%", 3, 2 }, { 7, "%", -3, -2 }, { min, "%", -1, 0 }, { -9, "%", 8, 7 },
  { 5.5, "%", -2, -0.5 }, { -1, "%", inf, inf }, { 1, "%", inf, 1.0 }, { 1, "%", 0.0, nan },
  { 2, "^", 10, 1024.0 }, { 9, "^", 0.5, 3.0 }, { -3, "^", 2, 9.0 }, { 2, "^", -1, 0.5 },
  { 12, "&", 10, 8 }, { 12, "|", 3.0, 15 }, { 12, "~", -1, -13 }, { 1, "<<", 63, min },
  { 1, "<<", 64, 0 }, { -1, ">>", 1, max }, { 8, "<<", -2, 2 }, { 8, ">>", -2, 32 },
  { -1, ">>", min, 0 }, { "10", "+", 1, 11 }, { "1.5", "*", "2", 3.0 }, { 9, "//", " 0x2 ", 4 },
  { 1, "<", 1.5, true }, { 2, "<=", 2.0, true }, { 2.5, ">", 2, true }, { 1, ">=", 2, false },
  { max, "<", 2.0 ^ 63, true }, { max, "==", 2.0 ^ 63, false }, { min, "==", -2.0 ^ 63, true },
  { (1 << 53) + 1, ">", 2.0 ^ 53, true }, { 2.0 ^ 53, "==", (1 << 53) + 1, false },
  { 2.0 ^ 53, "<", (1 << 53) + 1, true }, { 1, "==", 1.0, true }, { 0.0, "==", -0.0, true },
  { nan, "==", nan, false }, { nan, "~=", nan, true }, { nan, "<", 1, false }, { 1, ">=", nan, false },
  { 1, "==", "1", false }, { 1, "..", 2.0, "12.0" },
} do
  operate(table.unpack(case))
end

-- One instruction meets every pair of types in turn.
local function add(a, b) return a + b end
local function less(a, b) return a < b end
for _ = 1, 3 do
  expect(add(1, 2), add(1.5, 2.5), add(1, 0.5), add("1", 2), add(max, 1))(3, 4.0, 1.5, 3, min)
  expect(less(1, 2), less(2.5, 1.5), less(1, 1.5), less("a", "b"))(true, false, true, true)
end

expect(-min, - -1.5, -0, ~0, ~5.0, -"2")(min, 1.5, 0, -1, -6, -2)
expect(2 ^ 3 ^ 2, -2 ^ 2, 1 + 2 * 3 - 4, 1 | 2 ~ 3 & 4 << 1, not 1 == 2, 1 .. 2 + 3)(512.0, -4.0, 3, 3, false, "15")
fails("attempt to divide by zero", "return 1 // 0")
fails("attempt to perform 'n%0'", "local zero = 0 return 1 % zero")
fails("has no integer representation", "return 1.5 | 1")
fails("has no integer representation", "return 1 << 2 ^ 63")

expect(0xff, 0xffffffffffffffff, 0x10000000000000001, 9223372036854775808)(255, -1, 1, 2.0 ^ 63)
expect(1e2, .5, 5., 0x.8p1, 0xAp-1, 1E+1)(100.0, 0.5, 5.0, 1.0, 5.0, 10.0)
expect(tonumber " 10 ", tonumber "-0x10", tonumber "1e1", tonumber "+.5")(10, -16, 10.0, 0.5)
expect(tonumber "-9223372036854775808", tonumber "9223372036854775808")(min, 2.0 ^ 63)
for _, text in ipairs { "", " ", "1 2", "0x", "1e", "inf", "nan", "1\0", "- 1", "1f", "." } do
  expect(text, tonumber(text))(text, nil)
end
expect(tonumber("zz", 36), tonumber(" -101 ", 2), tonumber("8", 8), tonumber({}))(1295, -5, nil, nil)
fails("base out of range", tonumber, "1", 37)
for number, text in pairs { [min] = "-9223372036854775808", [0] = "0", [0.1] = "0.1", [1e100] = "1e+100",
  [inf] = "inf", [-1.5] = "-1.5", [1 / 3] = "0.33333333333333", [1e-5] = "1e-05", [0.0001] = "0.0001" } do
  expect(tostring(number))(text)
end
expect(tostring(-0.0), tostring(3.0), tostring(1e14), tostring(1e14 - 1))("-0.0", "3.0", "1e+14", "99999999999999.0")
