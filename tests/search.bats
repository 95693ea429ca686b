#!/usr/bin/env bats
# The search on awkward histories, through the command line.
# shellcheck disable=SC2154

load helpers

setup() {
    isolate
    new_repo
    neighbours=()
}

teardown() {
    ((${#neighbours[@]} == 0)) || kill "${neighbours[@]}"
}

# script_history LINE...: commits c1, c2, ... of a script, each with one of the lines.
script_history() {
    local line number=0
    for line in "$@"; do
        number=$((number + 1))
        printf '# %s\n%s\n' "$number" "$line" > bench.sh
        commit "c$number"
    done
}

# cost_history COST...: the same, for scripts that print these costs.
cost_history() {
    script_history "${@/#/echo cost: }"
}

bisect_script() {
    run --separate-stderr perfbisect run c1..HEAD --no-explain --json "$@" -- sh bench.sh
    [ "$status" = 0 ]
}

# placed_program COST SHIFT NAME: lies SHIFT times 16 bytes further on, and its cost depends on that.
placed_program() {
    program "$1" "$3"
    cat > main.c << EOF
#include <stdio.h>
__asm__(".pushsection .text.unlikely, \"ax\"\n.balign 16\n.skip 16 + 16 * $2\n.popsection");
const char *name = "$3";
int main(void) { printf("cost: %lu\n", $1 * (10 + (unsigned long)main / 16 % 4)); }
EOF
    commit "$3"
}

@test "reports several steps largest first, and what they leave unexplained" {
    cost_history 1000 1000 1200 1200 1205 1205 2410 2410
    bisect_script "${COST[@]}"
    [ "$(field '[.changes[].commits[]] | join(" ")')" = "$(id_of c7) $(id_of c3)" ]
    [ "$(field '.unexplained * 1200 | round')" = 1205 ]
}

@test "the candidates left only fall while one culprit is sought" {
    cost_history 100 100 100 100 100 100 100 100 100 100 100 150 150 150 150 150
    bisect_script "${COST[@]}"
    counts=$(grep -oP '\d+(?= candidates? left)' <<< "$stderr")
    sort -cnr <<< "$counts"
    [ "$(head -1 <<< "$counts") $(tail -1 <<< "$counts")" = "15 1" ]
}

@test "a slow drift blames no commit" {
    cost_history {1000..1200..5}
    bisect_script "${COST[@]}"
    [ "$(field '[.verdict, (.changes | length), .drift[].ratio] | @tsv')" = $'found\t0\t1.2' ]
}

@test "a benchmark that fails now and then does not mislead the search" {
    echo 0 > ../runs
    # shellcheck disable=SC2016
    flaky='n=$(($(cat '$PWD'/../runs) + 1)); echo $n >'$PWD'/../runs; [ $((n % 5)) != 0 ] || { echo cost: 1; exit 1; };'
    script_history "$flaky echo cost: "{100,100,100,100,150,150}
    bisect_script "${COST[@]}"
    blames c5
    [ "$(field '.changes[0].ratio')" = 1.5 ]
    [ "$(sql "SELECT count(*) > 2 FROM sample WHERE status = 'failed'")" = 1 ]
}

@test "runs that take a thousand times as long are cut short" {
    script_history : : "sleep 1000"
    bisect_script
    blames c3
    [ "$(field '.changes[0].censored')" = true ]
}

@test "moved code is nobody's fault, and the search goes on to the real culprit" {
    placed_program 100 0 c1
    placed_program 100 1 c2
    placed_program 100 1 c3
    placed_program 108 1 c4
    run --separate-stderr perfbisect run c1..c4 --build make "${COST[@]}" --json -- ./prog
    [ "$status" = 0 ]
    [ "$(field '.changes[] | "\(.commits[]) \(.cause)"')" = "$(id_of c2) layout"$'\n'"$(id_of c4) code" ]
}

@test "the time that other programs hold the core does not shrink a change" {
    program 0 c1
    for number in 1 2; do
        cat > main.c << EOF
#include <time.h>
#include <unistd.h>
int main(void) { while (clock() < CLOCKS_PER_SEC / 50); if ($number > 1) usleep(40000); }
EOF
        commit "c$number"
    done
    core=$(taskset -cp $$ | grep -oP '\d+$')
    for _ in 1 2 3; do
        taskset -c "$core" timeout 60 sh -c 'while :; do :; done' 3>&- &
        neighbours+=($!)
    done
    # On a core of its own that is 60 ms against 20. On a quarter of one, 120 against 80.
    run --separate-stderr taskset -c "$core" perfbisect run c1..c2 --build make --no-explain --json -- ./prog
    blames c2
    [ "$(field '.changes[0].ratio > 2.2')" = true ]
}

@test "bench/peers has git bisect and perfbisect name the same commit" {
    [ "${CHECK_FULL-}" ] || skip "hyperfine takes seconds a commit"
    script_history "sleep "{0.3,0.3,1}
    run "$BATS_TEST_DIRNAME/../bench/peers" --tools perfbisect,git-bisect . c1..c3 true "sh bench.sh"
    [ "$(awk '$3 <= $2 { print $4 }' <<< "$output" | uniq -c | xargs)" = "2 $(id_of c3)" ]
}

@test "a long range is searched though debug information breaks its build" {
    for number in {1..40}; do
        printf '#include <unistd.h>\nint main(void) { usleep(%d); }\n' \
            $((number < 25 ? 1 : 100000)) > main.c
        commit "c$number"
    done
    run --separate-stderr perfbisect run c1..HEAD --no-explain --json \
        --build 'cc -o prog main.c && ! grep -q debug_line prog' -- ./prog
    blames c25
}
