-- Creates and calls closures, with variables that they share and variables that never change.
local n = tonumber(arg[1]) or 400000

local function counter(step)
  local count = 0
  return function()
    count = count + step
    return count
  end
end

local function compose(f, g)
  return function(x) return f(g(x)) end
end

local function adder(amount)
  return function(x) return x + amount end
end

local total = 0
for i = 1, n do
  local tick = counter(i)
  tick()
  local add_both = compose(adder(tick()), adder(1))
  total = total + add_both(-i)
end
assert(total == n * (n + 1) / 2 + n)
