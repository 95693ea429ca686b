#!/usr/bin/env bats
# A seeded subset of the search's simulation, on the half of the noise that it was not tuned on.

simulate() {
    run "$BUILD_DIR/bench/search-sim" --noise "$BATS_TEST_DIRNAME/../bench/data/noise.csv" \
        --seed 1 --trials "$((${CHECK_FULL:-0} ? 500 : 40))" "$@"
    [ "$status" -eq 0 ]
}

# every TOOL CONDITION: there are rows for the tool, and each meets the awk condition.
every() {
    awk -v tool="$1" '$2 == tool { right = $3; wrong = $4; builds = $8; covered = $9; rows++; bad += !('"$2"') }
        END { exit !rows || bad }' <<<"$output"
}

@test "the search is right on recorded noise, and its intervals cover the truth" {
    simulate --tools perfbisect --steps 0,2,5,20
    every perfbisect 'right >= 95 && wrong <= 0.5 && covered >= 95'
}

@test "the search is right where effects shrink and code shifts" {
    for scenario in diluted placement; do
        simulate --tools perfbisect --steps 10 --scenario "$scenario"
        every perfbisect 'right >= 95 && wrong <= 0.5 && covered >= 95'
    done
}

@test "the search finds the step in a recorded history" {
    simulate --tools perfbisect --history "$BATS_TEST_DIRNAME/../bench/data/lua-history.csv"
    every perfbisect 'right >= 95 && wrong <= 0.5'
}

@test "the search finds a largest step among many, where most commits move the code" {
    run "$BUILD_DIR/bench/search-sim" --tools perfbisect --trials 100 --run-seconds 0.5 \
        --history "$BATS_TEST_DIRNAME/../bench/data/lua-offsets.csv"
    every perfbisect 'right >= 95 && wrong <= 0.5 && builds <= 26'
}

@test "the search takes under half of Pinpoint's runs" {
    simulate --tools perfbisect,pinpoint --steps 5
    awk '{ runs[$2] = $7 } END { exit !(runs["perfbisect"] * 2 <= runs["pinpoint"]) }' <<<"$output"
}

@test "the models of the peers find a step that dwarfs the noise" {
    simulate --steps 900
    for tool in git-bisect asv pinpoint-paired; do
        every "$tool" 'right >= 95'
    done
}
