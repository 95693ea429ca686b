-- Endless recursion and deeply nested source are Lua errors, after which the program goes on.
local check = require "check"
local expect, fails, refuses = check.expect, check.fails, check.refuses

local function endless() return 1 + endless() end
local function with_varargs(...) return 1 + with_varargs(1, 2, ...) end
local function through(event, use)
  local object = setmetatable({}, { [event] = function(self) return (use(self)) end })
  return function() return use(object) end
end
local function sorting() table.sort({ 1, 2 }, sorting) end
local function replacing() return (("x"):gsub(".", replacing)) end
local function wrapping() return (coroutine.wrap(wrapping)()) end
local function reading() error(select(2, load(reading)), 0) end
local function closing() local _ <close> = setmetatable({}, { __close = closing }) end
package.preload.itself = function() return (require "itself") end

for _, recursion in ipairs { endless, with_varargs, sorting, replacing, wrapping, reading, closing,
  package.preload.itself, through("__index", function(o) return o.x end),
  through("__add", function(o) return o + 1 end), through("__concat", function(o) return o .. "x" end),
  through("__call", function(o) return (o()) end), through("__tostring", tostring) } do
  fails("stack overflow", recursion)
  fails("stack overflow", coroutine.wrap(recursion))
end

local function protected() return select(-1, pcall(protected)) end
assert(protected():find "stack overflow")
expect(xpcall(endless, function() return "handled" end))(false, "handled")
expect(xpcall(endless, endless))(false, "error in error handling")
assert(select(2, xpcall(endless, debug.traceback)):find "skipping %d+ levels")

do
  local closed = 0
  local counter = setmetatable({}, { __close = function() closed = closed + 1 end })
  local opened = 0
  local function hold() local _ <close> = counter; opened = opened + 1; hold() end
  local co = coroutine.create(hold)
  assert(not coroutine.resume(co) and not coroutine.close(co))
  fails("stack overflow", hold)
  assert(opened > 100000 and opened - closed < 10)

  local loop = {}
  fails("'__call' chain too long", setmetatable(loop, { __call = loop }))
  setmetatable({}, { __gc = endless })
  collectgarbage()
end

local DEEP = 100000
for _, nest in ipairs { { "return ", "(", "1", ")" }, { "return ", "{", "", "}" }, { "", "do ", "", " end" },
  { "return ", "- ", "x", "" }, { "return ", "x ^ ", "x", "" }, { "return ", "x .. ", "x", "" },
  { "", "f(", "", ")" }, { "return ", "x[", "1", "]" }, { "", "if x then ", "", " end" },
  { "", "return function() ", "", " end" }, { "", "x, ", "x = 1", "" }, { "function ", "x.", "f() end", "" } } do
  local function source(depth) return nest[1] .. nest[2]:rep(depth) .. nest[3] .. nest[4]:rep(depth) end
  assert(load(source(60)))
  refuses("stack overflow", source(DEEP))
end

-- What is long without being nested has no limit.
local function run(source, ...) return assert(load("local x = ... " .. source))(...) end
local ring = {}
ring.next, ring.get = ring, function(self) return self end
expect(run("return 0" .. (" + x"):rep(DEEP), 1), run("return x" .. (" or x"):rep(DEEP) .. " or 2", false))(DEEP, 2)
expect(run("return x" .. (".next:get()"):rep(DEEP), ring) == ring)(true)
expect(run("if x == 0 then " .. ("elseif x == 1 then "):rep(DEEP) .. "else return 'last' end", 2))("last")
expect(run("return #{" .. ("x, "):rep(DEEP) .. "}", 1), run(("x = x + 1 "):rep(DEEP) .. "return x", 0))(DEEP, DEEP)

-- Nor has the depth of data.
local list
for _ = 1, 1000000 do list = { list } end
collectgarbage()
assert(list[1][1])
