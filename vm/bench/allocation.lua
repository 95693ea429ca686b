-- Allocates short-lived trees and lists while one tree stays alive.
local n = tonumber(arg[1]) or 150

local function tree(depth)
  if depth == 0 then return {} end
  return { left = tree(depth - 1), right = tree(depth - 1) }
end

local function size(node)
  if not node.left then return 1 end
  return 1 + size(node.left) + size(node.right)
end

local lasting = tree(13)
for _ = 1, n do
  assert(size(tree(10)) == 2047)
  local list, sum = nil, 0
  for i = 1, 1000 do list = { i, list } end
  while list do sum, list = sum + list[1], list[2] end
  assert(sum == 500500)
end
assert(size(lasting) == 16383)
