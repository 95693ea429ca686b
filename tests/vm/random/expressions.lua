-- Random expressions. Each has a kind, which says what it can be used for without an error.
local scope = require "scope"
local chance, pick, roll = scope.chance, scope.pick, scope.roll

local expressions = {}

-- A `num` is an integer at one time and a float at another. A `mix` may also be a numeric string,
-- or an object with arithmetic metamethods.
local NARROWER = {
  num = { "int", "float" },
  mix = { "int", "float", "num", "object" },
  any = { "int", "float", "num", "mix", "str", "bool", "list", "record", "object" },
}

expressions.KINDS =
  { "int", "int", "float", "num", "num", "num", "mix", "mix", "str", "bool", "any", "list", "record" }

local LITERALS = {
  int = { "0", "1", "2", "3", "7", "(-1)", "(-5)", "63", "64", "255", "1000003", "(1 << 53)",
    "9007199254740993", "0x7fffffffffffffff", "0x8000000000000000", "0x7ffffffffffffffe",
    "math.maxinteger", "math.mininteger", "4294967296" },
  float = { "0.0", "(-0.0)", "0.5", "1.0", "2.0", "(-1.5)", "3.25", "0.1", "1e15", "1e308",
    "2.0 ^ 53", "2.0 ^ 63", "math.huge", "(0 / 0)" },
  mix = { "'10'", "'0x10'", "' 2.5 '", "4", "0.25" },
  str = { "''", "'a'", "'x'", "'key'", "'12'", "'Hello'", "('long'):rep(11)" },
  bool = { "true", "false" },
  any = { "nil", "false", "0", "'x'" },
  list = { "{ 1, 2, 3 }", "{ 0.5 }", "{ 4, 2.5, -1, 8 }" },
  record = { "{ x = 1, y = 2 }", "{ y = 0.5, x = -3 }", "Point.new(2, 1.5)" },
  object = { "box(1)", "box(2.5)" },
}

-- In a form, <kind> stands for an expression, and <a|b> for one of the words.
local FORMS = {
  int = { "(<int> <+|-|*> <int>)", "(<int> <+|-|*> <int>)", "(<int> <&|~|shl|shr|bor> <int>)",
    "(<int> <//|%> <1|2|7|-1|-3|1000>)", "(<int> <//|%> (<int> | 1))", "(<-|~> <int>)", "#<str>",
    "#<list>", "math.<abs|floor>(<int>)", "math.<min|max>(<int>, <int>)",
    "(<bool> and <int> or <int>)", "select('#', <any>, <any>)", "((<str>):byte(<1|2|-1>) or 0)",
    "(<int> & <3.0|2.0 ^ 40>)", "(math.tointeger(<num>) or 0)", "where()" },
  float = { "(<float> <+|-|*|/> <num>)", "(<num> <+|-|*|/> <float>)", "(<num> / <num>)",
    "(<num> ^ <2|0.5|-1|3>)", "(<float> <//|%> <num>)", "(- <float>)", "math.sqrt(<num>)",
    "math.abs(<float>)" },
  num = { "(<num> <+|-|*> <num>)", "(<num> <+|-|*> <num>)", "(<num> <//|%> <2|-3|0.5|7>)",
    "(<bool> and <int> or <float>)", "(- <num>)", "math.<floor|ceil|abs>(<num>)",
    "math.<min|max>(<num>, <num>)", "((<list>)[<1|2|5>] or 0)", "((<list>)[<int> & 3] or 1)",
    "(<record>).<x|y>", "((<record>).z or 0)", "(<record>)[<'x'|'y'>]", "(tonumber(<any>) or 0)",
    "Point.new(<num>, <num>):sum()", "plain(<mix>)" },
  mix = { "(<mix> <+|-|*|/> <mix>)", "(<mix> <+|-|*> <1|2|0.5>)", "(<1|3|1.5> <+|-|*> <mix>)",
    "(- <mix>)", "(<bool> and <mix> or <mix>)" },
  object = { "box(<num>)", "(<object> <+|-|*> <num>)", "(<num> <+|-|*> <object>)" },
  str = { "(<str> .. <str>):sub(-45)", "(<str> .. <int> .. <str>):sub(1, 20)", "text(<any>)",
    "type(<any>)", "math.type(<num>)", "(<str>):<upper|reverse>()",
    "(<str>):sub(<1|2|-2>, <1|2|-1>)", "(<bool> and <str> or <str>)", "(<object> .. <str>)" },
  bool = { "(<num> <lt|le|gt|ge|==|~=> <num>)", "(<int> <lt|le|gt|ge|==|~=> <int>)",
    "(<num> <lt|le|gt|ge|==> <0|1|2.5|100>)", "(<int> % <2|3> == 0)", "(<any> <==|~=> <any>)",
    "(<str> <lt|le|==> <str>)", "(<bool> <and|or> <bool>)", "(not <any>)",
    "(<object> <lt|le|gt|ge|==> <num>)", "(type(<any>) == 'number')" },
  any = { "(<any> <and|or> <any>)", "(<record>)[<str>]", "(select(<1|2|-1>, <any>, <any>))" },
  list = { "{ <num> or 0, <num> or 0 }", "{ <int> or 0, table.unpack(<list>, 1, 1) }" },
  record = { "{ x = <num>, y = <num> }", "{ y = <num>, z = <num>, x = <num> }",
    "Point.new(<num>, <num>)" },
}

local SPELLINGS = { lt = "<", le = "<=", gt = ">", ge = ">=", shl = "<<", shr = ">>", bor = "|" }

local function fits(kind, wanted)
  for _, narrower in ipairs(NARROWER[wanted] or {}) do
    if narrower == kind then return true end
  end
  return kind == wanted
end

function expressions.fill(form, depth)
  return (form:gsub("<([^<>]+)>", function(hole)
    if FORMS[hole] then return expressions.of(hole, depth) end
    local words = {}
    for word in hole:gmatch("[^|]+") do words[#words + 1] = SPELLINGS[word] or word end
    return pick(words)
  end))
end

function expressions.arguments(callee, depth)
  local arguments = {}
  for i, kind in ipairs(callee.parameters) do arguments[i] = expressions.of(kind, depth) end
  if chance(callee.is_vararg and 70 or 5) then
    table.insert(arguments, expressions.fill("<num>, <any>", 0))
  end
  return table.concat(arguments, ", ")
end

-- A function in scope that gives a `kind`, and that can be afforded here.
function expressions.callee(kind)
  return scope.find(function(f)
    return f.result and f.level < scope.frame.level and scope.affords(1, f.level)
      and fits(f.result, kind)
  end)
end

local function leaf(kind)
  local variable = chance(70) and scope.find(function(v) return fits(v.kind, kind) end)
  if variable then return variable.name end
  if not LITERALS[kind] or NARROWER[kind] and chance(60) then return leaf(pick(NARROWER[kind])) end
  local literal = pick(LITERALS[kind])
  if kind == "int" and chance(50) then return tostring(roll(9)) end
  return literal:find("^", 1, true) and "(" .. literal .. ")" or literal
end

function expressions.of(kind, depth)
  depth = depth or roll(3)
  if roll(400) == 1 then return "(" .. leaf("any") .. ")" end -- likely to be an error
  if depth <= 0 or chance(15) then return leaf(kind) end
  local callee = chance(30) and expressions.callee(kind)
  if callee then
    return ("(%s(%s))"):format(callee.name, expressions.arguments(callee, depth - 1))
  end
  if NARROWER[kind] and chance(40) then return expressions.of(pick(NARROWER[kind]), depth) end
  return expressions.fill(pick(FORMS[kind]), depth - 1)
end

return expressions
