-- The cases of bench/libraries. `libraries.lua NAME SCALE` prints the CPU seconds that one takes, and
-- its result. Without arguments it lists them.
local names, cases = {}, {}

-- `prepare(n)` makes the input. `work(input, n)` is timed, and gives a number to compare.
local function case(name, n, prepare, work)
  names[#names + 1] = name
  cases[name] = { n = n, prepare = prepare, work = work }
end

local state = 12345
local function roll(sides)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % sides + 1
end

local function list_of(item)
  return function(n)
    local list = {}
    for i = 1, n do list[i] = item(i, n) end
    return list
  end
end

local function word()
  local letters = {}
  for i = 1, 1 + roll(9) do letters[i] = string.char(96 + roll(26)) end
  return table.concat(letters)
end

local function joined(item, separator)
  return function(n) return table.concat(list_of(item)(n), separator) end
end

local vocabulary = list_of(word)(2000)

local function log_line()
  local function any() return vocabulary[roll(#vocabulary)] end
  return ("  %d-%02d-%02d %s=%d (%s) /%s/%s.html "):format(1990 + roll(40), roll(12), roll(28),
    any(), roll(99999), any(), any(), any())
end

local nothing = function() end
local words, lines = list_of(word), list_of(log_line)
local integers = list_of(function() return roll(1 << 30) end)
local floats = list_of(function() return roll(1 << 30) / 977 end)
local tables = list_of(function() return { key = roll(1 << 30) } end)
local function text(n) return joined(log_line, "\n")(1000):rep(n // 1000, "\n") end
local unicode = joined(function() return utf8.char(roll(3) == 1 and 96 + roll(26) or roll(0x3000)) end)

-- A case that applies `f` to each item of a list, and sums the results.
local function each(name, n, prepare, f)
  case(name, n, prepare, function(list)
    local sum = 0
    for i = 1, #list do sum = sum + f(list[i], i) end
    return sum
  end)
end

local function count(...)
  local turns = 0
  for _ in ... do turns = turns + 1 end
  return turns
end

each("string.sub", 20000, lines, function(s) return #s:sub(3, 12) + #s:sub(-9) + #s:sub(2) end)
each("string.byte+char", 20000, words, function(s) return #string.char(s:byte(1, -1)) end)
each("string.upper+lower", 20000, lines, function(s) return #s:upper():lower() end)
case("string.upper.long", 10000, text, function(s) return #s:upper():lower():reverse() end)
each("string.rep", 20000, words, function(s, i) return #s:rep(i % 20, ",") end)
each("string.compare", 20000, lines, function(s) return s < "  2010" and 1 or 0 end)
each("string.concat", 20000, words, function(s, i) return #(s .. "=" .. i .. ";") end)
case("string.append", 1000, words, function(list)
  local all = ""
  for i = 1, #list do all = all .. list[i] end
  return #all
end)
each("string.pack+unpack", 10000, integers, function(x)
  return (string.unpack("<i4 d s1", string.pack("<i4 d s1", x, x / 3, "name")))
end)
each("tostring.integer", 20000, integers, function(x) return #tostring(x) end)
each("tostring.float", 10000, floats, function(x) return #tostring(x) end)
each("tonumber", 20000, list_of(function(i) return tostring(i % 2 == 0 and i or i / 8) end), function(s) return tonumber(s) end)
each("format.integer", 10000, integers, function(x) return #("%d %5d %02x"):format(x, x % 999, x % 255) end)
each("format.float", 10000, floats, function(x) return #("%.2f %g"):format(x, x) end)
each("format.string", 10000, words, function(s) return #("name: %s, padded: %-12s."):format(s, s) end)
case("format.quoted", 10000, text, function(s) return #("%q"):format(s) end)

each("find.plain", 20000, lines, function(s) return s:find(".html", 1, true) + s:find "=" end)
each("find.pattern", 10000, lines, function(s) return s:find "%a+=%d+" + s:find "%b()" end)
case("find.absent", 10000, text, function(s) return s:find "html%d" or s:find "[#@]" or s:find "htmx" or 0 end)
each("match.fields", 10000, lines, function(s) return #select(4, s:match "(%d+)-(%d+)-(%d+) (%w+)=") end)
each("match.trim", 5000, lines, function(s) return #s:match "^%s*(.-)%s*$" end)
each("match.suffix", 5000, lines, function(s) return #s:match ".*/(.*)%.html" end)
case("gmatch.words", 5000, text, function(s) return count(s:gmatch "[%w_]+") end)
case("gmatch.lines", 10000, text, function(s) return count(s:gmatch "([^\n]*)\n") + count(s:gmatch "(.-)\n") end)
case("gmatch.characters", 2000, text, function(s) return count(s:gmatch ".") end)
case("gsub.template", 5000, text, function(s) return #s:gsub("(%a+)=(%d+)", "%2 is %1"):gsub("%s+", " ") end)
case("gsub.table", 5000, text, function(s) return #s:gsub("[()/]", { ["("] = "[", [")"] = "]" }) end)
case("gsub.function", 5000, text, function(s) return #s:gsub("%d+", function(d) return #d end) end)

case("utf8.len+offset", 200000, unicode, function(s, n) return utf8.len(s) + utf8.offset(s, n) end)
case("utf8.codes", 50000, unicode, function(s) return count(utf8.codes(s)) end)
each("utf8.char+codepoint", 20000, integers, function(x) return utf8.codepoint(utf8.char(x % 0x3000, 65)) end)

each("math", 20000, floats, function(x)
  return math.ceil(math.sin(x) + math.log(x) + math.fmod(x, 7) + math.max(x, 1, 2)) + math.random(1)
end)
each("os.date+time", 1000, integers, function(x) return #os.date("!%Y-%m-%d %X", x) + os.time(os.date("*t", x)) end)

local function sorting(name, prepare, order)
  case(name, 10000, prepare, function(list)
    table.sort(list, order)
    return #list
  end)
end
sorting("sort.integers", integers)
sorting("sort.floats", floats)
sorting("sort.strings", words)
sorting("sort.sorted", list_of(function(i) return i end))
sorting("sort.few-values", list_of(function() return roll(3) end))
sorting("sort.function", tables, function(a, b) return a.key < b.key end)
case("table.concat", 50000, words, function(list) return #table.concat(list, ", ") end)
case("table.concat.numbers", 20000, integers, function(list) return #table.concat(list, " ") end)
case("table.insert+remove", 50000, nothing, function(_, n)
  local list = {}
  for i = 1, n do table.insert(list, i) end
  for _ = 1, n - 1 do table.remove(list) end
  return #list
end)
case("table.insert.front", 500, nothing, function(_, n)
  local list = {}
  for i = 1, n do table.insert(list, 1, i) end
  for _ = 1, n - 1 do table.remove(list, 1) end
  return #list
end)
case("table.move", 100000, integers, function(list, n) return #table.move(table.move(list, 1, n, 2), 1, n, 1, {}) end)
each("table.pack+unpack", 20000, integers, function(x) return select("#", table.unpack(table.pack(x, x, x, x))) end)
case("select", 200, integers, function(list)
  return (function(...)
    local sum = 0
    for i = 1, select("#", ...) do sum = sum + select(i, ...) end
    return sum
  end)(table.unpack(list))
end)

local function hashing(name, prepare)
  case(name, 30000, prepare, function(keys)
    local t, sum = {}, 0
    for i = 1, #keys do t[keys[i]] = i end
    for i = 1, #keys do sum = sum + t[keys[i]] end
    for key in pairs(t) do t[key] = nil end
    return sum
  end)
end
hashing("hash.integers", integers)
hashing("hash.strided", list_of(function(i) return i // 300 << 32 | i % 300 * 1024 end))
hashing("hash.descending", list_of(function(i, n) return n + 1 - i end))
hashing("hash.floats", floats)
hashing("hash.strings", words)
hashing("hash.long-strings", lines)
hashing("hash.tables", tables)
case("hash.queue", 50000, nothing, function(_, n)
  local queue = {}
  for i = 1, n do queue[i], queue[i - n // 10] = i, nil end
  return count(next, queue)
end)
case("hash.drain", 1000, words, function(keys)
  local set, taken = {}, 0
  for i = 1, #keys do set[keys[i]] = true end
  while next(set) do set[next(set)], taken = nil, taken + 1 end
  return taken
end)
case("hash.beside-array", 20000, integers, function(list, n)
  for i = 1, n do list[-i], list[-i + 1] = i, nil end
  return #list
end)
case("hash.field-names", 300, function() -- sets whose keys some code also uses as field names
  local keys = words(400)
  return { keys, load("return function(t) return t." .. table.concat(keys, "_, t.", 1, 200) .. "_ end") }
end, function(input, n)
  local sum = 0
  for _ = 1, n do
    local set = {}
    for _ = 1, 100 do set[input[1][roll(200)] .. "_"] = true end
    sum = sum + count(next, set)
  end
  return sum
end)
case("globals.many", 200, function()
  local names = list_of(function(i) return "global" .. i end)(600)
  load(table.concat(names, " = 1 ") .. " = 1")()
  return load("return " .. table.concat(names, " + "))
end, function(sum, n)
  for _ = 1, n do sum() end
  return sum()
end)
each("next", 10000, list_of(function(i) return { a = i, b = i, c = i, [word()] = i } end), function(t)
  return count(function(_, key) return next(t, key) end)
end)

local function weakly(name, n, mode, fill)
  case(name, n, tables, function(objects)
    local weak = setmetatable({}, { __mode = mode })
    local kept = fill(weak, objects)
    collectgarbage()
    return kept and count(next, weak)
  end)
end
weakly("weak.values", 20000, "v", function(weak, objects)
  for i, object in ipairs(objects) do weak[i], weak[-i] = object, {} end
  return objects
end)
weakly("weak.keys", 20000, "k", function(weak, objects)
  for _, object in ipairs(objects) do weak[object], weak[{}] = {}, {} end
  return objects
end)
weakly("weak.chain", 1000, "k", function(weak, objects)
  local last = {}
  for _ = 1, #objects do
    local key = {}
    weak[key], last = last, key
  end
  return last
end)
case("finalizers", 10000, nothing, function(_, n)
  local finalized = 0
  local meta = { __gc = function() finalized = finalized + 1 end }
  for _ = 1, n do setmetatable({}, meta) end
  collectgarbage()
  return finalized // (n - 9)
end)
case("collect.live", 50000, tables, function(list)
  for _ = 1, 3 do collectgarbage() end
  return #list
end)

each("pcall", 50000, integers, function(x) return select(2, pcall(math.abs, x)) end)
each("pcall.error", 10000, words, function(s) return #select(2, pcall(function() error(s) end)) end)
each("traceback", 300, words, function(s) return #debug.traceback(s) > #s and 1 end)
case("recursion", 15000, nothing, function(_, n)
  local function build(depth) return depth == 0 and {} or { build(depth - 1) } end
  return #build(n)
end)
each("coroutine.create", 10000, integers, function(x) return coroutine.wrap(math.abs)(x) end)
case("coroutine.many", 5000, nothing, function(_, n)
  local all, sum = {}, 0
  for i = 1, n do all[i] = coroutine.create(function() while true do coroutine.yield(i) end end) end
  for i = 0, 5 * n - 1 do sum = sum + select(2, coroutine.resume(all[i % n + 1])) end
  return sum
end)

local function file_of(prepare)
  return function(n)
    local file = io.tmpfile()
    file:write(prepare(n)):seek "set"
    return file
  end
end
case("io.lines", 20000, file_of(text), function(file) return count(file:lines()) end)
case("io.read.all", 50000, file_of(text), function(file) return #file:read "a" end)
case("io.read.bytes", 1000, file_of(text), function(file) return count(file:lines(1)) end)
case("io.read.numbers", 10000, file_of(joined(function(i) return i / 4 end, " ")), function(file) return count(file:lines "n") end)
case("io.write", 20000, words, function(list)
  io.output(io.tmpfile())
  for i = 1, #list do io.write(list[i], " ", i, "\n") end
  return io.output():seek()
end)

local function loading(name, n, head, item, tail)
  case(name, n, function(size) return head .. joined(item, "\n")(size) .. tail end,
    function(source) return assert(load(source, "=source")) and #source end)
end
loading("load.functions", 1000, "local M = {}\n", function() -- ten lines each
  return (([[
function M.A_(self, B_, options)
  local total, C_ = 0, options.D_ or "A" -- a comment on B
  for i = 1, #B_ do
    if B_[i].C_ > 10 and not self:D_(i) then
      total = total + B_[i].C_ * 2.5
    else
      print(("%s: %d"):format(C_, i), { A_ = total, i })
    end
  end
end]]):gsub("%u%f[^.]", { A = word(), B = word(), C = word(), D = word() }))
end, "")
loading("load.statements", 10000, "local a, t = 1, {}\n", function(i)
  return ("if a < %d then t.%s_ = a * 2 + g%d(t, '%s') end"):format(i, word(), i % 500, word())
end, "")
loading("load.data", 10000, "return {", function(i)
  return ("{ id = %d, name = '%s', score = %.3f, tags = { 'a', 'b' } },"):format(i, word(), i / 7)
end, "}")
loading("load.labels", 300, "", function(i) return ("goto l%d; f(); ::l%d:: f()"):format(i, i) end, "")
each("load.small", 2000, integers, function(x) return load("return " .. x .. " + 1")() end)

if not arg[1] then return print(table.concat(names, "\n")) end
local chosen = assert(cases[arg[1]], "no such case")
local n = chosen.n * math.tointeger(arg[2])
local input = chosen.prepare(n)
collectgarbage()
local start = os.clock()
local result = chosen.work(input, n)
print(os.clock() - start, result)
