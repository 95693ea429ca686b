-- Switches between coroutines: a generator feeding a filter, and many short-lived ones.
local n = tonumber(arg[1]) or 500000

local numbers = coroutine.wrap(function()
  for i = 1, n do coroutine.yield(i) end
end)
local doubled = coroutine.wrap(function()
  for value in numbers do coroutine.yield(value * 2) end
end)
local sum = 0
for value in doubled do sum = sum + value end
assert(sum == n * (n + 1))

local function echo(first)
  return first + coroutine.yield(first)
end
for i = 1, n / 20 do
  local worker = coroutine.create(echo)
  local _, half = coroutine.resume(worker, i)
  local _, whole = coroutine.resume(worker, half)
  assert(whole == 2 * i)
end
