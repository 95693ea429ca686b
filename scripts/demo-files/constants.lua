-- One short handler, over and over. Its speed depends on where it lies within a cache line.
local function run(turns)
  local a
  for _ = 1, turns do
    a = 1 a = 2 a = 3 a = 4 a = 5 a = 6 a = 7 a = 8
    a = 1 a = 2 a = 3 a = 4 a = 5 a = 6 a = 7 a = 8
  end
  return a
end

assert(run(350000) == 8)
