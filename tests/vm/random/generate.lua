-- Writes seeded random programs, as one file that runs on any Lua 5.4 and prints what they do.
--
--   lua5.4 tests/vm/random/generate.lua FIRST_SEED LAST_SEED > programs.lua
--   pbvm programs.lua [brief] [every]
--
-- They change types in mid-loop, overflow integers, raise errors, and reassign functions, builtins
-- and upvalues. They do nothing whose outcome the manual leaves open. See prelude.lua for the words.
local folder = arg[0]:match("^(.*/)") or "./"
package.path = folder .. "?.lua"

local scope = require "scope"
local expressions = require "expressions"
local statements = require "statements"

local function show_variables()
  for _, variable in ipairs(scope.variables) do
    if variable.kind then scope.line("show(%s)", variable.name) end
  end
end

local function define_function(level)
  local f = statements.signature(level)
  local head = scope.pick { "local function f", "local function f", "function g", "function M.f" }
  head = head .. scope.name("")
  f.name = head:match("%S+$")
  statements.define(head, f)
  scope.declare(f)
end

-- A function that runs several times, on other arguments each time, and that may fail.
local function play_scene()
  local scene = { level = 4, parameters = { "num", "int", "mix" }, result = "any" }
  local name = scope.name("scene")
  statements.define("local function " .. name, scene, 3 + scope.roll(4))
  for _ = 1, 3 do scope.line("report(pcall(%s, %s))", name, expressions.arguments(scene, 0)) end
end

local function program(seed)
  scope.begin(seed)
  scope.line("local M = {}")
  for _, kind in ipairs { "int", "num", "mix" } do
    local name = scope.pick { "local v", "local v", "g" } .. scope.name("")
    scope.line("%s = %s", name, expressions.of(kind, 0))
    scope.declare { name = name:match("%S+$"), kind = kind }
  end
  local restless = scope.variables[2].name
  scope.line("on_metamethod(function() %s = %s - plain(%s) end)", restless,
    scope.pick { "1", "0.5" }, restless)
  for _ = 1, 2 + scope.roll(4) do define_function(scope.pick { 1, 1, 1, 2, 2, 3 }) end
  for _ = 1, 3 do play_scene() end
  statements.declaration()
  statements.some(3)
  show_variables()
  return table.concat(scope.lines, "\n")
end

local prelude = assert(io.open(folder .. "prelude.lua"))
io.write(prelude:read("a"))
prelude:close()
for seed = assert(math.tointeger(arg[1])), assert(math.tointeger(arg[2])) do
  io.write(("\nrun(%d, [==[\n%s\n]==])\n"):format(seed, program(seed)))
end
