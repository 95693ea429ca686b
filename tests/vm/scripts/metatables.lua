-- Metatables and metamethods.
local check = require "check"
local expect, fails = check.expect, check.fails

for event, operator in pairs { add = "+", sub = "-", mul = "*", div = "/", mod = "%", pow = "^",
  idiv = "//", band = "&", bor = "|", bxor = "~", shl = "<<", shr = ">>", concat = ".." } do
  local object = setmetatable({ "object" }, { ["__" .. event] = function(a, b) return { a, b }, "dropped" end })
  local f = load((("local o, n = ... return o @ 2, 2 @ o, o @ 1.5, n @ o, '3' @ o"):gsub("@", { ["@"] = operator })))
  expect(f(object, 4))({ object, 2 }, { 2, object }, { object, 1.5 }, { 4, object }, { "3", object })
end

do
  local object = setmetatable({ 1 }, { __unm = function() return "minus" end,
    __bnot = function() return "not" end, __len = function() return "length" end })
  expect(-object, ~object, #object, rawlen(object))("minus", "not", "length", 1)
  local joiner = setmetatable({}, { __concat = function(a, b) return ("(%s+%s)"):format(type(a) == "table" and "o" or a, type(b) == "table" and "o" or b) end })
  expect("a" .. "b" .. joiner .. "c" .. 1)("ab(o+c1)")
  expect(joiner .. joiner .. joiner)("(o+(o+o))")
end

do -- Comparisons keep their operands' order, and give booleans.
  local log
  local function compare(name) return function(a, b) log = { name, a, b } return 0 end end
  local meta = { __lt = compare "lt", __le = compare "le", __eq = compare "eq" }
  local a, b = setmetatable({ "a" }, meta), setmetatable({ "b" }, meta)
  expect(a < b, log)(true, { "lt", a, b })
  expect(a > 1, log)(true, { "lt", 1, a })
  expect(2.5 >= a, log)(true, { "le", a, 2.5 })
  expect(a ~= b, log)(false, { "eq", a, b })
  expect({} == a, log)(true, { "eq", {}, a })
  log = nil
  expect(a == a, a == 1, rawequal(a, b), log)(true, false, false, nil)
end

do
  local log = {}
  local meta = { __index = function(_, key) return key end, __newindex = function(_, key, value) log[key] = value end }
  local t = setmetatable({ 1, present = false }, meta)
  t.present, t[1], t.absent, t[2], t[0.5] = nil, nil, 1, 2, 3
  t.present, t[1] = "again", "again"
  expect(log, next(t))({ "again", 2, present = "again", absent = 1, [0.5] = 3 }, nil)
  expect(t.present, t[1], t[true], rawget(rawset(t, "raw", 1), "raw"))("present", 1, true, 1)

  local final = {}
  local chain = setmetatable({}, { __index = setmetatable({}, { __index = t }), __newindex = final })
  chain.x = 1
  expect(chain.deep, final, rawget(chain, "x"))("deep", { x = 1 }, nil)
  local cycle = {}
  setmetatable(cycle, { __index = cycle, __newindex = cycle })
  fails("'__index' chain too long", function() return cycle.x end)
  fails("'__newindex' chain too long", function() cycle.x = 1 end)
end

do -- A metamethod that arrives or leaves later takes effect at sites that have run.
  local meta, log = {}, {}
  local t = setmetatable({}, meta)
  local function touch() t.x = 1; t.x = nil; return t.y, t[1], #t end
  for _ = 1, 3 do expect(touch())(nil, nil, 0) end
  meta.__index, meta["__new" .. "index"], meta.__len = { "one", y = "y" }, function(_, k) log[#log + 1] = k end, function() return 9 end
  expect(touch())("y", "one", 9)
  meta.__index, meta.__newindex, meta.__len = nil, nil, nil
  expect(log, touch())({ "x", "x" }, nil, nil, 0)
end

do
  local inner = setmetatable({ "inner" }, { __call = function(...) return ... end })
  local outer = setmetatable({ "outer" }, { __call = inner })
  expect(outer(1, nil))(inner, outer, 1, nil)
  expect(pcall(inner, 2))(true, inner, 2)
  expect(setmetatable({}, { __add = inner }) + 1)(inner)
end

do
  local guarded = setmetatable({}, { __metatable = "hidden" })
  expect(getmetatable(guarded), getmetatable {}, getmetatable(1), getmetatable("").__index == string)("hidden", nil, nil, true)
  fails("cannot change a protected metatable", setmetatable, guarded, {})
  fails("nil or table expected", setmetatable, {}, 1)
  expect(tostring(setmetatable({}, { __tostring = function() return "text" end })))("text")
  fails("'__tostring' must return a string", tostring, setmetatable({}, { __tostring = function() end }))
  local named = setmetatable({}, { __name = "Named" })
  assert(tostring(named):find "^Named: 0x%x+$")
  fails("arithmetic on a Named value", function() return named + 1 end)
  expect(pairs(setmetatable({}, { __pairs = function() return 1, 2, 3, 4 end })))(1, 2, 3)
  local seen = {}
  for i, v in ipairs(setmetatable({}, { __index = function(_, i) return i < 3 and -i or nil end })) do seen[i] = v end
  expect(seen)({ -1, -2 })
end

debug.setmetatable(1, { __index = math, __call = function(a, b) return a * b end })
debug.setmetatable(nil, { __len = function() return 0 end })
expect((2.5):floor(), (3)(4), #nil)(2, 12, 0)
debug.setmetatable(1.5, nil)
debug.setmetatable(nil, nil)
fails("attempt to index a number value", "return (1).floor")
