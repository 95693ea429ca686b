#!/usr/bin/env bats
# A bisection from the command line, on generated histories.

load helpers

setup() {
    isolate
    new_repo
}

bisect() {
    run --separate-stderr perfbisect run "$1" --build make "${COST[@]}" --json "${@:2}" -- ./prog
}

@test "names the commit, the size of the change and the cost" {
    c_history 100 100 100 100 150 150 150
    bisect c1..c7
    [ "$status" = 0 ]
    blames c5
    [ "$(field '.changes | length')" = 1 ]
    [ "$(field '.changes[0] | [.direction, .ratio, .interval[0], .interval[1], .cause] | @tsv')" = $'slower\t1.5\t1.5\t1.5\tcode' ]
    [ "$(field '.changes[0].base')" = "$(id_of c4)" ]
    [ "$(field '.cost.runs')" = "$(sql 'SELECT count(*) FROM sample')" ]
    [ "$(field '.cost.builds >= 4 and .cost.seconds > 0')" = true ]
}

@test "times a process, and prints the result for people, with progress apart" {
    for number in 1 2 3 4; do
        printf '# %s\nsleep %s\n' "$number" "$( ((number < 3)) && echo 0 || echo 0.2)" > bench.sh
        commit "c$number"
    done
    run --separate-stderr perfbisect run c1..c4 --no-explain --threshold 50 -- sh bench.sh
    [ "$status" = 0 ]
    [[ ${lines[0]} == "sh got slower at $(id_of c3 | cut -c1-8): time "* ]]
    [[ $output == *"Placement: unchecked"* && ${lines[-1]} == "It took "* ]]
    # shellcheck disable=SC2154
    [[ $stderr == *"comparing the ends"* && $stderr != *$'\033'* ]]
}

@test "shows one live line on a terminal, and keeps escapes in a subject from reaching it" {
    c_history 100 100
    program 200 c3
    git commit -qam $'evil \033]0;title\007'
    run script -qec "perfbisect run c1..HEAD --build make --no-explain --pattern 'cost: (.*)' -- ./prog" /dev/null
    [ "$status" = 0 ]
    [[ $output == *"candidates left"*$'\r\033[K'* && $output == *"evil ?]0;title?"* ]]
}

@test "finds a speed-up, whichever end is called good" {
    c_history 200 200 100 100
    for range in c1..c4 c4..c1; do
        bisect "$range"
        blames c3
        [ "$(field '.changes[0] | [.direction, .ratio] | @tsv')" = $'faster\t0.5' ]
    done
}

@test "a drop in a figure where higher is better is slower" {
    c_history 200 100 100
    bisect c1..c3 --better higher --metric score --unit ops/s
    blames c2
    [ "$(field '.changes[0] | [.direction, .metric, .unit] | @tsv')" = $'slower\tscore\tops/s' ]
}

@test "a flat history is no-change, and a change below the threshold too" {
    c_history 100 100 100 102
    bisect c1..c3
    [ "$status $(field '[.verdict, (.changes | length)] | @tsv')" = $'0 no-change\t0' ]
    bisect c1..c4 --threshold 5%
    [ "$(field .verdict)" = no-change ]
}

@test "steps over commits that do not build, and keeps their logs" {
    c_history 100 100 broken broken 200 200
    bisect c1..c6
    blames c3 c4 c5
    run perfbisect log c3
    [[ $output == *"main.c:3"*broken*undeclared* ]]
}

@test "a commit whose benchmark fails is never counted as fast" {
    c_history 100 100 '(puts("cost: 1"), fflush(0), __builtin_trap(), 0)' 100 200 200
    bisect c1..c6
    blames c5
    bisect c2..c4
    [ "$(field .verdict)" = no-change ]
    git checkout -q c3 -- . && commit c7
    program 400 c8 && commit c8
    bisect c6..c8
    blames c7 c8
    run perfbisect log c7
    [[ $output == *signal*"cost: 1"* ]]
}

