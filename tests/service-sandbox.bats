#!/usr/bin/env bats
# What the daemon's builds and benchmarks cannot reach.

load service

setup() { service_setup; }
teardown() { service_teardown; }

# probe COMMAND...: pushes a build and a benchmark that try each command, and sees them all fail.
probe() {
    # shellcheck disable=SC2016
    printf '{ %s; } >/dev/null 2>&1 && echo "LEAK $LINENO"\n' "$@" >probe.sh
    echo 'echo probed; exit 1' >>probe.sh
    write_config 'probe: {run: cat built; bash probe.sh}'
    echo 'build: bash probe.sh >built || true' >>.perfbisect.yml
    save Probe
    perfbisect hook install
    settle
    [ "$(sql 'SELECT log FROM sample LIMIT 1')" = $'probed\nprobed' ]
}

keeps_its_promises() {
    export HOME=$BATS_TEST_TMPDIR/user DAEMON_SECRET=hidden
    mkdir -p "$HOME" "$PERFBISECT_HOME/cache/compiled/trusted"
    touch "$HOME/key" "$PERFBISECT_HOME/cache/compiled/trusted/object"
    start_daemon "$@"
    # shellcheck disable=SC2016
    probe "cat '$PERFBISECT_HOME/'"{token,perfbisect.db,daemon.yml} "cat '$HOME/key'" \
        'test -n "$DAEMON_SECRET"' 'grep -s DAEMON_SECRET /proc/*/environ | grep .' \
        "curl --noproxy '*' '$URL/api/v1/health'" "cat '$PWD/.git/config'" \
        "ls '$PERFBISECT_HOME/cache/compiled/trusted/object'" "touch '$PWD/.git/objects/escaped'" \
        "test -w /usr/bin" "! touch '$BATS_TEST_TMPDIR/escaped' own"
    [ ! -e "$BATS_TEST_TMPDIR/escaped" ]
}

@test "pushed commands see no secrets, write nothing outside, and have no network" {
    keeps_its_promises
}

@test "so it is for a daemon without privileges" {
    keeps_its_promises unshare --map-user=1000 --map-group=1000
}

@test "a home folder among the system's is hidden" {
    mkdir -p ../opt/user ../opt/tools
    touch ../opt/user/key
    # shellcheck disable=SC2016
    start_daemon unshare -rm sh -c 'mount --bind "$0" /opt && HOME=/opt/user exec "$@"' \
        "$BATS_TEST_TMPDIR/opt"
    probe 'cat /opt/user/key' '! ls /opt/tools'
}

@test "a folder that the operator shows does not show the state folder, even through a link" {
    ln -s . ../link
    echo "readable: [$BATS_TEST_TMPDIR/link]" >>"$PERFBISECT_HOME/daemon.yml"
    start_daemon
    probe "cat '$BATS_TEST_TMPDIR/link/home/token'" "! cat '$BATS_TEST_TMPDIR/link/notified'"
}

@test "the operator can grant the network" {
    echo 'network: true' >>"$PERFBISECT_HOME/daemon.yml"
    start_daemon
    probe "! curl -f --noproxy '*' '$URL/api/v1/health'" "curl -f --noproxy '*' '$URL/api/v1/jobs'"
}

@test "a build of the terminal's is not the daemon's, nor the other way round" {
    echo 'build: touch built' >>.perfbisect.yml
    save Build
    watch
    perfbisect track HEAD~1..HEAD
    sql_is "SELECT count(*), sum(cached) FROM build WHERE revision = '$(git rev-parse HEAD)'" '2|0'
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
    perfbisect run HEAD~1..HEAD --no-explain --queue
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
