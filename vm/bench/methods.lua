-- Method calls on objects of three classes, two of which inherit.
local n = tonumber(arg[1]) or 300000

local function class(parent)
  local new = setmetatable({}, parent)
  new.__index = new
  return new
end

local Shape = class()
function Shape:scale() return self.factor end
function Shape:scaled_area() return self:area() * self:scale() end

local Rectangle = class(Shape)
function Rectangle:area() return self.width * self.height end

local Square = class(Shape)
function Square:area() return self.side * self.side end

local Tally = class()
function Tally:add(amount)
  self.sum = self.sum + amount
  return self
end

local shapes = {
  setmetatable({ width = 2, height = 3, factor = 1 }, Rectangle),
  setmetatable({ side = 2, factor = 3 }, Square),
  setmetatable({ width = 1, height = 1, factor = 2 }, Rectangle),
}
local tally = setmetatable({ sum = 0 }, Tally)
for _ = 1, n do
  for i = 1, #shapes do tally:add(shapes[i]:scaled_area()):add(1) end
end
assert(tally.sum == n * 23)
