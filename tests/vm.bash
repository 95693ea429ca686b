# What the tests of pbvm share. Each runner takes a command: an interpreter and its options.
# shellcheck shell=bash
bats_require_minimum_version 1.5.0

VM_SOURCE=$BATS_TEST_DIRNAME/../vm
VM_TESTS=$BATS_TEST_DIRNAME/vm
export LUA_PATH="$VM_TESTS/?.lua"
unset LUA_PATH_5_4 LUA_INIT LUA_INIT_5_4

# A warm-up of 0 optimizes every function before it runs, and one of 3 does so in mid-loop.
# shellcheck disable=SC2034
LEVELS=("-O0" "-O2" "-O2 --warm-up 0" "-O2 --warm-up 3" "-Os --warm-up 0")

run_scripts() {
    local script
    for script in "$VM_TESTS"/scripts/*.lua; do
        "$@" "$script" || { echo "failed: $* $script" && return 1; }
    done
}

# generate_programs COUNT: writes random programs, and what lua5.4 makes of them.
generate_programs() {
    PROGRAMS=$BATS_TEST_TMPDIR/programs.lua
    lua5.4 "$VM_TESTS/random/generate.lua" 1 "$1" > "$PROGRAMS"
    lua5.4 "$PROGRAMS" brief > "$PROGRAMS.expected"
    [ "$(grep -c '^seed' "$PROGRAMS.expected")" = "$1" ]
}

run_programs() {
    "$@" "$PROGRAMS" brief > "$PROGRAMS.out" && diff "$PROGRAMS.expected" "$PROGRAMS.out"
}

# build_vm SETTING... [%/OBJECT...]: builds into $OUT, a folder of the test's own, which % stands for.
build_vm() {
    OUT=$BATS_TEST_TMPDIR/build
    env -u MAKEFLAGS -u MFLAGS -u CPPFLAGS -u LDFLAGS make -s -C "$VM_SOURCE" OUT="$OUT" "${@/#\%/$OUT}"
}

needs_full_check() {
    [[ ${CHECK_FULL:-} ]] || skip "slow; run scripts/check --full"
}
