-- The state of the program being generated: its dice, its lines, and the variables in scope.
local scope = {}

local state

function scope.begin(seed)
  state = seed * 0x9e3779b97f4a7c15
  scope.lines, scope.variables, scope.indent, scope.names = {}, {}, "", 0
  -- Of the function being written: it calls only lower levels, so every program ends.
  scope.frame = { level = 4, turns = 1, nesting = 0 }
end

function scope.roll(sides)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % sides + 1
end

function scope.chance(percent)
  return scope.roll(100) <= percent
end

function scope.pick(list)
  return list[scope.roll(#list)]
end

function scope.line(format, ...)
  table.insert(scope.lines, scope.indent .. format:format(...))
end

function scope.name(prefix)
  scope.names = scope.names + 1
  return prefix .. scope.names
end

function scope.declare(variable)
  table.insert(scope.variables, variable)
  return variable
end

-- A variable in scope that `accepts` agrees to, more likely a recent one, or nil.
function scope.find(accepts)
  local found = {}
  for _, variable in ipairs(scope.variables) do
    if accepts(variable) then found[#found + 1] = variable end
  end
  if #found > 0 then return found[math.max(scope.roll(#found), scope.roll(#found))] end
end

-- Writes what `body` writes as an inner block, which runs `turns` times.
function scope.block(turns, body)
  local frame, indent, count = scope.frame, scope.indent, #scope.variables
  scope.indent, frame.turns, frame.nesting = indent .. "  ", frame.turns * turns, frame.nesting + 1
  body()
  scope.indent, frame.turns, frame.nesting = indent, frame.turns // turns, frame.nesting - 1
  for i = #scope.variables, count + 1, -1 do scope.variables[i] = nil end
end

-- How many turns of loops a function of each level may take, those of its callees included.
local BUDGETS = { 1, 6, 60, 600 }

function scope.affords(turns, level)
  return scope.frame.turns * turns * BUDGETS[level] <= BUDGETS[scope.frame.level]
end

return scope
