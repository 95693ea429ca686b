-- Float arithmetic: the area of the Mandelbrot set, from a grid of n by n points.
local n = tonumber(arg[1]) or 300

local function area(size)
  local inside, step = 0, 3.0 / size
  for row = 1, size do
    local ci = (row - 0.5) * step - 1.5
    for column = 1, size do
      local cr = (column - 0.5) * step - 2.0
      local zr, zi, escaped = 0.0, 0.0, false
      for _ = 1, 200 do
        local zr2, zi2 = zr * zr, zi * zi
        if zr2 + zi2 > 4.0 then
          escaped = true
          break
        end
        zi = 2.0 * zr * zi + ci
        zr = zr2 - zi2 + cr
      end
      if not escaped then inside = inside + 1 end
    end
  end
  return inside * step * step
end

assert(math.abs(area(n) - 1.53) < 0.01 + 6 / n)
