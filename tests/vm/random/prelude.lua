-- What the random programs run on. Each prints its errors, and a digest of the values it shows.
-- Arguments: `every` prints those values too. `brief` leaves the names of variables out of
-- messages, as implementations differ in which they can name.
local words = {}
for _, word in ipairs(arg) do words[word] = true end

local type, pairs, byte, concat = type, pairs, string.byte, table.concat
local digest

local function text(value)
  if type(value) == "table" then
    return rawget(value, "boxed") and "box " .. text(value.boxed) or "table"
  end
  if type(value) == "string" then
    return words.brief and (value:gsub(" %(%a+ '[^']*'%)", "")) or value
  end
  if value ~= value then return "nan" end -- its sign is left open
  return (math.type(value) == "float" and "%a" or "%s"):format(value)
end

local function describe(...)
  local parts = table.pack(...)
  for i = 1, parts.n do parts[i] = text(parts[i]) end
  return concat(parts, " ")
end

local function show(...)
  local line = describe(...)
  if words.every then print(line) end
  for i = 1, #line do digest = digest * 31 + byte(line, i) end
end

local function report(...)
  print(digest, describe(...))
end

local function add_boxes(env)
  local Box, notify = {}, nil
  local function box(number) return setmetatable({ boxed = number }, Box) end
  local function plain(value)
    if type(value) == "table" then return value.boxed end
    return value + 0
  end
  local function operator(apply)
    return function(left, right)
      notify()
      return apply(plain(left), plain(right))
    end
  end
  Box.__add = operator(function(a, b) return box(a + b) end)
  Box.__sub = operator(function(a, b) return box(a - b) end)
  Box.__mul = operator(function(a, b) return box(a * b) end)
  Box.__div = operator(function(a, b) return box(a / b) end)
  Box.__unm = operator(function(a) return box(-a) end)
  Box.__lt = operator(function(a, b) return a < b end)
  Box.__le = operator(function(a, b) return a <= b end)
  Box.__concat = function(left, right) return (text(left) .. text(right)):sub(1, 30) end
  env.Box, env.box, env.plain = Box, box, plain
  env.on_metamethod = function(callback) notify = callback end
end

local function each(list)
  return function(_, i)
    if list[i + 1] then return i + 1, list[i + 1] end
  end, nil, 0
end

local function yielded(list)
  return coroutine.wrap(function()
    for i = 1, #list do coroutine.yield(i, list[i]) end
  end)
end

local function closer(id)
  return setmetatable({}, { __close = function(_, problem) show("closed", id, problem) end })
end

local function where()
  return debug.getinfo(2, "l").currentline
end

local function copy(from, to)
  for key, value in pairs(from) do to[key] = value end
  return to
end

local libraries = { [math] = copy(math, {}), [string] = copy(string, {}) }

local function run(seed, source)
  local Point = {}
  Point.__index = Point
  function Point.new(x, y) return setmetatable({ x = x, y = y }, Point) end
  function Point:sum() return self.x + self.y end
  local env = copy(_G, { show = show, report = report, text = text, each = each, yielded = yielded,
    closer = closer, where = where, Point = Point })
  add_boxes(env)
  digest = 0
  print("seed", seed)
  report(pcall(assert(load(source, "=seed " .. seed, "t", env))))
  for library, original in pairs(libraries) do copy(original, library) end
end
