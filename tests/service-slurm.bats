#!/usr/bin/env bats
# Tracking on a real Slurm cluster of two nodes.

load service
load slurm

setup() {
    service_setup
    start_cluster "$BATS_TEST_TMPDIR/slurm" 2
    economize
    echo 'slurm: {partition: bench, nodes: 2, build-cpus: 2}' >>"$PERFBISECT_HOME/daemon.yml"
    # Each run notes its node, which the supervisor's parent knows, and waits at the gate.
    RUNS=$BATS_TEST_TMPDIR/runs GATE=$BATS_TEST_TMPDIR/gate
    touch "$GATE"
    cat >>bench.sh <<EOF
read -r _ _ _ parent _ </proc/\$PPID/stat
while read -r -d '' setting; do
    [[ \$setting != SLURMD_NODENAME=* ]] || echo "\${setting#*=}" >>'$RUNS'
done </proc/\$parent/environ
until [ -e '$GATE' ]; do sleep 0.1; done
EOF
    save 'Note the node'
}

teardown() {
    service_teardown
    stop_cluster
}

# Restarts a node with a processor of another name.
replace_node() {
    kill "$(<"$CLUSTER/$1.process")"
    wait "$(<"$CLUSTER/$1.process")" || true
    echo 'model name : Another' >../cpuinfo
    start_part "$1" unshare -m sh -c "mount --bind ../cpuinfo /proc/cpuinfo && exec slurmd -D -N $1"
    cluster_waits_for has_idle_nodes 2
}

push() {
    : >"$RUNS"
    harmless 1
    settle
}

@test "tracking spreads benchmarks over the nodes, and doctor lists the nodes and their jobs" {
    write_config {a,b}": {run: bash bench.sh cost, pattern: 'cost: (\d+)'}"
    save Benchmarks
    watch
    rm "$GATE" "$RUNS"
    harmless 1
    wait_until test -s "$RUNS"
    run --separate-stderr perfbisect doctor
    [[ $output == *"n1 is "*"n2 is "*"slurm job"*"RUNNING on $(<"$RUNS")"* ]]
    touch "$GATE"
    settle
    [ "$(levels a), $(levels b)" = "100 100, 100 100" ]
    # Warming up takes four runs.
    (($(grep -c n1 "$RUNS") > 4 && $(grep -c n2 "$RUNS") > 4))
}

@test "a series stays on one kind of node, and starts a new segment once that kind is gone" {
    unshare -m true || skip "needs root, for a mount namespace"
    watch
    replace_node n2
    push
    [ "$(sort -u "$RUNS")" = n1 ]
    replace_node n1
    push
    sql_is "SELECT group_concat(segment || ':' || (context.machine LIKE '%Another%'), ' ') FROM
        (SELECT dense_rank() OVER (ORDER BY segment) AS segment, context FROM point
        JOIN segment ON segment = segment.id JOIN series ON point.series = series.id WHERE followed)
        JOIN context ON context = context.id" '1:0 1:0 2:1'
    [ -z "$(regressions)" ]
}
