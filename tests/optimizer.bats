#!/usr/bin/env bats
# pbvm's optimizer: that it changes nothing a program can see, what it does, and what it refuses.
bats_require_minimum_version 1.5.0

setup() {
    FILES=$BATS_TEST_DIRNAME/optimizer
    cd "$BATS_TEST_TMPDIR" || return
}

# remarks [OPTION...] < PROGRAM: runs it as p.lua, with the remarks in $output.
remarks() {
    cat > p.lua
    run -0 pbvm --remarks "$@" p.lua
}

has() {
    [[ $output == *"$1"* ]]
}

lacks() {
    [[ $output != *"$1"* ]]
}

# repeat COUNT TEXT: TEXT, that many times, with each @ replaced by 1, 2 and so on.
repeat() {
    seq "$1" | awk -v text="$2" '{ line = text; gsub(/@/, $1, line); print line }'
}

# function_of_size NAME SIZE: a function of exactly SIZE instructions, none of which can fail.
function_of_size() {
    echo "local function $1(x)"
    repeat $(($2 - 2)) 'x = x + 1'
    echo 'return x end'
}

# opcodes PASS FUNCTION: of p.lua after that pass, on one line. A clone's follow the generic ones.
opcodes() {
    pbvm --print-after "$1" --print-only "$2" p.lua |
        awk '$1 == "function" { printf "%s: ", $2 } $2 ~ /^\[/ { printf "%s ", $3 }'
}

@test "random programs give the same results and tracebacks at every level" {
    local seeds=1000 options
    [[ -z ${CHECK_FULL-} ]] || seeds=30000
    pbvm -O0 "$FILES/random.lua" 1 $seeds > expected
    grep -q 'stack traceback' expected
    for options in '--warm-up 0' '--warm-up 2' '--warm-up 9' '-Os --warm-up 1'; do
        # shellcheck disable=SC2086
        pbvm $options "$FILES/random.lua" 1 $seeds | diff expected -
    done
    run -0 pbvm --remarks --warm-up 0 "$FILES/random.lua" 1 50
    has "' inlined for"
    has "' specialized for"
    has "' guarded for"
}

@test "optimized code survives a collection at every allocation" {
    pbvm -O0 "$FILES/random.lua" 1 15 > expected
    pbvm --gc-stress --warm-up 2 "$FILES/random.lua" 1 15 | diff expected -
}

@test "frames and garbage look the same at every level" {
    for options in -O0 -O2 '--warm-up 0' '--warm-up 5' '-Os --warm-up 0' '--remarks --warm-up 5'; do
        # shellcheck disable=SC2086
        run -0 pbvm $options "$FILES/observable.lua"
        [[ ${lines[-1]} == ok ]]
    done
}

@test "identity, pass by pass: its clone appears, is inlined and goes, and a constant is left" {
    cat > p.lua <<'END'
local function identity(x) return x end
local function answer()
  local result = identity(42)
  return result
end
assert(answer() == 42)
END
    run -0 pbvm --print-after resolve --print-only answer p.lua
    has 'results=1 identity'
    lacks 'identity<'
    run -0 pbvm --print-after collect --print-only answer p.lua
    has 'results=1 identity<integer>'
    lacks CALL_CLONE
    [[ $(opcodes clone answer) == 'answer: GET_UPVALUE LOAD CALL_CLONE RETURN_ONE ' ]]
    [[ $(opcodes clone identity) == 'identity: RETURN_ONE identity<integer>: RETURN_ONE '* ]]
    [[ $(opcodes inline answer) == 'answer: LOAD LOAD MOVE RETURN_ONE ' ]]
    [[ $(opcodes fold answer) == 'answer: LOAD LOAD LOAD RETURN_K ' ]]
    [[ $(opcodes prune answer) == 'answer: RETURN_K ' ]]
    [[ $(opcodes prune identity) == *'identity<integer>'* ]]
    [[ $(opcodes sweep identity) == 'identity: RETURN_ONE ' ]]
    run -0 pbvm --print-after fuse --print-only answer p.lua
    has 'RETURN_K     42'
    run -0 pbvm --print-after all --print-only answer p.lua
    [[ $(sed -n 's/^-- after //p' <<< "$output" | xargs) == 'resolve infer collect clone inline fold prune sweep fuse' ]]
}

@test "a hot loop moves into optimized code while it runs, and a cold one stays" {
    echo 'local function twice(x) return x * 2 end
          local sum = 0
          for i = 1, tonumber(arg[1]) do sum = sum + twice(i) end
          print(sum)' > p.lua
    run -0 pbvm --profile-ops p.lua 100000
    has 10000100000
    (($(awk '$2 == "MUL_K_II" { print $1 }' <<< "$output") > 95000))
    run -0 pbvm --profile-ops p.lua 100
    has '100 MUL_K'
    lacks _II
    run -0 pbvm -O0 --profile-ops p.lua 100000
    has '100000 MUL_K'
    lacks _II
}

