-- usage: random.lua FIRST LAST [source]
-- Makes a program from each seed, runs it, and prints its results and tracebacks. The programs are
-- mostly small numeric functions and loops, so that much of them is cloned, inlined and folded, with
-- just enough other types, assignments and errors to catch a pass that assumes too much.
local state
local function random(n)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % n + 1
end
local function pick(list) return list[random(#list)] end
local function chance(percent) return random(100) <= percent end

local INTEGERS = { "0", "1", "2", "3", "4", "7", "8", "(-1)", "(-5)", "64", "0x7fffffffffffffff",
  "0x8000000000000000", "9007199254740993", "K" }
local FLOATS = { "0.0", "(-0.0)", "0.5", "2.0", "(-3.25)", "1e308", "9007199254740992.0", "F" }
local OTHERS = { "nil", "true", "false", "'10'", "'x'", "N", "S", "object", "list" }
local OPERATORS = { "+", "-", "*", "+", "-", "*", "+", "-", "/", "%", "//" }
local BITWISE = { "&", "|", "~", "<<", ">>" }
local RELATIONS = { "<", "<=", ">", ">=", "==", "~=" }

local PRELUDE = [[
local K, F, N, S, shared, fuel = 3, 1.5, nil, "12", 1, 0
local list, object = { 1, 2.5, 3 }, {}
local function meta(a, b) shared = shared == 1 and 2.0 or 1; return type(a) == "table" and 5 or 0.25 end
setmetatable(object, { __add = meta, __sub = meta, __mul = meta, __div = meta, __mod = meta,
  __idiv = meta, __lt = meta, __le = function(a) return a == object end, __unm = meta, __band = meta })
local note = ...]]

local lines, variables, functions, labels, oddness

local function constant()
  return pick(chance(oddness) and OTHERS or chance(65) and INTEGERS or FLOATS)
end

local expression

local function call(depth)
  local callee, arguments = pick(functions), {}
  for i = 1, callee.arity + (chance(oddness) and random(3) - 2 or 0) do
    arguments[i] = expression(depth - 1)
  end
  return callee.name .. "(" .. table.concat(arguments, ", ") .. ")"
end

local function condition(depth)
  if chance(15) then return expression(depth) end
  if depth > 0 and chance(20) then
    return ("(%s%s%s)"):format(condition(depth - 1), pick { " and ", " or ", " and not " },
      condition(depth - 1))
  end
  return ("(%s %s %s)"):format(expression(depth - 1), pick(RELATIONS), expression(depth - 1))
end

function expression(depth)
  if depth <= 0 or chance(20) then
    if chance(oddness) then return pick { "shared", "list[K]", "list[K - 1]", "#S" } end
    return #variables > 0 and chance(65) and pick(variables) or constant()
  elseif #functions > 0 and chance(35) then
    return call(depth)
  elseif chance(12) then
    return ("(%s and %s or %s)"):format(condition(depth - 1), expression(depth - 1), expression(0))
  elseif chance(8) then
    return "(- " .. expression(depth - 1) .. ")"
  elseif chance(oddness) then
    return condition(depth - 1)
  end
  return ("(%s %s %s)"):format(expression(depth - 1), pick(chance(oddness) and BITWISE or OPERATORS),
    expression(depth - 1))
end

local function add(format, ...) lines[#lines + 1] = format:format(...) end

local function declare()
  variables[#variables + 1] = "v" .. #variables + 1
  return variables[#variables]
end

local statement

local function block(depth, may_note)
  local outer = #variables
  for _ = 1, random(3) do statement(depth, may_note) end
  return function() for i = #variables, outer + 1, -1 do variables[i] = nil end end
end

local function add_return()
  local count, values = pick { 1, 1, 1, 1, 1, 1, 2, 0 }, {}
  for i = 1, count do values[i] = chance(8) and condition(1) or expression(random(2)) end
  add("do return %s end", table.concat(values, ", "))
end

local LOOPS = {
  function(depth, may_note)
    local head = pick { "1, 5", "1, 5", "6, 1, -2", "0.5, 3", "1, 2.5", "1, 2, 0.25", "1, K",
      "0x7ffffffffffffffc, 0x7fffffffffffffff" }
    add("for %s = %s do", declare(), head)
    block(depth, may_note)()
    variables[#variables] = nil
    add("end")
  end,
  function(depth, may_note)
    add("while %s do fuel = fuel + 1; if fuel %% 7 == 0 or fuel > 99 then break end",
      chance(50) or condition(1))
    block(depth, may_note)()
    add("end")
  end,
  function(depth, may_note)
    labels = labels + 1
    local label = labels
    add("do local turn%d, again%d = 0, false ::top%d::", label, label, label)
    add("if again%d then", label)
    block(depth, may_note)()
    add("end again%d = true; turn%d = turn%d + 1", label, label, label)
    add("if turn%d < 6 then goto top%d end end", label, label)
  end,
  function(depth, may_note)
    add("for _, %s in ipairs(list) do", declare())
    block(depth, may_note)()
    variables[#variables] = nil
    add("end")
  end,
}

function statement(depth, may_note)
  local kind = random(depth > 0 and 10 or 6)
  if kind <= 2 or #variables == 0 then
    local value = expression(2)
    add("local %s%s = %s", declare(), chance(15) and ", _" or "", value)
  elseif kind <= 4 then
    add("%s = %s", chance(oddness) and "shared" or pick(variables), expression(2))
  elseif kind == 5 then
    add("%s, %s = %s, %s", pick(variables), pick(variables), pick(variables), expression(1))
  elseif kind == 6 then
    add(may_note and "note(%s)" or "local _ = %s", expression(2))
  elseif kind <= 8 then
    add("if %s then", condition(2))
    local close = block(depth - 1, may_note)
    if not may_note and chance(50) then add_return() end
    close()
    add("else")
    block(depth - 1, may_note)()
    add("end")
  else
    pick(LOOPS)(depth - 1, may_note)
  end
end

local function add_function(name)
  variables = {}
  local arity = random(4) - 1
  for _ = 1, arity do declare() end
  if chance(15) then add(pick { "---@specialize integer, float", "---@specialize float", "---@nospecialize" }) end
  add("local function %s(%s)", name, table.concat(variables, ", "))
  if arity > 0 and chance(15) then
    add("if v1 > 0 and v1 < 5 then return %s %s(%s, %s) end", pick { "", "1 +", "0.5 *" }, name,
      pick { "v1 - 1", "v1 - 1.0" }, expression(1))
  end
  for _ = 2, random(3) do statement(chance(40) and 1 or 0, false) end
  add_return()
  add("end")
  functions[#functions + 1] = { name = name, arity = arity }
end

local function generate(seed)
  state, lines, functions, labels = seed, { PRELUDE }, {}, 0
  oddness = pick { 0, 2, 2, 8 }
  for i = 1, random(5) do add_function("f" .. i) end
  variables = {}
  add("return function(%s, %s)", declare(), declare())
  for _ = 1, random(3) do
    statement(2, true)
    pick(LOOPS)(1, true)
  end
  add("note(%s)", table.concat(variables, ", "))
  add("end")
  return table.concat(lines, "\n")
end

local notes = {}
local function note(...)
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    notes[#notes + 1] = type(value) == "table" and "table" or ("%q"):format(value)
  end
  notes[#notes + 1] = ";"
end

for seed = tonumber(arg[1]), tonumber(arg[2]) do
  local source = generate(seed)
  if arg[3] then print(source) end
  local main = assert(load(source, "=seed" .. seed))(note)
  for _, arguments in ipairs { { 2, 3 }, { 1.5, 4 }, { 2, 3 }, { -7, 0.5 }, { "3", 1 } } do
    notes = {}
    local _, traceback = xpcall(main, debug.traceback, table.unpack(arguments))
    print(seed, table.concat(notes, " "), traceback)
  end
end
