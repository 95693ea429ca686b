-- Copies the loop variable into a local: a load that closely follows the loop opcode's store.
local n = tonumber(arg[1]) or 64 * 1024 * 1024

local function run(turns)
  local copy
  for i = 1, turns do
    copy = i
  end
  return copy
end

assert(run(n) == n)
