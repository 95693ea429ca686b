-- The math library.
local check = require "check"
local expect, fails = check.expect, check.fails

local max, min, inf = math.maxinteger, math.mininteger, math.huge

expect(math.floor(2.7), math.floor(-2.1), math.floor(5), math.floor(1e100), math.floor "1.5")(2, -3, 5, 1e100, 1)
expect(math.ceil(2.1), math.ceil(-2.7), math.ceil(-inf), math.floor(-2.0 ^ 63))(3, -2, -inf, min)
expect(math.abs(-3), math.abs(-0.0), math.abs(min), math.sqrt(16))(3, 0.0, min, 4.0)
expect(math.fmod(-7, 3), math.fmod(7, -3), math.fmod(min, -1), math.fmod(-7.5, 2))(-1, 1, 0, -1.5)
expect(math.modf(-2.5))(-2, -0.5)
expect(math.modf(inf))(inf, 0.0)
expect(math.modf(4))(4, 0.0)
expect(math.max(1, 2.5, 2), math.min(3), math.max(2, 2.0), math.min(2.0, 2), math.min(4, -4))(2.5, 3, 2, 2.0, -4)
expect(math.tointeger(3.0), math.tointeger(3.5), math.tointeger(2.0 ^ 63), math.tointeger {})(3, nil, nil, nil)
expect(math.type(1), math.type(1.0), math.type "1", math.ult(1, -1), math.ult(-1, 1))("integer", "float", nil, true, false)
expect(math.log(8, 2), math.log(1000, 10), math.log(1), math.exp(0))(3.0, 3.0, 0.0, 1.0)
expect(math.sin(0), math.cos(0), math.tan(0), math.acos(1), math.asin(1))(0.0, 1.0, 0.0, 0.0, math.pi / 2)
expect(math.atan(1), math.atan(0, -1), math.deg(math.pi), math.rad(180))(math.pi / 4, math.pi, 180.0, math.pi)
fails("bad argument #2 to 'fmod' (zero)", "math.fmod(1, 0)")
fails("bad argument #1 to 'floor' (number expected, got nil)", "math.floor(nil)")
fails("bad argument #1 to 'max'", "math.max()")

math.randomseed(42)
local first = { math.random(0), math.random(), math.random(10) }
math.randomseed(42)
expect(math.random(0), math.random(), math.random(10))(table.unpack(first))
local seen = {}
for _ = 1, 200 do
  local fraction = math.random()
  assert(fraction >= 0 and fraction < 1)
  seen[math.random(-2, 2)] = true
end
expect(seen)({ [-2] = true, [-1] = true, [0] = true, true, true })
expect(math.random(max, max), math.type(math.random(min, max)))(max, "integer")
fails("interval is empty", math.random, 2, 1)
fails("wrong number of arguments", math.random, 1, 2, 3)
