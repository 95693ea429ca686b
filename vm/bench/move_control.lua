-- The control for move.lua: it copies a local that nothing has just stored.
local n = tonumber(arg[1]) or 64 * 1024 * 1024

local function run(turns, source)
  local copy
  for _ = 1, turns do
    copy = source
  end
  return copy
end

assert(run(n, n) == n)
