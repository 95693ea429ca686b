-- Lists, matrices, a state machine and a CRC, in the manner of CoreMark. mix.c is its twin in C.
local n = tonumber(arg[1]) or 800

-- LuaJIT has no bitwise operators, so it is given the same step in terms of its bit library.
local crc_byte = load(([[
  local band, bxor, rshift = ...
  return function(crc, byte)
    crc = %s
    for _ = 1, 8 do
      if %s == 1 then crc = %s else crc = %s end
    end
    return crc
  end]]):format((table.unpack or unpack)(
  bit and { "bxor(crc, byte)", "band(crc, 1)", "bxor(rshift(crc, 1), 0xa001)", "rshift(crc, 1)" }
  or { "crc ~ byte", "crc & 1", "crc >> 1 ~ 0xa001", "crc >> 1" })))(
  bit and bit.band, bit and bit.bxor, bit and bit.rshift)

local SIZE, NODES = 10, 60
local INPUT = "5012,-87,3.25,+.5e-3,1e9,x12,7.7.7,-,64000,0.001,9e+,18,"

local function reverse(list)
  local reversed = nil
  while list do
    local rest = list.next
    list.next = reversed
    reversed, list = list, rest
  end
  return reversed
end

local function list_work(list, crc)
  for wanted = 0, 15 do
    local node, steps = list, 0
    while node and node.value ~= wanted do node, steps = node.next, steps + 1 end
    crc = crc_byte(crc, steps)
    list = reverse(list)
  end
  return crc
end

local function matrix_work(a, b, crc)
  for i = 1, SIZE do
    local row, total = a[i], 0
    for j = 1, SIZE do
      local sum = 0
      for k = 1, SIZE do sum = sum + row[k] * b[k][j] end
      total = total + (sum > 2000 and 10 or sum)
    end
    crc = crc_byte(crc, total % 256)
  end
  return crc
end

local START, SIGN, WHOLE, FRACTION, MARK, EXPONENT, INVALID = 1, 2, 3, 4, 5, 6, 7

local function next_state(state, byte)
  if byte >= 48 and byte <= 57 then
    if state <= WHOLE then return WHOLE end
    if state == MARK then return EXPONENT end
    return state
  elseif byte == 43 or byte == 45 then
    if state == START then return SIGN end
    if state == MARK then return MARK end
  elseif byte == 46 then
    if state <= WHOLE then return FRACTION end
  elseif byte == 101 then
    if state == WHOLE or state == FRACTION then return MARK end
  end
  return INVALID
end

local function state_work(crc)
  local state = START
  for i = 1, #INPUT do
    local byte = INPUT:byte(i)
    if byte == 44 then
      crc, state = crc_byte(crc, state), START
    else
      state = next_state(state, byte)
    end
  end
  return crc
end

local list, a, b = nil, {}, {}
for i = 1, NODES do list = { value = i * 37 % 64, next = list } end
for i = 1, SIZE do
  a[i], b[i] = {}, {}
  for j = 1, SIZE do a[i][j], b[i][j] = (i * 7 + j * 3) % 31, (i * 5 + j * 11) % 29 end
end
for _ = 1, n do
  local crc = state_work(matrix_work(a, b, list_work(list, 0)))
  assert(crc == 32029)
end