@test "the move loop and its control run their moves" {
    for program in move move_control; do
        run -0 pbvm -O0 --profile-ops "$BATS_TEST_DIRNAME/../vm/bench/$program.lua" 50000
        has '50000 MOVE+FOR_LOOP'
    done
}

@test "the listing marks fused pairs" {
    echo 'local function f(t) return t.a.b end' > p.lua
    run -0 pbvm --print-after fuse --print-only f p.lua
    has '"a" +'
}

@test "a guard is chosen from the calls seen, where it pays" {
    remarks <<'END'
function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
function sum(n, step) local total = step; for _ = 1, n do total = total + step end return total end
fib(20)
for _ = 1, 1000 do sum(3, 1) sum(3, 0.5) end
assert(sum(2, "4") == 12)
END
    has "p.lua:2: 'sum' guarded for (integer, integer)"
    has "p.lua:2: 'sum' guarded for (integer, float)"
    lacks "'fib' guarded"
    run -0 pbvm --profile-ops p.lua
    has ' GUARD'
    has ' ADD_II'
    has ' ADD_FF'
}

@test "---@specialize asks for a guard, whether or not it pays" {
    remarks --warm-up 0 --profile-ops <<'END'
---@specialize float, any
---@specialize integer, integer
function add(a, b) return a + b end
assert(add(1, 2) == 3 and add("1", 2) == 3)
END
    has "p.lua:3: 'add' guarded for (float, any)"
    has "p.lua:3: 'add' guarded for (integer, integer)"
    has $'\n1 ADD_II\n'
    has $'\n1 ADD\n'
}

@test "no-body: builtins and other chunks' functions" {
    echo 'function elsewhere(x) return x end' > other.lua
    remarks -e 'dofile("other.lua")' <<'END'
local floor = math.floor
local function here(x) return x end
local function f() return floor(1.5) + here(1) + elsewhere(1) + math.abs(1) end
END
    has "'floor' not specialized: no-body"
    has "'abs' not specialized: no-body: it is a builtin"
    has "'elsewhere' not specialized: no-body: it is defined in another chunk"
    has "'here' inlined for (integer)"
}

@test "opted-out: ---@nospecialize, for calls and for guards" {
    remarks --warm-up 0 <<'END'
---@nospecialize
local function marked(x) for _ = 1, 3 do x = x + 1 end return x end
local function plain(x) for _ = 1, 3 do x = x + 1 end return x end
marked(1) plain(1) pcall(marked, 1) pcall(plain, 1)
END
    has "'marked' not specialized for (integer): opted-out"
    lacks "'marked' guarded"
    has "'plain' inlined for (integer)"
    has "'plain' guarded"
}

@test "dynamic: a name that can be reassigned" {
    remarks <<'END'
local function fixed(x) return x end
local function changed(x) return x end
function global(x) return x end
local function f() return fixed(1) + changed(1) + global(1) end
changed = fixed
END
    has "'fixed' inlined"
    has "'changed' not specialized: dynamic"
    has "'global' not specialized: dynamic"
}

@test "unknown-type: only until the callee that gives the value is resolved" {
    remarks <<'END'
local function half(x) return x / 2 end
local function known(x) return x + 1 end
local function unknown(x) return x + 1 end
local function indexes(t) return t.x end
local value = 1.5
for _ = 1, 3 do value = known(half(value)) end
unknown(tonumber("1") + 1)
indexes(_G)
END
    has "'half' inlined for (float)"
    has "'known' inlined for (float)"
    has "'unknown' not specialized for (any): unknown-type"
    has "'indexes' specialized for (any)"
}

@test "size: -Os makes no clones, but still infers" {
    remarks -Os --warm-up 0 --profile-ops <<< 'local function f(x) return x end for i = 1, 3 do f(i + 1) end'
    has "'f' not specialized for (integer): size"
    has '3 ADD_K_II'
    lacks CLONE
    run -0 pbvm -O2 --remarks p.lua
    has "'f' inlined"
}

@test "loop: recursion may keep its types, but not change them" {
    remarks <<'END'
local function same(n) if n > 0 then return 1 + same(n - 1) end return 0 end
local function drifts(n) if n > 0 then return 1 + drifts(n - 0.5) end return 0 end
assert(same(3) == 3 and drifts(3) == 6)
END
    has "in same<integer>: 'same' specialized for (integer)"
    has "in drifts<integer>: 'drifts' not specialized for (float): loop"
}

