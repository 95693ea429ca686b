-- Indexes arrays: a sieve, and a heap sort of the primes that it finds.
local n = tonumber(arg[1]) or 600000

local function primes_to(limit)
  local composite, primes = {}, {}
  for i = 1, limit do composite[i] = false end
  for i = 2, limit do
    if not composite[i] then
      primes[#primes + 1] = i
      for multiple = i * i, limit, i do composite[multiple] = true end
    end
  end
  return primes
end

local function sift(heap, root, size)
  local item, child = heap[root], root * 2
  while child <= size do
    if child < size and heap[child + 1] < heap[child] then child = child + 1 end
    if item <= heap[child] then break end
    heap[root] = heap[child]
    root, child = child, child * 2
  end
  heap[root] = item
end

local primes, heap = primes_to(n), primes_to(n)
for size = #heap, 2, -1 do
  heap[1], heap[size] = heap[size], heap[1]
  sift(heap, 1, size - 1)
end
for i = 1, #primes do assert(heap[#heap + 1 - i] == primes[i]) end
assert(primes[4] == 7)
