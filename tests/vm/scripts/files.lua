-- The io and os libraries.
local check = require "check"
local expect, fails = check.expect, check.fails

local path = os.tmpname()
local function holding(text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
  return assert(io.open(path, "rb"))
end

do
  local file <close> = holding "one\r\n\ntwo\0zero\n 12 -0x1p1 .5e1 nope\nlast"
  expect(file:read(), file:read "l", file:read "L")("one\r", "", "two\0zero\n")
  expect(file:read("n", "n", "n", "n", "a"))(12, -2.0, 5.0, nil)
  expect(file:read(2, 0, "l", "L"))("no", "", "pe", "last")
  expect(file:read "a", file:read(0), file:read "l", file:read(1))("", nil, nil, nil)
  expect(file:seek "cur", file:seek("set", 1), file:read(2), file:seek("end", -2), file:read(100))(40, 1, "ne", 38, "st")
  expect(file:write "x")(nil, "Bad file descriptor", 9)
  fails("invalid format", file.read, file, "x")
end

for _, size in ipairs { 126, 127, 128, 255, 256, 257, 4095, 4096, 70000 } do -- around the sizes of buffers
  local line = ("x"):rep(size - 1) .. "\0"
  local file <close> = holding(line .. "\n" .. line .. "\n" .. line)
  assert(file:read() == line and file:read "L" == line .. "\n" and file:read() == line and not file:read())
  assert(file:seek "set" and #file:read "a" == size * 3 + 2)
end

do
  local file = assert(io.open(path, "w+"))
  expect(file:write(1, " ", 2.5, " ", math.mininteger, "\n"):write "b\n", file:setvbuf "no", file:flush() and true)(file, true, true)
  expect(io.type(file), file:close(), io.type(file), tostring(file), io.type {})("file", true, "closed file", "file (closed)", nil)
  fails("attempt to use a closed file", file.read, file)
  assert(io.open(path, "a")):write "c":close()

  local lines = {}
  for line in io.lines(path) do lines[#lines + 1] = line end
  expect(lines)({ "1 2.5 -9223372036854775808", "b", "c" })
  local step, _, _, opened = io.lines(path, 1, "n")
  for first, number in step, nil, nil, opened do expect(first, number)("1", 2.5) break end
  expect(io.type(opened))("closed file")
  fails("file is already closed", step)
end

do
  io.output(path)
  io.write("default ", 1)
  io.close()
  fails("default output file is closed", io.write, "x")
  io.output(io.stdout)
  io.input(path)
  expect(io.read(7, "n"))("default", 1)
  io.input():close()
  expect(io.stdout:close())(nil, "cannot close standard file")
  local scratch <close> = io.tmpfile()
  expect(scratch:write "abc":seek "set", scratch:read "a")(0, "abc")
end

expect(os.rename(path, path .. ".new"), os.remove(path .. ".new"))(true, true)
expect(io.open(path))(nil, path .. ": No such file or directory", 2)
expect(os.remove(path))(nil, path .. ": No such file or directory", 2)
fails("No such file or directory", io.lines, path)
fails("invalid mode", io.open, path, "rw")

do
  local process = io.popen "echo out; exit 3"
  expect(process:read "a", process:close())("out\n", nil, "exit", 3)
  expect(os.execute(), os.execute "true")(true, true, "exit", 0)
  expect(os.execute "kill -TERM $$")(nil, "signal", 15)
end

expect(os.date("!%Y-%m-%d %H:%M:%S %%", 86400 * 365 + 61))("1971-01-01 00:01:01 %")
expect(os.date("!*t", 0))({ year = 1970, month = 1, day = 1, hour = 0, min = 0, sec = 0, wday = 5, yday = 1, isdst = false })
local date = { year = 2001, month = 14, day = 1 }
expect(os.time(os.date("*t", 1e9)), os.time(date) and date.year, date.month, date.hour)(1000000000, 2002, 2, 12)
expect(os.difftime(10, 4), math.type(os.clock()), os.getenv "NO SUCH VARIABLE", os.setlocale())(6.0, "float", nil, "C")
fails("field 'day' missing", os.time, { year = 2000, month = 1 })
fails("invalid conversion specifier '%Q'", os.date, "%Q")
