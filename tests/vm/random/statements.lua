-- Random statements and functions.
local scope = require "scope"
local expressions = require "expressions"
local chance, pick, roll, line = scope.chance, scope.pick, scope.roll, scope.line
local of, fill = expressions.of, expressions.fill

local statements = {}

local function write(form)
  line("%s", fill(form, roll(2)))
end

local function body(turns, before)
  scope.block(turns, function()
    if before then before() end
    statements.some(roll(3))
  end)
end

local function variable(prefix, kind, is_fixed)
  return scope.declare { name = scope.name(prefix), kind = kind, is_fixed = is_fixed }
end

local function assignable(kind)
  return scope.find(function(v) return v.kind and not v.is_fixed and v.kind == (kind or v.kind) end)
end

local function give_result()
  local result = scope.frame.result
  local callee = chance(25) and expressions.callee(result)
  if callee then
    line("return %s(%s)", callee.name, expressions.arguments(callee, 1))
  else
    line("return %s%s", of(result), chance(15) and ", " .. of("any") or "")
  end
end

function statements.signature(level)
  local f = { level = level, parameters = {}, result = pick(expressions.KINDS) }
  for i = 1, roll(4) - 1 do f.parameters[i] = pick(expressions.KINDS) end
  f.is_vararg = chance(10)
  return f
end

