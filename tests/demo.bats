#!/usr/bin/env bats
# The demo's history, made from today's vm/.

load helpers

setup() {
    isolate
    TOP=$BATS_TEST_DIRNAME/..
    # shellcheck source=../scripts/demo-files/history.bash
    source "$TOP/scripts/demo-files/history.bash"
    start_history "$TOP" "$BATS_TEST_TMPDIR/draft"
}

compiles() {
    cc -fsyntax-only -std=gnu11 -D_GNU_SOURCE -I. -Werror=implicit-function-declaration "$@"
}

@test "each planted edit still applies to vm/, and compiles" {
    start=$(git rev-parse HEAD)
    for kind in "${!NAMES[@]}"; do
        "plant_${kind//-/_}" 1
    done
    add_harmless 4
    mapfile -t edited < <(git diff --name-only "$start" -- '*.c')
    compiles vm/exec/handlers.c vm/main.c "${edited[@]}"
}

@test "an edit that no longer applies stops the demo, and is named" {
    sed -i 's/value_copy(RA, RB)/value_move(RA, RB)/' vm/exec/*.h
    run -2 check_plants
    [[ $output == *'plant_store_forwarding no longer applies: vm/exec/'*'value_copy(RA, RB)'* ]]
}

@test "the demo names each planted commit with its cause, and leaves the user's state alone" {
    [ -n "${CHECK_FULL:-}" ] || skip "takes minutes; runs with scripts/check --full"
    run -0 "$TOP/scripts/demo" --once
    [[ $output =~ ([0-9])\ of\ ([0-9])\ planted ]]
    ((BASH_REMATCH[1] >= 3))
    [ ! -e "$PERFBISECT_HOME" ]
}
