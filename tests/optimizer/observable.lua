-- What a program can observe about frames and garbage. It must pass at every level.
local function id(x) return x end
local function twice(x) return x * 2 end

do -- A store that only the collector reads still happens.
  local weak = setmetatable({}, { __mode = "v" })
  local function release()
    local object = {}
    weak[1] = object
    object = nil
    collectgarbage()
    return weak[1]
  end
  local function keep()
    local object = {}
    local kept = object
    weak[1], object = object, nil
    collectgarbage()
    return weak[1] ~= nil
  end
  local function overwrite()
    local is_gone = false
    do local _ = setmetatable({}, { __gc = function() is_gone = true end }) end
    local unused = 1
    for _ = 1, 1e7 do
      local _ = {}
      if is_gone then return true end
    end
  end
  local probe = setmetatable({}, { __index = function() collectgarbage() return weak[1] end })
  local function release_before_metamethod()
    local object = {}
    weak[1] = object
    object = nil
    return probe.anything
  end
  assert(release() == nil and keep() and overwrite() and release_before_metamethod() == nil)
end

do -- A function that can fail keeps its frame, and the names of its variables.
  local function remainder(a, b) return a % b end
  local function caller() return 1 + remainder(7, 0) end
  local _, traceback = xpcall(caller, debug.traceback)
  assert(traceback:find("in upvalue 'remainder'"), traceback)

  local nothing = nil
  local function folded() local copy = nothing; return copy + 1 end
  assert(select(2, pcall(folded)):find("%(local 'copy'%)"))
end

do -- A metamethod sees its operands in order, though one became a constant.
  local three = 3
  local function first(a) return a end
  local object = setmetatable({}, { __add = first, __mul = first, __lt = function(a) return a == 3 end })
  local function apply(x) return three + x, x * three, three < x, x < three end
  local sum, product, less, more = apply(object)
  assert(sum == 3 and product == object and less and not more)
end

do -- Calls pass and take the right number of values.
  local function none() end
  local function two(x) return x, x + 1 end
  local function second(_, b) return b end
  local function count(...) return select("#", ...) end
  local function spread(...) return two(1) end
  local a, b, c = id(1)
  local d, e, f = two(5)
  assert(a == 1 and b == nil and c == nil and d == 5 and e == 6 and f == nil)
  assert(count(none()) == 0 and count(two(1)) == 2 and count(0, id(nil)) == 2 and count(spread(9)) == 2)
  assert(second(1) == nil and second(two(1)) == 2 and second(1, 2, 3) == 2 and #{ two(1) } == 2)
end

do -- Tail calls to a clone take no stack, and say so.
  local function down(n)
    if n == 0 then return debug.getinfo(1, "t").istailcall end
    return down(n - 1)
  end
  local function start(...) return down(1000000) end
  assert(start(1, 2) == true)
end

do -- A frame that moves into optimized code gets the registers that inlining needs.
  local function wide(x)
    local a, b, c, d, e, f, g, h = x, x, x, x, x, x, x, x
    local i, j, k, l, m, n, o, p = a, b, c, d, e, f, g, h
    return i + j + k + l + m + n + o + p
  end
  for depth = 0, 40 do
    local function descend(left)
      if left > 0 then return 0 + descend(left - 1) end
      local sum = 0
      for i = 1, 20 do sum = sum + wide(i) end
      return sum
    end
    assert(coroutine.wrap(descend)(depth) == 8 * 210)
  end
end

do -- Frames that wait in a loop, each with its own types, go on correctly once it is hot.
  local function walk(value)
    for _ = 1, 30 do
      value = twice(value)
      coroutine.yield(value)
    end
  end
  local walkers = {}
  for i, start in ipairs { 1, 0.5, "1" } do
    walkers[i] = coroutine.wrap(walk)
    walkers[i](start)
  end
  for turn = 2, 30 do
    local whole, fractional, converted = walkers[1](), walkers[2](), walkers[3]()
    assert(whole == 1 << turn and fractional == 2 ^ (turn - 1) and converted == whole)
    assert(math.type(whole) == "integer" and math.type(fractional) == "float")
  end
end

do -- The head of a loop is right for a frame that arrives in any turn, not only the first.
  local function count_turns()
    local is_later, later, all = false, 0, 0
    ::head::
    if is_later then later = later + 1 end
    all = all + 1
    if all == 20 then return later end
    is_later = true
    goto head
  end
  assert(select(2, pcall(count_turns)) == 19)
end

do -- The passes end on a loop with a constant that only the collector could read.
  local function spin(t, is_done)
    repeat
      local unused = 1
      t.x = is_done
      is_done = not is_done
    until is_done
    return t.x
  end
  assert(select(2, pcall(spin, {}, true)) == false)
end

do -- A guard lets other types through to the generic body.
  ---@specialize integer, integer
  local function add(a, b) return a + b end
  local functions = { add }
  for _ = 1, 20 do assert(functions[1](math.maxinteger, 1) == math.mininteger) end
  assert(functions[1](1, 0.5) == 1.5 and functions[1]("1", 2) == 3 and not pcall(functions[1], 1))
end

print("ok")
