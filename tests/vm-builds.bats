#!/usr/bin/env bats
# pbvm under each compiler, dispatch mode, sanitizer and build setting, and the shape of its handlers.

load vm

SANITIZE="-fsanitize=address,undefined -fno-sanitize-recover=all"

# passes_as DISPATCH: the build has that mode, and passes the scripts and random programs.
passes_as() {
    "$OUT/pbvm" --version | grep "DISPATCH=$1 "
    generate_programs "$([[ ${CHECK_FULL:-} ]] && echo 300 || echo 20)"
    run_scripts "$OUT/pbvm" --warm-up 3
    run_programs "$OUT/pbvm" --warm-up 3
    [[ ${CHECK_FULL:-} ]] || return 0
    run_scripts "$OUT/pbvm" -O0
    run_programs "$OUT/pbvm" -O0
    "$OUT/pbvm" "$VM_TESTS/limits.lua"
    generate_programs 5
    run_scripts "$OUT/pbvm" --gc-stress --warm-up 3
    run_programs "$OUT/pbvm" --gc-stress --warm-up 3
}

# One C frame for each instruction would need a hundred times this stack.
loops_on_a_small_stack() {
    prlimit --stack=$((128 << 10)) "$OUT/pbvm" -O0 -e '
        local function depth(n) return n == 0 and 0 or 1 + depth(n - 1) end
        local object = setmetatable({}, { __index = function(_, key) return key end })
        local step, sum = coroutine.wrap(function() while true do coroutine.yield(1) end end), 0
        for i = 1, 100000 do sum = sum + object[i] + step() + select(2, pcall(depth, 1)) end
        assert(sum == 5000250000 and depth(50000) == 50000)'
}

# faults OBJECT...: names each handler that can return or never jumps, and each hot one with a stack
# frame. The hot ones are those of opcodes, but for the few that may call the math library.
faults() {
    objdump -d --no-show-raw-insn "$@" | awk '
        />:$/ { name = substr($2, 2, length($2) - 3); sub(/\.cold$/, "", name); seen[name]; next }
        $2 ~ /^ret/ { returns[name] }
        $2 ~ /^(jmp|ud2)/ || $3 ~ /^jmp/ { jumps[name] } # a stub that never runs is a trap
        $2 ~ /^(push|call)/ || /%rsp/ { framed[name] }
        END {
            for (name in seen) {
                if (name ~ /^(handle_return_to_c|shortcut_attach)$/) continue
                if (name in returns || !(name in jumps)) print name, "does not end in a jump"
                if (name in framed && name ~ /^op_/ && name !~ /POW|(MOD|IDIV)(_K)?_(F|MIX)/)
                    print name, "has a stack frame"
            }
            if (!("op_MOVE" in seen && "op_CALL" in seen)) print "no handlers found"
        }'
}

needs_x86() {
    [ "$(uname -m)" = x86_64 ] || skip "reads x86-64 code"
}

@test "clang: every handler ends in a jump, and the hot ones have no stack frame" {
    needs_x86
    build_vm CC=clang-19 CFLAGS=-O2 %/exec/{handlers,shortcuts}.o
    run -0 faults "$OUT"/exec/*.o
    [ "$output" = "" ]
}

@test "gcc: every handler ends in a jump, and the hottest have no stack frame" {
    needs_x86
    build_vm CC=gcc CFLAGS=-O2 %/exec/{handlers,shortcuts}.o
    run -0 faults "$OUT"/exec/*.o
    # Without preserve_none, the larger handlers run out of registers that need no saving.
    run -1 grep -E 'jump|found|^op_(MOVE|LOAD|(ADD|SUB|MUL|LT|LE|EQ)(_K)?(_II|_FF?)?|FOR_LOOP(_II)?|CALL|RETURN_ONE|[GS]ET_(FIELD|GLOBAL|INDEX)) ' <<< "$output"
}

@test "gcc -O0 with sanitizers takes the trampoline, and loops on a small stack" {
    build_vm CC=gcc CFLAGS="-O0 $SANITIZE"
    passes_as trampoline
    loops_on_a_small_stack
    "$OUT/pbvm" --gc-stress "$VM_TESTS/scripts/collector.lua"
    # The check on handlers can fail: these ones return.
    faults "$OUT/exec/handlers.o" | grep -x 'op_MOVE does not end in a jump'
}

@test "clang -O0 has tail calls, and loops on a small stack" {
    needs_full_check
    build_vm CC=clang-19 CFLAGS=-O0
    passes_as tail
    loops_on_a_small_stack
}

@test "gcc -O2, tail calls" {
    needs_full_check
    build_vm CC=gcc CFLAGS="-O2 -Werror"
    passes_as tail
    loops_on_a_small_stack
}

@test "gcc -O2, tail calls, sanitizers" {
    needs_full_check
    build_vm CC=gcc CFLAGS="-O2 $SANITIZE"
    passes_as tail
    loops_on_a_small_stack
}

@test "clang, tail calls, sanitizers" {
    needs_full_check
    build_vm CC=clang-19 CFLAGS="-O1 $SANITIZE"
    passes_as tail
}

@test "clang, trampoline, sanitizers, 16-bit tags" {
    needs_full_check
    build_vm CC=clang-19 CFLAGS="-O1 $SANITIZE" DISPATCH=trampoline TAG_BITS=16
    passes_as trampoline
}

@test "clang without preserve_none, whole copies, 8-bit tags, and a loop that stores its tag" {
    needs_full_check
    build_vm CC=clang-14 CFLAGS="-O2 -Werror" COPY=whole TAG_BITS=8 LOOP_TAG=store
    "$OUT/pbvm" --version | grep 'COPY=whole TAG_BITS=8 LOOP_TAG=store'
    passes_as tail
}

@test "gcc -O2, trampoline, whole copies, 64-bit tags" {
    needs_full_check
    build_vm CC=gcc CFLAGS="-O2 -Werror" DISPATCH=trampoline COPY=whole TAG_BITS=64
    "$OUT/pbvm" --version | grep 'COPY=whole TAG_BITS=64 LOOP_TAG=keep'
    passes_as trampoline
}

@test "a setting that does not exist stops the build" {
    run ! build_vm DISPATCH=threaded
    [[ $output == *"DISPATCH is trampoline or tail, not threaded"* ]]
    run ! build_vm TAG_BITS=12
    [[ $output == *"TAG_BITS is 8, 16, 32 or 64"* ]]
}

@test "fuzzing the front end and the pattern matcher finds nothing" {
    needs_full_check
    build_vm CC=clang-19 CFLAGS="-O1 -g -fsanitize=fuzzer-no-link $SANITIZE"
    cd "$BATS_TEST_TMPDIR"
    # shellcheck disable=SC2086
    clang-19 -O1 -g -fsanitize=fuzzer $SANITIZE -D_GNU_SOURCE -I"$VM_SOURCE/.." \
        "$BATS_TEST_DIRNAME/fuzz/vm.c" "$OUT"/*/*.o -lm -o fuzz
    mkdir corpus
    lua5.4 "$BATS_TEST_DIRNAME/fuzz/vm-seeds.lua" corpus "$VM_TESTS"/scripts/*.lua
    ./fuzz corpus -max_len=1500 -timeout=60 -max_total_time="${FUZZ_SECONDS:-600}" -print_final_stats=1
}
