#!/usr/bin/env bats
# The daemon on a real Slurm cluster of two nodes.
# shellcheck disable=SC2016

load helpers
load slurm

setup() {
    isolate
    new_repo
    c_history 100 100 100 100 broken 100 100 150 150 150 150 150
    start_cluster "$BATS_TEST_TMPDIR/slurm" 2
    mkdir -p "$PERFBISECT_HOME"
    GATE=$BATS_TEST_TMPDIR/gate
    mkdir "$GATE"
    printf 'slurm: {partition: bench, nodes: 2, build-cpus: 2}\nreadable: [%s]\n' "$GATE" > "$PERFBISECT_HOME/daemon.yml"
}

teardown() {
    [ -z "${DAEMON:-}" ] || { kill "$DAEMON" && wait "$DAEMON"; } || true
    stop_cluster
}

serve() {
    perfbisect daemon --listen 127.0.0.1:0 >> "$BATS_TEST_TMPDIR/daemon.log" 2>&1 3>&- &
    DAEMON=$!
}

has_ended() {
    [[ $(sql 'SELECT state FROM job ORDER BY id DESC LIMIT 1') =~ done|failed ]]
}

await_report() {
    wait_until has_ended || wait_until has_ended || wait_until has_ended
    run --separate-stderr perfbisect status --json
}

# Every pair is whole, and every sample is in the report's count once.
counts_once() {
    [ "$(sql 'SELECT count(*) FROM (SELECT 1 FROM sample GROUP BY job, pair HAVING count(*) != 2)')" = 0 ] &&
        [ "$(field .cost.runs)" = "$(sql "SELECT count(*) FROM sample WHERE job = $(field .job)")" ]
}

queue_is_empty() {
    [ -z "$(squeue --noheader --states=PENDING,RUNNING)" ]
}

# Runs between the ends wait until $GATE/open exists.
queue_gated() {
    perfbisect run c1..c12 --queue --build make "${COST[@]}" \
        -- "./prog; grep -qwE 'c1|c12' main.c || until [ -e $GATE/open ]; do sleep 0.1; done"
}

is_at_the_gate() {
    [[ $(sql 'SELECT progress FROM job') == *building* ]] && (($(sql 'SELECT count(*) FROM build WHERE failure IS NULL') > 2)) &&
        [ -n "$(squeue --noheader --steps)" ]
}

@test "bisects to the same commit as the local executor, in the sandbox" {
    run --separate-stderr perfbisect run c1..c12 --build make "${COST[@]}" --json -- ./prog
    blames c8
    perfbisect run c1..c12 --queue --build make "${COST[@]}" -- "test ! -e '$PERFBISECT_HOME/daemon.yml' && ./prog"
    serve
    await_report
    blames c8
    counts_once
    [ "$(field '.changes[0] | [.ratio, .cause] | @tsv')" = $'1.5\tcode' ]
    [[ $(sql 'SELECT DISTINCT machine FROM sample JOIN context ON context = id WHERE job = 2') == "Slurm node ("* ]]
    [ "$(grep -l 'launch task' "$CLUSTER"/n?.log | wc -l)" = 2 ]
    wait_until queue_is_empty
}

@test "a node that dies in the middle of a run loses nothing, and counts nothing twice" {
    queue_gated
    serve
    wait_until is_at_the_gate
    node=$(squeue --noheader --steps --format=%N | head -n 1)
    kill -9 "$(< "$CLUSTER/$node.process")"
    stop_steps "$node"
    touch "$GATE/open"
    await_report
    blames c8
    counts_once
}

@test "a preempted job and a killed daemon lose nothing" {
    queue_gated
    serve
    wait_until is_at_the_gate
    scancel --me
    wait_until is_at_the_gate
    kill -9 "$DAEMON"
    wait_until queue_is_empty
    touch "$GATE/open"
    serve
    await_report
    blames c8
    counts_once
}

@test "cancelling a bisection cancels its Slurm jobs" {
    queue_gated
    serve
    wait_until is_at_the_gate
    run -1 queue_is_empty
    perfbisect reset
    wait_until queue_is_empty
}

@test "a node with another compiler is left out" {
    kill "$(< "$CLUSTER/n2.process")"
    wait "$(< "$CLUSTER/n2.process")" || true
    # Only n2 sees this file where the linker is, so its toolchain differs, and nothing links there.
    touch "$BATS_TEST_TMPDIR/ld"
    unshare -m true || skip "needs root, for a mount namespace"
    start_part n2 unshare -m sh -c "mount --bind '$BATS_TEST_TMPDIR/ld' /usr/bin/ld && exec slurmd -D -N n2"
    cluster_waits_for has_idle_nodes 2
    perfbisect run c6..c9 --queue --build make "${COST[@]}" -- ./prog
    serve
    await_report
    blames c8
    grep -q 'launch task' "$CLUSTER/n2.log"
    [ "$(sql 'SELECT count(*) FROM build WHERE failure IS NOT NULL')" = 0 ]
}

@test "a partition that does not exist fails the job at once, with the setting to mend" {
    echo 'slurm: {partition: nope}' > "$PERFBISECT_HOME/daemon.yml"
    perfbisect run c1..c12 --queue --build make "${COST[@]}" -- ./prog
    serve
    await_report
    [[ $(field .error) == *daemon.yml*"nvalid partition"* ]]
}
