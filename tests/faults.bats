#!/usr/bin/env bats
# What goes wrong gives one message with the next step, leaves no process, and loses nothing.
# shellcheck disable=SC2016,SC2154

load helpers

setup() {
    isolate
    new_repo
    c_history 100 100 100 200 200 200
    PIDS=$BATS_TEST_TMPDIR/pids
}

# refused PATTERN ARGUMENTS...
refused() {
    run --separate-stderr perfbisect "${@:2}"
    echo "$stderr"
    # shellcheck disable=SC2053
    [[ $status == 2 && -z $output && $stderr == *"perfbisect: "*$1* ]] &&
        [ "$(grep -c '^perfbisect: ' <<< "$stderr")" = 1 ]
}

all_gone() {
    local pid
    while read -r pid; do
        [ ! -e "/proc/$pid" ] || return 1
    done < "$PIDS"
}

# A command that starts a process in a session of its own, and notes it.
leave_child() {
    echo "setsid sleep 600 & echo \$! >> $PIDS"
}

@test "revisions that cannot be the ends" {
    refused 'nope' run nope..c6 -- ./prog
    refused 'not a range*v1.0..HEAD' run c6 -- ./prog
    refused 'Both ends*older and a newer' run c6..HEAD -- ./prog
    git checkout -q --orphan other && commit unrelated
    refused 'share no history*compare' run c1..unrelated -- ./prog
}

@test "an end that does not build" {
    program broken c7 && commit c7
    refused 'does not build: `make` exited 2 (log: *Try another revision, or set --build.*undeclared' \
        run c1..c7 --build make -- ./prog
}

@test "a missing benchmark, a missing figure and an unknown metric" {
    refused 'nothing to measure*after --' run c1..c6
    refused 'exited 127*check the command*./gone: No such file' run c1..c6 --build make -- ./gone
    refused 'no usable figure' run c1..c6 --build make --pattern 'score (\d+)' -- ./prog
    refused '"tim" is unknown*time, cpu-time' run c1..c6 --build make --metric tim -- ./prog
}

@test "a counter that was asked for and cannot be had is pointed out" {
    run --separate-stderr perfbisect run c1..c2 --build make "${COST[@]}" --event cylces --json -- ./prog
    [[ $(field '.notes[0]') == *'"cylces" is not known'* ]]
}

@test "a hanging benchmark is ended with all that it started" {
    refused 'still running after*raise --timeout' \
        run c1..c6 --build make --timeout 1s -- "./prog; $(leave_child); sleep 600"
    all_gone
}

@test "a benchmark that floods its output and leaves children behind is measured all the same" {
    run --separate-stderr perfbisect run c3..c4 --build make --metric max-rss --threshold 50 \
        --budget 0.01ms --json -- "./prog; $(leave_child); head -c 100000000 /dev/zero"
    [ "$status $(field .cost.runs)" = "3 2" ]
    all_gone
}

@test "a bad config file" {
    printf 'build: make\nbenchmarks:\n  loop:\n    rnu: ./prog\n' > .perfbisect.yml
    refused '.perfbisect.yml:4: unknown key "rnu". Did you mean "run"?' run c1..c6
    printf 'build: make\n\tsuite: x\n' > .perfbisect.yml
    refused '.perfbisect.yml:2: not valid YAML' run c1..c6
    printf 'notify: [x]\n' > .perfbisect.yml
    refused '.perfbisect.yml:1: only the operator*daemon.yml' run c1..c6
}

@test "bad options" {
    refused 'Did you mean "status"' statsu
    refused '--budget: "soon" is not a duration' run c1..c6 --budget soon -- ./prog
    refused 'goes after --' run c1 c6 ./prog
}

@test "a database that is damaged, or from a newer version, is left as it is" {
    perfbisect start --build make -- ./prog
    sql 'PRAGMA user_version = 99'
    refused 'format 99*Upgrade perfbisect' status
    yes damaged | head -c 20000 > "$PERFBISECT_HOME/perfbisect.db"
    refused 'damaged: restore a backup' status
    [ "$(head -n 1 "$PERFBISECT_HOME/perfbisect.db")" = damaged ]
}

