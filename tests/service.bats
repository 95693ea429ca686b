#!/usr/bin/env bats
# The daemon: its queue and its life.

load service

setup() { service_setup && economize; }
teardown() { service_teardown; }

# Queues a bisection whose benchmark never ends, and prints its id.
queue_endless() {
    perfbisect run HEAD~1..HEAD --queue -- 'bash bench.sh cost; sleep 987.5' >/dev/null 2>&1
    sql 'SELECT max(id) FROM job'
}

@test "a bisection queued while no daemon runs is answered over HTTP" {
    harmless 4
    culprit=$(set_cost 1200)
    harmless 3
    perfbisect run HEAD~8..HEAD --no-explain --queue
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
    perfbisect run HEAD~1..HEAD --no-explain --queue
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
    perfbisect run HEAD~1..HEAD --no-explain --queue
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

# bats test_tags=no-thread-sanitizer
@test "an idle daemon never wakes" {
    perfbisect hook install
    start_daemon
    settle
    wakes() { cat /proc/"$DAEMON"/task/*/status | awk '/ctxt_switches/ { n += $2 } END { print n }'; }
    is_still() { before=$(wakes) && sleep 2 && [ "$(wakes)" = "$before" ]; }
    wait_until is_still
}