@test "too-complex: 8 parameters, and no varargs" {
    remarks <<'END'
local function eight(a, b, c, d, e, f, g, h) return a end
local function nine(a, b, c, d, e, f, g, h, i) return a end
local function any(a, ...) return a end
eight(1) nine(1) any(1)
END
    has "'eight' inlined"
    has 'too-complex: it has too many parameters'
    has "'any' not specialized for (integer): too-complex: it takes any number"
}

@test "too-complex: 4 clones of a function" {
    remarks <<< 'local function id(x) return x end id(1) id(1.5) id("s") id({}) id(2) id(true)'
    [[ $(grep -c "'id' inlined" <<< "$output") == 5 ]]
    has "'id' not specialized for (true): too-complex: it has too many clones"
}

@test "too-complex: 500 instructions to clone; 40 to inline" {
    # The return that ends every function is dropped before inlining.
    remarks < <(for size in 41 42 500 501; do function_of_size "f$size" $size && echo "f$size(1)"; done)
    has "'f41' inlined"
    has "'f42' specialized"
    has "'f500' specialized"
    has "'f501' not specialized for (integer): too-complex: it is too long"
}

@test "too-complex: 2,000 instructions of clones for one function" {
    remarks < <(for i in 1 2 3 4; do function_of_size "f$i" 500; done && function_of_size f5 3 && repeat 5 'f@(1)')
    has "'f4' specialized"
    has "'f5' not specialized for (integer): too-complex: the code has grown too much"
}

@test "too-complex: clones 8 deep" {
    remarks < <(for i in 9 8 7 6 5 4 3 2 1; do echo "local function f$i(x) return x and f$((i + 1))(x) end"; done &&
        echo 'function f10() end f1(1)')
    has "in f7<integer>: 'f8' specialized"
    has "in f8<integer>: 'f9' not specialized for (integer): too-complex: clones are nested too deeply"
}

@test "too-complex: a caller of 5,000 instructions" {
    caller_of_size() {
        echo 'local function id(x) return x end local n = 0 id(1)'
        repeat $(($1 - 6)) 'n = n + 1'
    }
    remarks --warm-up 0 < <(caller_of_size 5000)
    has "'id' inlined"
    remarks --warm-up 0 < <(caller_of_size 5001)
    has "'id' not specialized: too-complex: the caller is too long"
}

@test "remarks are the same from another folder, and only their line numbers move" {
    mkdir one two
    cp "$BATS_TEST_DIRNAME/../vm/bench/mix.lua" one
    { echo && cat one/mix.lua; } > two/mix.lua
    pbvm --remarks "$PWD/one/mix.lua" 50 > before
    pbvm --remarks "$PWD/two/mix.lua" 50 > after
    run -1 cmp -s before after
    diff <(sed 's/:[0-9]*:/:/' before) <(sed 's/:[0-9]*:/:/' after)
}

@test "JSON remarks are an object a line, whatever the names" {
    printf '%s\n' 'local function id(x) return x end id(1)' 'local function f(t) t["é\"\\\n\255\27"]() end' > p.lua
    pbvm --remarks=json p.lua > remarks.json
    jq -es '. == [
        {file: "p.lua", line: 2, caller: "f", callee: "é\"\\???", outcome: "refused", reason: "dynamic",
         detail: "the name can hold another function at each call"},
        {file: "p.lua", line: 1, caller: "main", callee: "id", outcome: "inlined", types: ["integer"]}]' remarks.json
}

@test "bad options are refused by name" {
    run -2 pbvm --print-after unroll -e ''
    has 'no pass is called unroll'
    run -2 pbvm --remarks=xml -e ''
    has 'not xml'
    run -2 pbvm --warm-up -1 -e ''
    has 'not -1'
    run -2 pbvm --print-only f -e ''
    has 'needs --print-after'
}

@test "bench/vm compares interpreters, and leaves out what a peer cannot run" {
    mkdir 'my programs'
    echo 'local n = 0 for i = 1, SLOW and 2e7 // 1 or 1 do n = n + i end' > 'my programs/a loop.lua'
    echo 'assert(not SLOW)' > 'my programs/picky.lua'
    run -0 "$BATS_TEST_DIRNAME/../bench/vm" --rounds 1 --folder 'my programs' pbvm 'pbvm -e SLOW=1'
    [[ ${lines[3]} == picky*fails* ]]
    awk '/^geometric mean/ { found = $3 > 2 } END { exit !found }' <<< "$output"
    run -1 "$BATS_TEST_DIRNAME/../bench/vm" --rounds 1 --folder 'my programs' 'pbvm -e SLOW=1' pbvm
    has 'picky.lua fails under pbvm'
}
