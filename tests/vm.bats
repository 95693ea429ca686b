#!/usr/bin/env bats
# pbvm as built: the language, its limits, and the command.

load vm

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "the scripts pass on lua5.4, so what they expect is Lua" {
    run_scripts lua5.4
}

@test "a script fails if a value, a subtype, a count or a message differs" {
    local wrong
    for wrong in 'expect(1)(2)' 'expect(1)(1.0)' 'expect(nil)()' 'expect {{1}} {{2}}' \
        'fails("x", print)' 'fails("x", error, "y")' 'refuses("x", "return")'; do
        run -1 pbvm -e "require 'check'.$wrong"
        [[ $output == *"(command line):1: "@(got|wanted)* ]]
    done
}

@test "the scripts pass at every level of optimization" {
    for level in "${LEVELS[@]}"; do
        # shellcheck disable=SC2086
        run_scripts pbvm $level
    done
}

@test "random programs do the same as on lua5.4, with the same messages at every level" {
    generate_programs "$([[ ${CHECK_FULL:-} ]] && echo 5000 || echo 200)"
    run_programs pbvm -O0
    pbvm -O0 "$PROGRAMS" > unoptimized
    for level in "${LEVELS[@]:1}"; do
        # shellcheck disable=SC2086
        pbvm $level "$PROGRAMS" > optimized
        diff unoptimized optimized
    done
}

@test "scripts and random programs pass with a collection at every allocation" {
    run_scripts pbvm --gc-stress --warm-up 3
    generate_programs 10
    run_programs pbvm --gc-stress --warm-up 3
}

@test "endless recursion and deeply nested source are Lua errors" {
    pbvm -O0 "$VM_TESTS/limits.lua"
    pbvm -O2 "$VM_TESTS/limits.lua"
}

@test "exhausted memory is a Lua error, after which the memory can be used again" {
    if ldd "$(command -v pbvm)" | grep -q libasan || grep -q __asan_init "$(command -v pbvm)"; then
        skip "AddressSanitizer cannot start under a limit on addresses"
    fi
    prlimit --as=$((64 << 20)) pbvm "$VM_TESTS/memory.lua"
    run -1 prlimit --as=$((64 << 20)) pbvm -e 'local all while true do all = { all } end'
    [ "$output" = "pbvm: not enough memory" ]
}

@test "files that a program forgets to close are collected before descriptors run out" {
    prlimit --nofile=256 pbvm -e 'for _ = 1, 5000 do assert(io.open "/dev/null") end'
}

@test "a program gets its arguments, after any -e code" {
    echo 'print(before, arg[0], #arg, ...)' > script.lua
    run -0 pbvm -e 'before = 1' -e 'before = before + 1' script.lua -O0 'two words'
    [ "$output" = $'2\tscript.lua\t2\t-O0\ttwo words' ]
    run -0 pbvm - x < script.lua
    [ "$output" = $'nil\t-\t1\tx' ]
}

@test "a byte order mark, a shebang line and CRLF change neither results nor line numbers" {
    printf '\xef\xbb\xbf#!/usr/bin/env pbvm\r\nio.write(#[[a\r\nb]])\r\nerror("here")\r\n' > script.lua
    run -1 --separate-stderr pbvm script.lua
    [ "$output" = 3 ]
    # shellcheck disable=SC2154
    [ "${stderr_lines[0]}" = "pbvm: script.lua:4: here" ]
    run -1 --separate-stderr pbvm - < script.lua
    [ "${stderr_lines[0]}" = "pbvm: stdin:4: here" ]
}

@test "an error exits 1 with a traceback, and a mistake on the command line exits 2" {
    run -1 pbvm -e 'local function f() return nil + 1 end f()'
    [[ $output == "pbvm: (command line):1: attempt to perform arithmetic"*"stack traceback:"*"in local 'f'"* ]]
    run -1 pbvm -e 'error(setmetatable({}, { __tostring = function() return "custom" end }))'
    [ "$output" = "pbvm: custom" ]
    run -1 pbvm -e 'x = = 1'
    [ "$output" = "pbvm: (command line):1: unexpected symbol near '='" ]
    run -1 pbvm absent.lua
    [ "$output" = "pbvm: cannot open absent.lua: No such file or directory" ]
    printf '\033Lua' > compiled.luac
    run -1 pbvm compiled.luac
    [[ $output == *"binary chunks are not supported"* ]]
    run -2 pbvm
    run -2 pbvm --no-such-option
    run -7 pbvm -e 'os.exit(7)'
}

@test "output that cannot be written is an error" {
    run -1 bash -c "pbvm -e 'io.write(1)' > /dev/full"
    [[ $output == *"cannot write the output"* ]]
    run -1 bash -c "pbvm -e 'print(1)' > /dev/full"
    [[ $output == *"cannot write the output"* ]]
}

@test "print reaches a pipe at once, and warnings reach standard error once they are on" {
    run -0 pbvm -e 'print "first" warn "unseen" warn "@on" warn("se", "cond") print "third"'
    [ "$output" = $'first\nLua warning: second\nthird' ]
}

@test "finalizers run when the program ends, and variables close if os.exit is told to" {
    local held='kept = setmetatable({}, { __gc = function() print "finalized" end })
        local _ <close> = setmetatable({}, { __close = function() print "closed" end })'
    run -0 pbvm -e "$held"
    [ "$output" = $'closed\nfinalized' ]
    run -3 pbvm -e "$held coroutine.wrap(os.exit)(3, true)"
    [ "$output" = $'closed\nfinalized' ]
    run -1 pbvm -e "$held os.exit(false)"
    [ "$output" = "" ]
}

@test "--list prints the bytecode with source lines, and runs nothing" {
    run -0 pbvm --list -e $'print "ran"\nreturn function(a, b)\nreturn a * b\nend'
    grep -qE '\[1\]\s+GET_GLOBAL .*"print"' <<< "$output"
    grep -qE '\[3\]\s+MUL +r2 r0 r1' <<< "$output"
    [[ $'\n'$output$'\n' != *$'\nran\n'* ]]
}

@test "--profile-ops counts opcodes and pairs" {
    run -0 pbvm -O0 --profile-ops -e 'local sum = 0 for i = 1, 123 do sum = sum + i end'
    grep -qx '123 ADD' <<< "$output"
    grep -qx '123 ADD+FOR_LOOP' <<< "$output"
    grep -qx '1 FOR_PREPARE' <<< "$output"
}
