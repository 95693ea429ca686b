-- Short loops of tests, each called from C. A handler that calls the next one, where it should
-- jump, piles up stack frames here, but no more than one loop's.
local function count(flag)
  local total = 0
  for _ = 1, 200 do
    if flag then total = total + 1 end
  end
  return total
end

assert(string.gsub(string.rep("x", 12000), ".", count) == string.rep("200", 12000))
