-- Recursive calls: the nth Fibonacci number.
local n = tonumber(arg[1]) or 32

local function fib(k)
  if k < 2 then return k end
  return fib(k - 1) + fib(k - 2)
end

local expected, following = 0, 1
for _ = 1, n do expected, following = following, expected + following end
assert(fib(n) == expected)
