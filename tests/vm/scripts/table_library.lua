-- The table library.
local check = require "check"
local expect, fails = check.expect, check.fails

do
  local t = {}
  table.insert(t, "b")
  table.insert(t, 1, "a")
  table.insert(t, 3, "d")
  table.insert(t, 3, "c")
  expect(t)({ "a", "b", "c", "d" })
  expect(table.remove(t), table.remove(t, 1), table.remove(t, 3), t)("d", "a", nil, { "b", "c" })
  expect(table.remove {}, table.remove({}, 0))(nil, nil)
  fails("position out of bounds", table.insert, t, 4, "x")
  fails("position out of bounds", table.insert, t, 0, "x")
  fails("position out of bounds", table.remove, t, 4)
  fails("wrong number of arguments", table.insert, t)
  fails("table expected, got nil", table.insert, nil, 1)
  for i = 1, 70 do table.insert(t, 1, i) end
  for i = 70, 1, -1 do assert(table.remove(t, 1) == i) end
  expect(t)({ "b", "c" })
end

expect(table.concat {}, table.concat({ 1, "a", 2.5 }, ", "), table.concat({ 1, 2, 3 }, "-", 2))("", "1, a, 2.5", "2-3")
expect(table.concat({ [math.maxinteger] = "x" }, "-", math.maxinteger, math.maxinteger))("x")
fails("invalid value (table) at index 2", table.concat, { 1, {} })
expect(table.pack(), table.pack(nil, 2, nil))({ n = 0 }, { nil, 2, n = 3 })
expect(table.unpack({ 1, 2, 3 }, 2))(2, 3)
expect(table.unpack({ [0] = 0, 1 }, -1, 2))(nil, 0, 1, nil)
fails("too many results", table.unpack, {}, 1, 1e7)
fails("too many results", table.unpack, {}, math.mininteger, math.maxinteger)

expect(table.move({ 1, 2, 3, 4 }, 1, 3, 2), table.move({ 1, 2, 3, 4 }, 2, 4, 1))({ 1, 1, 2, 3 }, { 2, 3, 4, 4 })
expect(table.move({ 1, 2 }, 1, 2, 3), table.move({ 1, 2 }, 0, 3, 1, { 9, 9, 9, 9 }))({ 1, 2, 1, 2 }, { nil, 1, 2 })
expect(table.move({ 1, 2 }, 1, 2, 100, {}), table.move({ 1 }, 2, 1, 5))({ [100] = 1, [101] = 2 }, { 1 })
fails("wrap around", table.move, {}, 1, 2, math.maxinteger)

local function sorted(list, order)
  table.sort(list, order)
  return list
end
expect(sorted {}, sorted { 2, 1 }, sorted { 2.5, 1, -3, 2 })({}, { 1, 2 }, { -3, 1, 2, 2.5 })
expect(sorted { "b", "", "ab", "a\0", "B", "a" })({ "", "B", "a", "a\0", "ab", "b" })
math.randomseed(2)
for _, size in ipairs { 3, 4, 5, 9, 17, 33, 200 } do
  for _, item in ipairs { function(i) return i end, function(i) return -i end, function() return 7 end,
    function(i) return i % 3 + 0.5 end, function() return math.random(1000) end } do
    local list, balance = {}, {}
    for i = 1, size do list[i] = item(i); balance[list[i]] = (balance[list[i]] or 0) + 1 end
    local falling = sorted(table.move(list, 1, size, 1, {}), function(a, b) return a > b end)
    for i, value in ipairs(sorted(list)) do
      assert(value == falling[size + 1 - i] and value <= (list[i + 1] or value))
      balance[value] = balance[value] > 1 and balance[value] - 1 or nil
    end
    expect(balance)({})
  end
end
fails("attempt to compare", table.sort, { 1, "a", 2 })
fails("invalid order function", table.sort, { 1, 2, 3, 4, 5 }, function() return true end)
fails("from the order", table.sort, { 1, 2 }, function() error "from the order" end)

do -- An order function may empty the list or grow it.
  local list = {}
  for i = 1, 40 do list[i] = { i * 7 % 40 } end
  pcall(table.sort, list, function(a, b)
    for i = 1, 40 do list[i] = nil end
    list[1000], list[2000] = {}, {}
    collectgarbage()
    return a[1] < b[1]
  end)
  assert(list[1000])
end

do -- Every function goes through metamethods.
  local store = { 3, 1, 2 }
  local proxy = setmetatable({}, { __index = store, __newindex = store, __len = function() return #store end })
  table.insert(proxy, 1, 4)
  table.sort(proxy)
  expect(table.remove(proxy, 2), table.concat(proxy, ","), table.unpack(proxy))(2, "1,3,4", 1, 3, 4)
  expect(table.move(proxy, 1, 2, 3), store)({}, { 1, 3, 1, 3 })
  fails("object length is not an integer", table.insert, setmetatable({}, { __len = function() return "x" end }), 1)
end
