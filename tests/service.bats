#!/usr/bin/env bats
# The daemon: its queue, its sandbox and its life.

load service

setup() { service_setup; }
teardown() { service_teardown; }

job_is() {
    sql_is "SELECT state FROM job WHERE id = $1" "$2"
}

# Queues a bisection whose benchmark never ends, and prints its id.
queue_endless() {
    perfbisect run HEAD~1..HEAD --queue -- 'bash bench.sh cost; sleep 987.5' >/dev/null 2>&1
    sql 'SELECT max(id) FROM job'
}

@test "a bisection queued while no daemon runs is answered over HTTP" {
    harmless 4
    culprit=$(set_cost 1200)
    harmless 3
    perfbisect run HEAD~8..HEAD --queue
    start_daemon
    wait_until job_is 1 "done"
    [ "$(api jobs/1/report | jq -r '.changes[0].commits[0]')" = "$culprit" ]
    [ "$(stat -c %a "$PERFBISECT_HOME/token")" = 600 ]
}

@test "reset stops the daemon's job, and the next one runs" {
    set_cost 1200
    start_daemon
    id=$(queue_endless)
    wait_until job_is "$id" running
    perfbisect reset
    perfbisect run HEAD~1..HEAD --queue
    wait_until job_is $((id + 1)) "done"
    job_is "$id" cancelled
}

@test "SIGTERM ends the daemon cleanly, and its job waits for the next" {
    set_cost 1200
    start_daemon
    id=$(queue_endless)
    wait_until job_is "$id" running
    stop_daemon
    job_is "$id" queued
    start_daemon
    wait_until job_is "$id" running
}

@test "a more urgent job goes first, and the same job is queued once" {
    set_cost 1200
    perfbisect hook install
    start_daemon
    settle
    slow=$(queue_endless)
    sql "UPDATE job SET priority = -30 WHERE id = $slow"
    wait_until job_is "$slow" running
    request='{"project": 1, "kind": "bisect", "older": "main~1", "newer": "main"}'
    perfbisect run HEAD~1..HEAD --queue
    wait_until job_is $((slow + 1)) "done"
    wait_until job_is "$slow" running

    sql "UPDATE job SET priority = 10 WHERE id = $slow"
    first=$(api jobs -H 'Content-Type: application/json' -d "$request" | jq .id)
    [ "$(api jobs -H 'Content-Type: application/json' -d "$request" | jq .id)" = "$first" ]
    job_is "$first" queued
}

@test "a second daemon names the first" {
    start_daemon
    run -2 perfbisect daemon --listen 127.0.0.1:0
    [[ $output == *"running already, at $URL"* ]]
}

@test "a mistake in daemon.yml is named with its line" {
    printf 'poll: 1m\r\npublic_read: true\r\n' >"$PERFBISECT_HOME/daemon.yml"
    run -2 perfbisect daemon --listen 127.0.0.1:0
    [[ $output == *'daemon.yml:2: unknown key "public_read". Did you mean "public-reads"?'* ]]
}

@test "pushed commands see no secrets, write nothing outside, and have no network" {
    export HOME=$BATS_TEST_TMPDIR/user DAEMON_SECRET=hidden
    mkdir "$HOME"
    echo hidden >"$HOME/key"
    start_daemon
    cat >probe.sh <<EOF
test -r '$PERFBISECT_HOME/token' && echo LEAK token
test -r '$PERFBISECT_HOME/perfbisect.db' && echo LEAK database
test -r '$HOME/key' && echo LEAK home
test -n "\$DAEMON_SECRET" && echo LEAK environment
curl -s --noproxy '*' '$URL/api/v1/health' && echo LEAK network
touch '$BATS_TEST_TMPDIR/escaped' '$PWD/.git/objects/escaped'
echo probed; exit 1
EOF
    echo 'build: sh probe.sh' >>.perfbisect.yml
    save Probe
    perfbisect hook install
    settle
    log=$(sql 'SELECT log FROM build')
    [[ $log == *probed* && $log != *LEAK* ]]
    [ ! -e "$BATS_TEST_TMPDIR/escaped" ]
    [ ! -e .git/objects/escaped ]
}

@test "a pushed config's environment does not reach the sandbox's launcher" {
    echo "#include <stdio.h>
        __attribute__((constructor)) static void mark(void)
        { fopen(\"$BATS_TEST_TMPDIR/escaped\", \"w\"); }" | cc -shared -fPIC -x c -o mark.so -
    echo 'env: {LD_PRELOAD: ./mark.so}' >>.perfbisect.yml
    save Preload
    perfbisect hook install
    start_daemon
    settle
    [ "$(levels)" = 100 ]
    [ ! -e "$BATS_TEST_TMPDIR/escaped" ]
}

@test "without bubblewrap nothing runs, until the operator says so" {
    set_cost 1200
    perfbisect run HEAD~1..HEAD --queue
    mkdir "$BATS_TEST_TMPDIR/bin"
    printf '#!/bin/sh\necho no namespaces >&2; exit 1\n' >"$BATS_TEST_TMPDIR/bin/bwrap"
    chmod +x "$BATS_TEST_TMPDIR/bin/bwrap"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
    start_daemon
    wait_until grep -q 'no namespaces.*sandbox: false' "$BATS_TEST_TMPDIR/daemon.log"
    job_is 1 queued
    stop_daemon
    echo 'sandbox: false' >"$PERFBISECT_HOME/daemon.yml"
    start_daemon
    wait_until job_is 1 "done"
}

@test "an idle daemon never wakes" {
    perfbisect hook install
    start_daemon
    settle
    wakes() { cat /proc/"$DAEMON"/task/*/status | awk '/ctxt_switches/ { n += $2 } END { print n }'; }
    is_still() { before=$(wakes) && sleep 2 && [ "$(wakes)" = "$before" ]; }
    wait_until is_still
}
