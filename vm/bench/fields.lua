-- Reads and writes fields: particles on springs, whose total momentum must stay zero.
local n = tonumber(arg[1]) or 20000

local particles = {}
for i = 1, 32 do
  particles[i] = { x = math.cos(i), y = math.sin(2 * i), vx = 0.0, vy = 0.0, mass = 1.0 + i % 3 }
end

local function advance(dt)
  local previous = particles[#particles]
  for i = 1, #particles do
    local p = particles[i]
    local fx, fy = (previous.x - p.x) * dt, (previous.y - p.y) * dt
    p.vx, p.vy = p.vx + fx / p.mass, p.vy + fy / p.mass
    previous.vx, previous.vy = previous.vx - fx / previous.mass, previous.vy - fy / previous.mass
    previous = p
  end
  for i = 1, #particles do
    local p = particles[i]
    p.x = p.x + p.vx * dt
    p.y = p.y + p.vy * dt
  end
end

for _ = 1, n do advance(0.01) end
local momentum, motion = 0.0, 0.0
for _, p in ipairs(particles) do
  momentum = momentum + (p.vx + p.vy) * p.mass
  motion = motion + math.abs(p.vx)
end
assert(math.abs(momentum) < 1e-6 and motion > 0)
