-- The assertions of the script tests.
local check = {}

local function same(a, b)
  if type(a) == "table" and type(b) == "table" and not rawequal(a, b) then
    for key, value in next, a do
      if not same(value, rawget(b, key)) then return false end
    end
    for key in next, b do
      if rawget(a, key) == nil then return false end
    end
    return true
  end
  if math.type(a) == "float" and math.type(b) == "float" then
    return a ~= a and b ~= b or a == b and 1 / a == 1 / b
  end
  return math.type(a) == math.type(b) and rawequal(a, b)
end

local function show(values)
  local parts = {}
  for i = 1, values.n do
    local value = values[i]
    parts[i] = type(value) == "string" and ("%q"):format(value) or tostring(value)
  end
  return "(" .. table.concat(parts, ", ") .. ")"
end

-- expect(f())(1, 2.0): the same number of values, of the same subtypes. Tables compare by content.
function check.expect(...)
  local got = table.pack(...)
  return function(...)
    local wanted = table.pack(...)
    if not same(got, wanted) then error("got " .. show(got) .. ", not " .. show(wanted), 2) end
  end
end

local function mentions(message, text)
  if type(message) ~= "string" or not message:find(text, 1, true) then
    error(("wanted an error with %q, got %s"):format(text, tostring(message)), 3)
  end
end

-- Calling `action`, a function or source text, raises a message that holds `text`.
function check.fails(text, action, ...)
  if type(action) == "string" then action = assert(load(action, "=source")) end
  local succeeded, message = pcall(action, ...)
  mentions(not succeeded and message, text)
end

-- `source` does not compile, and the message holds `text`.
function check.refuses(text, source)
  mentions(select(2, load(source, "=source")), text)
end

return check
