# A repository, a daemon and a webhook receiver for the service's tests.
#
# The benchmark prints the number in the file `cost`, with a little noise, so that verdicts do not
# depend on the machine's load.
# shellcheck shell=bash
load helpers

service_setup() {
    isolate
    mkdir -m 700 "$PERFBISECT_HOME"
    NOTIFIED=$BATS_TEST_TMPDIR/notified
    : >"$NOTIFIED"
    echo "notify: {command: 'cat >>$NOTIFIED'}" >"$PERFBISECT_HOME/daemon.yml"

    new_repo
    cat >bench.sh <<'EOF'
read -r cost <"$1"
echo "cost: $((cost * (10000 + RANDOM % 10)))"
EOF
    echo 1000 >cost
    write_config "loop: {run: bash bench.sh cost, pattern: 'cost: (\d+)'}"
    save Start
}

service_teardown() {
    for pid in ${DAEMON:-} ${RECEIVER:-}; do
        { kill "$pid" 2>/dev/null && wait "$pid"; } || true
    done
    cat "$BATS_TEST_TMPDIR/daemon.log" 2>/dev/null || true
}

# write_config BENCHMARK...
write_config() {
    echo benchmarks: >.perfbisect.yml
    printf '  %s\n' "$@" >>.perfbisect.yml
}

save() {
    git add -A && git commit -q --allow-empty -m "$1"
}

# Commits that change the benchmark's file and not its cost.
harmless() {
    for _ in $(seq "$1"); do
        echo "# $RANDOM" >>bench.sh
        git commit -qam Tidy
    done
}

# set_cost VALUE [SUBJECT]: prints the commit.
set_cost() {
    echo "$1" >cost
    save "${2:-Cost $1}"
    git rev-parse HEAD
}

sql_is() {
    [ "$(sql "$1")" = "$2" ]
}

job_is() {
    sql_is "SELECT state FROM job WHERE id = $1" "$2"
}

# launch_daemon [WRAPPER...]
launch_daemon() {
    : >"$BATS_TEST_TMPDIR/daemon.out"
    (cd / && exec "$@" perfbisect daemon --listen 127.0.0.1:0) \
        >"$BATS_TEST_TMPDIR/daemon.out" 2>>"$BATS_TEST_TMPDIR/daemon.log" 3>&- &
    DAEMON=$!
}

# start_daemon [WRAPPER...]
# shellcheck disable=SC2120
start_daemon() {
    launch_daemon "$@"
    wait_until grep -q 'Sign in' "$BATS_TEST_TMPDIR/daemon.out"
    URL=$(sed -n 's/^Listening on //p' "$BATS_TEST_TMPDIR/daemon.out")
}

stop_daemon() {
    kill "$DAEMON"
    wait "$DAEMON"
    DAEMON=
}

# api PATH [CURL OPTIONS...]
api() {
    curl -fsS --noproxy '*' -H "Authorization: Bearer $(perfbisect token)" "$URL/api/v1/$1" "${@:2}"
}

# Waits until the daemon has seen the branch's tip, and has nothing left to do. That can take
# minutes on a busy machine.
settle() {
    for _ in 1 2 3 4; do
        ! wait_until has_settled "${1:-main}" || { kill -0 "$DAEMON"; return; }
    done
    return 1
}

has_settled() {
    local branch=$1
    ! kill -0 "$DAEMON" || sql_is "SELECT
        EXISTS (SELECT 1 FROM branch WHERE name = '$branch' AND tip = '$(git rev-parse "$branch")')
        AND NOT EXISTS (SELECT 1 FROM job WHERE for_daemon AND NOT settled)
        AND NOT EXISTS (SELECT 1 FROM series WHERE followed AND scanned != version)
        AND NOT EXISTS (SELECT 1 FROM notification)" 1
}

# Has the daemon track the repository, up to its tip.
watch() {
    perfbisect hook install
    start_daemon
    settle main
}

# The state and the culprit of each, newest first.
regressions() {
    api regressions | jq -r '[.regressions[] | "\(.state) \(.changes[0].commits[0])"] | join(" ")'
}

# The sandbox triples the cost of these tiny runs, and an explanation takes seconds.
economize() {
    printf '%s\n' 'sandbox: false' 'explain: false' >>"$PERFBISECT_HOME/daemon.yml"
}

logged() {
    grep -q "$1" "$BATS_TEST_TMPDIR/daemon.log"
}

# The followed series of a benchmark, in percent of its first value.
levels() {
    sql "SELECT group_concat(level, ' ') FROM (
        SELECT CAST(round(100 * point.value / first_value(point.value) OVER (ORDER BY point.position))
            AS INTEGER) AS level
        FROM series JOIN point ON series = series.id JOIN branch ON branch = branch.id
        WHERE followed AND benchmark = '${1:-loop}' AND name = '${2:-main}' ORDER BY point.position)"
}
