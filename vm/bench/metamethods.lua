-- Operators on objects, varargs and protected calls.
local n = tonumber(arg[1]) or 200000

local Vector = {}
local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
function Vector.__lt(a, b) return a.x < b.x end
function Vector.__call(self, weight) return self.x * weight + self.y end
function Vector.__index(self, name) return name == "sum" and self.x + self.y or nil end

local function count(...) return select("#", ...) end

local position, step, total = vector(0, 0), vector(1, 2), 0
for _ = 1, n do
  local moved = position + step
  assert(position < moved)
  position = moved
  local ok, arguments = pcall(count, moved.sum, moved(2))
  total = total + (ok and arguments)
end
assert(position.sum == 3 * n and total == 2 * n)
