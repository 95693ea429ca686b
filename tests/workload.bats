#!/usr/bin/env bats
# Every revision runs the same workload, and its own program.
# shellcheck disable=SC2016,SC2154

load helpers

setup() {
    isolate
    new_repo
}

# An interpreter that prints its factor times the number in the file that it is given.
interpreter() {
    program "$1 * read_size(argv[1])" "$2"
    sed -i -e 's/main(void)/main(int argc, char **argv)/' \
        -e '1a int read_size(char *path) { int n; fscanf(fopen(path, "r"), "%d", &n); return n; }' main.c
    commit "$2"
}

bisect() {
    run --separate-stderr perfbisect run c1..HEAD --build make "${COST[@]}" --json "$@"
}

@test "an untracked workload is copied, and the user's own build of the program is not" {
    interpreter 1 c1 && interpreter 1 c2 && interpreter 2 c3
    make -s 2> /dev/null
    echo 50 > 'my work.txt'
    bisect -- ./prog 'my work.txt'
    blames c3
    [ "$(field '.changes[0] | [.before, .after] | @tsv')" = $'50\t100' ]
    echo 70 > 'my work.txt'
    bisect -- ./prog 'my work.txt'
    [ "$(field '[.changes[0].before, .changes[0].after, .cost.builds] | @tsv')" = $'70\t140\t0' ]
}

@test "editing the workload does not reach a job that has begun" {
    interpreter 1 c1 && interpreter 2 c2
    echo 50 > work.txt
    bisect --budget 0.01ms -- ./prog work.txt
    echo 70 > work.txt
    run --separate-stderr perfbisect resume --budget 5m --json
    [ "$(field '.changes[0] | [.before, .after] | @tsv')" = $'50\t100' ]
}

@test "a tracked workload that changes is pointed out, and --suite holds it still" {
    mkdir bench
    echo 50 > bench/work.txt && interpreter 1 c1
    echo 90 > bench/work.txt && interpreter 1 c2
    bisect -- ./prog bench/work.txt
    [[ $(field '.notes[0]') == "bench/work.txt differs between the ends"*"--suite bench/work.txt"* ]]
    for path in bench/work.txt '$PERFBISECT_SUITE/work.txt'; do
        bisect --suite bench -- ./prog "$path"
        [ "$(field '[.verdict, (.notes | length)] | @tsv')" = $'no-change\t0' ]
    done
}

@test "a command that runs only an installed program, or the user's own build, is refused" {
    echo 50 > tracked.txt
    interpreter 1 c1 && interpreter 2 c2
    make -s 2> /dev/null
    echo 50 > untracked.txt
    for command in 'sleep 0.01' 'cat untracked.txt' 'cat tracked.txt' "$PWD/prog tracked.txt"; do
        run --separate-stderr perfbisect run c1..c2 --build make -- "$command"
        [ "$status" = 2 ]
        [[ $stderr == *"both sides would run one program"* && -z $output ]]
    done
    run --separate-stderr perfbisect run c1..c2 -- ./prog tracked.txt
    [[ $stderr == *"both sides would run one program"*--build* ]]
}

@test "a benchmark sees only the variables that it is given" {
    echo 'echo "cost: $((1 + ${LEAK:-0} + ${GIVEN:-0} + $(cat cost)))"' > bench.sh
    echo 0 > cost && commit c1
    echo 100 > cost && commit c2
    LEAK=1000 GIVEN=9 run --separate-stderr perfbisect run c1..c2 "${COST[@]}" --json --env GIVEN -- sh bench.sh
    [ "$(field '.changes[0] | [.before, .after] | @tsv')" = $'10\t110' ]
}

@test "a serial benchmark is pinned, and a parallel one keeps every core" {
    (($(nproc) > 1)) || skip "needs two cores"
    cat > bench.sh << 'EOF'
spin() { i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done; }
if [ "$1" = parallel ]; then spin & spin; wait; fi
while read -r key value; do
    [ "$key" != Cpus_allowed_list: ] || case $value in *[-,]*) echo cost: 2 ;; *) echo cost: 1 ;; esac
done < /proc/self/status
EOF
    commit c1
    echo '# c2' >> bench.sh && commit c2
    cores() {
        perfbisect run c1..c2 "${COST[@]}" --budget 0.01ms -- sh bench.sh "$1" > /dev/null 2>&1
        perfbisect log --json | jq '.pairs[0].samples[0].figures[0].value'
    }
    [ "$(cores serial)" = 1 ]
    [ "$(cores parallel)" = 2 ]
}

@test "a program with variables and redirections is the supervisor's own child" {
    c_history 100 100
    for command in './prog "$HOME" < main.c 2>&1' './prog'; do
        run --separate-stderr perfbisect run c1..c2 --build make "${COST[@]}" --json -- "$command"
        [ "$(sql "SELECT count(*) FROM sample WHERE job = $(field .job) AND figures LIKE '%queued-time%'")" -gt 0 ]
    done
}