# on_own_disk SCRIPT: runs it where the state folder is a small file system.
on_own_disk() {
    unshare -rm true || skip "needs user namespaces"
    mkdir "$PERFBISECT_HOME"
    run unshare -rm bash -c "mount -t tmpfs -o size=20m tmpfs '$PERFBISECT_HOME' && $1"
}

@test "a full disk stops the job, blames no commit, and resume finishes it" {
    # The disk fills as the first commit between the ends is built.
    cat > fill.sh << EOF
grep -q 'c[16]' main.c || test -e "$BATS_TEST_TMPDIR/freed" || cat /dev/zero >> "$PERFBISECT_HOME/ballast" 2> /dev/null
make
EOF
    on_own_disk "perfbisect run c1..c6 --build 'sh fill.sh' --pattern 'cost: (.*)' --no-explain -- ./prog
        echo status \$?
        touch '$BATS_TEST_TMPDIR/freed' && rm '$PERFBISECT_HOME/ballast'
        perfbisect resume"
    [[ $output == *"disk is full"*"perfbisect resume"*"status 2"*"got slower at $(id_of c4 | cut -c1-8)"* ]]
    [[ $output != *"Stepped over"* ]]
}

@test "a read-only state folder" {
    on_own_disk "mount -o remount,ro '$PERFBISECT_HOME' && perfbisect run c1..c6 -- ./prog"
    [[ $status == 2 && $output == *"Read-only file system"*PERFBISECT_HOME* ]]
}

@test "a repository that is deleted in the middle of a job" {
    refused '' run c1..c6 --build make "${COST[@]}" -- "./prog; rm -rf '$PWD'"
    [[ $stderr == *"$BATS_TEST_TMPDIR/repo"* ]]
    [ "$(sql 'SELECT count(*) FROM build WHERE failure IS NOT NULL')" = 0 ]
}

@test "Ctrl-C stops at once, a second command meanwhile is refused, and resume finishes" {
    gate=$BATS_TEST_TMPDIR/gate
    env --default-signal=INT perfbisect run c1..c6 --build make "${COST[@]}" \
        -- "./prog; test -e $gate || grep -q 'c[16]' main.c || { $(leave_child); sleep 600; }" \
        2> "$BATS_TEST_TMPDIR/stderr" 3>&- &
    pid=$!
    wait_until test -s "$PIDS"
    refused 'running in another process' resume
    run --separate-stderr perfbisect status --json
    [ "$(field '[.verdict, .state] | @tsv')" = $'running\trunning' ]
    kill -INT "$pid"
    wait "$pid" || [ $? = 2 ]
    all_gone
    grep 'Interrupted.*perfbisect resume' "$BATS_TEST_TMPDIR/stderr"
    touch "$gate"
    run --separate-stderr perfbisect resume --json
    blames c4
}

@test "after kill -9 at any point, resume loses no sample and repeats no finished build" {
    started=$BATS_TEST_TMPDIR/started
    rows() { sql 'SELECT pair, side, taken FROM sample' | sort; }
    finished() { find "$PERFBISECT_HOME/cache/builds" -name build.json -printf '%h %T@\n' | sort; }
    perfbisect run c1..c6 --build "touch $started; $(leave_child); sleep 0.1; make" "${COST[@]}" \
        -- "./prog; $(leave_child); sleep 0.02" > /dev/null 2>&1 3>&- &
    wait_until test -e "$started"
    for _ in $(seq "$([ -n "${CHECK_FULL:-}" ] && echo 60 || echo 10)"); do
        sleep "0.$((RANDOM % 4))$((RANDOM % 10))"
        kill -9 $! 2> /dev/null || true
        wait $! || true
        wait_until all_gone
        rows >> "$BATS_TEST_TMPDIR/rows"
        finished >> "$BATS_TEST_TMPDIR/finished"
        perfbisect resume > /dev/null 2>&1 3>&- &
    done
    wait $!
    run --separate-stderr perfbisect status --json
    blames c4
    [ -z "$(comm -23 <(sort -u "$BATS_TEST_TMPDIR/rows") <(rows))" ]
    [ -z "$(comm -23 <(sort -u "$BATS_TEST_TMPDIR/finished") <(finished))" ]
    [ "$(sql 'PRAGMA integrity_check')" = ok ]
}
