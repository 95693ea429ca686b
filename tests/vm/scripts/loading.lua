-- Loading code, modules, and the debug library.
local check = require "check"
local expect, fails = check.expect, check.fails

expect(load "return ..." (1, 2))(1, 2)
expect(load("return x", "name", "t", { x = 5 })(), load("return _ENV", "name", "t", nil)())(5, nil)
expect(load("return", "name", "b"))(nil, "attempt to load a text chunk (mode is 'b')")
expect(load("\27Lua", "name", "t"))(nil, "attempt to load a binary chunk (mode is 't')")
expect(load(("return 'pie' .. 'ces'"):gmatch "..?")())("pieces")
assert(select(2, load(function() error "from the reader" end)):find "from the reader")
assert(select(2, load(function() return {} end)):find "reader function must return a string")

local path = os.tmpname()
local function saved(text)
  assert(io.open(path, "wb")):write(text):close()
  return path
end

-- However an editor saved it, a file means the same and has the same lines.
for _, mark in ipairs { "", "\xef\xbb\xbf" } do
  for _, first in ipairs { "#!/usr/bin/env lua", "-- comment", "" } do
    for _, ending in ipairs { "\n", "\r\n" } do
      local text = mark .. table.concat({ first, "return [[a", "b]], debug.getinfo(1).currentline" }, ending)
      expect(dofile(saved(text)))("a\nb", 3)
    end
  end
end
expect(dofile(saved ""), dofile(saved "#only"), dofile(saved "\xef\xbb\xbf"))(nil, nil)
expect(dofile(saved "#!first\rstill the first\nreturn debug.getinfo(1).currentline"))(2)
expect((load "\xef\xbb\xbfreturn"), (load "#!x\nreturn"))(nil, nil)
expect(loadfile(saved "return x, ...", "t", { x = 1 })(2))(1, 2)
expect(loadfile(saved "x ="))(nil, path .. ":1: unexpected symbol near <eof>")
expect(coroutine.wrap(dofile)(saved "coroutine.yield 'across'"))("across")

do
  local folder, name = path:match "^(.*)/(.*)$"
  local old_path = package.path
  package.path = "/nowhere/?.lua;" .. folder .. "/?"
  saved "loads = (loads or 0) + 1 return { ... }"
  expect(require(name))({ name, path }, path)
  expect(require(name) == package.loaded[name], loads)(true, 1)
  package.loaded[name] = nil
  saved "return return"
  fails("error loading module '" .. name .. "'", require, name)
  fails("module 'a.b' not found:\n\tno field package.preload['a.b']\n\tno file '/nowhere/a/b.lua'", require, "a.b")
  expect(package.searchpath(name, package.path))(path)
  expect(package.searchpath("a.b", "?.x;?.y", ".", "-"))(nil, "no file 'a-b.x'\n\tno file 'a-b.y'")
  package.preload.silent = function() end
  expect(require "silent")(true, ":preload:")
  table.insert(package.searchers, function(wanted) return function(_, data) return wanted .. data end, "!" end)
  expect(require "found", require "string" == string)("found!", true)
  package.path = old_path
end
os.remove(path)
fails("cannot open " .. path, dofile, path)
fails("cannot read /", dofile, "/")

do
  local f = load("local up = {}\nreturn function(a, b, ...)\nlocal info = debug.getinfo(1)\nreturn info, up\nend", "@file.lua")()
  local info = f()
  expect(info.source, info.short_src, info.what, info.linedefined, info.lastlinedefined)("@file.lua", "file.lua", "Lua", 2, 5)
  expect(info.currentline, info.name, info.namewhat, info.func, info.istailcall)(3, "f", "local", f, false)
  expect(info.nparams, info.isvararg, info.nups, (function() return f() end)().istailcall)(2, true, 2, true)
  expect(debug.getinfo(print).what, debug.getinfo(1, "S").what, debug.getinfo(100))("C", "main", nil)
  fails("invalid option", debug.getinfo, 1, "X")

  local a, b = 1, 2
  local function get_a() return a end
  local function get_b() return b end
  expect(debug.getupvalue(get_a, 1))("a", 1)
  expect(debug.setupvalue(get_a, 1, 10), a, get_a())("a", 10, 10)
  assert(debug.upvalueid(get_a, 1) ~= debug.upvalueid(get_b, 1))
  debug.upvaluejoin(get_a, 1, get_b, 1)
  b = 20
  expect(get_a(), debug.upvalueid(get_a, 1) == debug.upvalueid(get_b, 1))(20, true)
end
