-- Builds, scans, searches and rewrites strings.
local n = tonumber(arg[1]) or 400

local function checksum(text)
  local sum = 0
  for i = 1, #text do sum = (sum * 31 + text:byte(i)) % 65521 end
  return sum
end

for round = 1, n do
  local entries = {}
  for i = 1, 100 do entries[i] = "key" .. i .. "=" .. string.format("%d", i * round) end
  local text = table.concat(entries, ", ")

  local sum, rebuilt = 0, {}
  for key, value in text:gmatch("(%w+)=(%d+)") do
    sum = sum + tonumber(value)
    rebuilt[#rebuilt + 1] = key:upper() .. "=" .. value
  end
  local commas = 0
  for i = 1, #text do
    if text:sub(i, i) == "," then commas = commas + 1 end
  end
  assert(sum == 5050 * round and commas == 99 and text:find("key100=", 1, true))
  assert(checksum(table.concat(rebuilt, ", ")) == checksum((text:gsub("key", "KEY"))))
end
