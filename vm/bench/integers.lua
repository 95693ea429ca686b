-- Integer arithmetic and branches: Euclid's algorithm, checked against Pillai's formula.
local n = tonumber(arg[1]) or 1200

local function gcd_sum(limit)
  local sum = 0
  for m = 1, limit do
    for k = 1, m do
      local a, b = m, k
      while b > 0 do
        a, b = b, a % b
      end
      sum = sum + a
    end
  end
  return sum
end

local function gcd_sum_by_totients(limit)
  local totient, sum = {}, 0
  for m = 1, limit do totient[m] = m end
  for m = 1, limit do
    for multiple = 2 * m, limit, m do totient[multiple] = totient[multiple] - totient[m] end
    local quotient = math.floor(limit / m)
    sum = sum + totient[m] * quotient * (quotient + 1) / 2
  end
  return sum
end

assert(gcd_sum(n) == gcd_sum_by_totients(n))
