-- Tables as maps: string keys, sparse integer keys, removal and traversal.
local n = tonumber(arg[1]) or 400

local words = {}
for i = 1, 1000 do words[i] = "word" .. i % 250 end

for _ = 1, n do
  local counts, sparse = {}, {}
  for i, word in ipairs(words) do
    counts[word] = (counts[word] or 0) + 1
    sparse[i * 7919] = word
  end
  for key, word in pairs(sparse) do
    counts[word] = counts[word] + 1
    sparse[key] = nil
  end
  local distinct = 0
  for _, count in pairs(counts) do
    assert(count == 8)
    distinct = distinct + 1
  end
  assert(distinct == 250 and next(sparse) == nil)
end