-- Writes a function with the signature `f`. `head` is what stands before its parameters.
function statements.define(head, f, count)
  if chance(15) then
    write(pick { "---@nospecialize", "---@specialize <integer|float>, <integer|float|table>" })
  end
  local outer = scope.frame
  scope.frame = { level = f.level, turns = 1, nesting = 0, result = f.result }
  local names = {}
  for i in ipairs(f.parameters) do names[i] = scope.name("p") end
  names[#names + 1] = f.is_vararg and "..." or nil
  line("%s(%s)", head, table.concat(names, ", "))
  scope.block(1, function()
    for i, kind in ipairs(f.parameters) do scope.declare { name = names[i], kind = kind } end
    if f.is_vararg then
      line("local %s, %s = select('#', ...), ...", variable("v", "int").name, variable("v", "any").name)
    end
    statements.some(count or roll(f.level + 1) - 1)
    give_result()
  end)
  line("end")
  scope.frame = outer
end

-- Each of these writes one statement, or returns false if it has no place here.
local simple, compound = {}, {}

function simple.declaration()
  local kind = pick(expressions.KINDS)
  local value, is_const = of(kind), chance(8)
  line("local %s%s = %s", variable("v", kind, is_const).name, is_const and " <const>" or "", value)
end

function simple.assignment()
  local target = assignable()
  if not target then return false end
  line("%s = %s", target.name, of(target.kind))
end

function simple.accumulation()
  local target = assignable(pick { "int", "num", "float", "mix" })
  if not target then return false end
  write(("%s = %s <+|+|-|*> <%s>"):format(target.name, target.name, target.kind))
end

function simple.change_of_type()
  local target = assignable(pick { "num", "mix", "any" })
  if not target then return false end
  local kind = target.kind == "num" and pick { "int", "float" } or pick { "float", "mix", "object" }
  write(("if <bool> then %s = <%s> end"):format(target.name, kind))
end

function simple.swap()
  local first = assignable()
  local second = first and assignable(first.kind)
  if first == second then return false end
  line("%s, %s = %s, %s", first.name, second.name, second.name, first.name)
end

-- The value is computed first, since Lua leaves the order of an assignment's parts open.
function simple.store()
  write("do local n, r, l = <num> or 0, <record>, <list> " .. pick { "r.<x|y|z> = n",
    "r.z = nil", "l[1] = n", "l[#l + 1] = n", "table.insert(l, n)", "r[<'x'|'w'|2>] = n",
    "if #l ~= 1 then table.remove(l) end", "setmetatable(r, <nil|Point>)" } .. " end")
end

function simple.output()
  write("show(<any>, <num>, <mix>)")
end

function simple.call()
  local callee = expressions.callee("any")
  if not callee then return false end
  local arguments = expressions.arguments(callee, 1)
  line(pick { "%s(%s)", "show(%s(%s))", "show(pcall(function() return %s(%s) end))" }, callee.name, arguments)
end

function simple.failure()
  if not chance(20) then return false end
  write("if <int> % 5 == 0 then error(<'stop'|box(7)>, <0|1|2|2>) end")
end

function simple.new_builtin()
  if not chance(40) then return false end
  write("if <bool> then " .. pick { "math.floor = math.<ceil|abs>", "math.min, math.max = math.max, math.min",
    "math.abs = function(x) return x * 2 end", "math.sqrt = math.exp", "string.upper = string.lower",
    "type = function() return 'thing' end", "ipairs = pairs", "string.byte = string.len",
    "Point.sum = function(p) return p.x - p.y end", "Point.__index = { sum = function() return 0.5 end }",
    "Box.__add = Box.__mul" } .. " end")
end

function compound.condition()
  line("if %s then", of(pick { "bool", "bool", "any" }))
  body(1)
  if chance(25) then
    line("elseif %s then", of("bool"))
    body(1)
  end
  if chance(50) then
    line("else")
    body(1)
  end
  line("end")
end

function compound.early_return()
  if not scope.frame.result or not chance(50) then return false end
  write("if <bool> and <bool> then")
  scope.block(1, give_result)
  line("end")
end

local RANGES = { "1, 5", "4, 1, -1", "0, 9, 2", "1, 0", "1, 4.5", "0.5, 3", "1, 2, 0.25",
  "math.maxinteger - 3, math.maxinteger", "math.mininteger + 3, math.mininteger, -1",
  "1, math.maxinteger, 1 << 61", "(<int> & 3) + 1, 5", "1, <int> & 3", "<1|1.0>, 4, <bool> and 1 or 1.0" }

function compound.numeric_loop()
  local is_long = chance(40) and scope.affords(50, 1)
  if not scope.affords(5, 1) then return false end
  local range = is_long and "1, 50" or pick(RANGES)
  local name = scope.name("i")
  local kind = (range:find("^0%.5") or range:find("0%.25") or range:find("1%.0")) and "num" or "int"
  line("for %s = %s do", name, range:find("<<") and range or fill(range, 1))
  body(is_long and 50 or 5, function()
    scope.declare { name = name, kind = kind, is_fixed = chance(90) }
    local target = assignable("num")
    if target and chance(60) then
      line("if %s == 3 then %s = %s end", name, target.name, of(pick { "int", "float" }, 1))
    end
  end)
  line("end")
end

function compound.counted_loop()
  if not scope.affords(4, 1) then return false end
  local counter, label = variable("n", "int", true).name, scope.name("again")
  local head, tail = table.unpack(pick { { "while N < 4 do", "end" }, { "repeat", "until N >= 4" },
    { "::L:: do", "end if N < 4 then goto L end" } })
  local words = { N = counter, L = label }
  line("local %s = 0", counter)
  line("%s", (head:gsub("%u", words)))
  body(4, function() line("%s = %s + 1", counter, counter) end)
  line("%s", (tail:gsub("%u", words)))
end

function compound.generic_loop()
  if not scope.affords(4, 1) then return false end
  local key, value, label = scope.name("k"), scope.name("v"), scope.name("continue")
  write(("for %s, %s in %s do"):format(key, value,
    pick { "<ipairs|pairs|each>(<list>)", "next, { <num> or 0, 1.5, 2 }", "yielded(<list>)" }))
  line("  if %s > 4 then break end", key)
  line("  if %s then goto %s end do", of("bool", 1), label)
  body(4, function()
    scope.declare { name = key, kind = "int", is_fixed = true }
    scope.declare { name = value, kind = "num" }
  end)
  line("end ::%s:: end", label)
end

function compound.guarded_block()
  line("do local _ <close> = closer(%d)", roll(99))
  body(1)
  line("end")
end

function compound.inner_function()
  if scope.frame.level == 1 then return false end
  local f = statements.signature(roll(scope.frame.level - 1))
  f.name = scope.name("f")
  statements.define(pick { "local function " .. f.name, "local " .. f.name .. " = function" }, f)
  scope.declare(f)
end

function compound.new_function()
  local f = scope.find(function(v) return v.result and v.level < scope.frame.level end)
  if not f or not chance(50) then return false end
  write("if <bool> then")
  scope.block(1, function() statements.define(f.name .. " = function", f) end)
  line("end")
end

local SIMPLE = { simple.declaration, simple.declaration, simple.assignment, simple.accumulation,
  simple.accumulation, simple.change_of_type, simple.swap, simple.store, simple.output,
  simple.output, simple.call, simple.failure, simple.new_builtin }
local COMPOUND = { compound.condition, compound.early_return, compound.numeric_loop,
  compound.numeric_loop, compound.counted_loop, compound.generic_loop, compound.guarded_block,
  compound.inner_function, compound.new_function }

function statements.some(count)
  while count > 0 do
    local nests = scope.frame.nesting < 4 and chance(40)
    if pick(nests and COMPOUND or SIMPLE)() ~= false then count = count - 1 end
  end
end

statements.declaration = simple.declaration

return statements