# c1 - c2 - c3 - c4 - merge - after
#   \               /
#    side1 --- side2
@test "finds a culprit on a side branch that forked before the older end" {
    echo 100 > main.txt && echo 0 > side.txt
    # shellcheck disable=SC2016
    echo 'echo "cost: $(($(cat main.txt) + $(cat side.txt)))"' > bench.sh
    commit c1
    git checkout -qb side
    echo 1 > other && commit side1
    echo 50 > side.txt && commit side2
    git checkout -q main
    echo 60 > main.txt && commit c2
    echo 3 > three && commit c3
    echo 4 > four && commit c4
    git merge -q --no-edit side && commit after
    run --separate-stderr perfbisect run c3..after "${COST[@]}" --json -- sh bench.sh
    blames side2
    [ "$(field '.changes | length')" = 1 ]
}

@test "ends on two branches are searched from their fork, on both sides" {
    c_history 100 100 50 50
    git checkout -qb topic c1
    program 100 t1 && commit t1
    bisect c4..t1
    blames c3
    [[ $(field '.notes[0]') == *"two branches"* ]]
}

@test "start, bad and good: the second mark starts the search, and status repeats the result" {
    c_history 100 100 200 200
    perfbisect start --build make "${COST[@]}" -- ./prog
    run perfbisect bad
    [[ $output == *"Now mark a good revision."* ]]
    run --separate-stderr perfbisect status --json
    [ "$(field '[.verdict, .state] | @tsv')" = $'running\topen' ]
    run --separate-stderr perfbisect good c1 --json
    blames c3
    run --separate-stderr perfbisect status --json
    blames c3
    run perfbisect log
    [[ $output == *"confirmation  $(id_of c2 | cut -c1-8)  100"*"$(id_of c3 | cut -c1-8)  200"* ]]
    perfbisect reset
    run perfbisect status
    [ "$status" = 2 ]
}

@test "a config file takes the place of start, and skipped commits are never built" {
    c_history 100 100 100 200 200 200
    printf '\xef\xbb\xbfBuild: make\r\n\r\nbenchmarks:\r\n  loop:\r\n    run: ./prog\r\n    pattern: "cost: (.*)"\r\n' > .perfbisect.yml
    perfbisect good c1
    perfbisect skip c2..c4
    mkdir below && cd below
    run --separate-stderr perfbisect bad c6 --json --no-explain
    blames c3 c4 c5
    [ "$(field '.changes[0].benchmark')" = loop ]
    [ "$(sql "SELECT count(*) FROM build WHERE revision IN ('$(id_of c3)', '$(id_of c4)')")" = 0 ]
}

@test "searches every benchmark of the config, or the one that is asked for" {
    c_history 100 200 200
    cat > .perfbisect.yml << 'EOF'
build: make
benchmarks:
  flat: {run: "./prog > /dev/null; echo 5", pattern: '(\d+)'}
  loop: {run: ./prog, pattern: '(\d+)'}
EOF
    run --separate-stderr perfbisect run c1..c3 --json --no-explain
    blames c2
    [ "$(field '[.results[] | .benchmark + "=" + .verdict] | join(" ")')" = "flat=no-change loop=found" ]
    run --separate-stderr perfbisect run c1..c3 --json --benchmark flat
    [ "$(field .verdict)" = no-change ]
}

@test "out of budget it blames nobody and exits 3, and resume carries on" {
    c_history 100 100 200 200
    bisect c1..c4 --budget 0.01ms
    [ "$status $(field '[.verdict, (.changes | length), .remaining.count > 0] | @tsv')" = $'3 inconclusive\t0\ttrue' ]
    run --separate-stderr perfbisect resume --budget 5m --json
    [ "$status" = 0 ]
    blames c3
}

@test "points out that the output changes at the culprit" {
    echo 'echo 42' > bench.sh && commit c1
    echo 'sleep 0.2; echo 43' > bench.sh && commit c2
    run --separate-stderr perfbisect run c1..c2 --no-explain --json --threshold 50 -- sh bench.sh
    [ "$(field '.changes[0].output_changed')" = true ]
}

@test "leaves the working tree, the index, HEAD and the refs as they were" {
    c_history 100 100 200
    echo staged > staged && git add staged
    echo '// dirty' >> main.c
    state() { find . -type f -printf '%p %s %T@\n' | sort; }
    before=$(state)
    bisect c1..c3
    blames c3
    [ "$(state)" = "$before" ]
}
