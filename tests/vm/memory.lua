-- Run under a limit on memory. Exhausting it is a Lua error, after which all of it can be used again.
local check = require "check"

local HOARDERS = {
  function(all) while true do all = { all } end end,
  function(all) for i = 1, math.huge do all[i] = i end end,
  function(all) for i = 1, math.huge do all[i + 0.5] = i end end,
  function(all) for i = 1, math.huge do all = { "string" .. i, all } end end,
  function(all) while true do local previous = all; all = function() return previous end end end,
  function(all) while true do all = { coroutine.create(print), all } end end,
  function(all) while true do all = { assert(load "return { x = 1 }", "not enough memory"), all } end end,
  function() local text = "x" while true do text = text .. text end end,
  function() return ("x"):rep(1 << 20):gsub(".", ("y"):rep(1000)) end,
  function() error(select(2, load(("x = { 1, 2, 3 } "):rep(500000))), 0) end,
}

for _, hoard in ipairs(HOARDERS) do
  check.fails("not enough memory", hoard, {})
  check.fails("not enough memory", coroutine.wrap(hoard), {})
  check.expect(#("x"):rep(20 << 20))(20 << 20)
end

-- Garbage alone exhausts nothing, even where the live data fill most of the limit.
local count = 0
pcall(function(all) while true do all, count = { all }, count + 1 end end)
local live
for _ = 1, count * 3 // 4 do live = { live } end
for i = 1, count * 2 do local _ = { i } end
assert(live)
