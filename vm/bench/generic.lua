-- Small generic functions, each used with integers and with floats.
local n = tonumber(arg[1]) or 1500000

local function clamp(x, low, high)
  if x < low then return low end
  if x > high then return high end
  return x
end

local function mix(from, to, weight)
  return from + (to - from) * weight
end

local function run(turns)
  local whole, fractional = 0, 0.0
  for i = 1, turns do
    whole = whole + mix(1, clamp(i % 8, 2, 5), 2)
    fractional = fractional + mix(1.0, clamp(i % 8 + 0.0, 2.0, 5.0), 2.0)
  end
  return whole, fractional
end

local turns = n - n % 8
local whole, fractional = run(turns)
assert(whole == turns * 6 and fractional == whole)
