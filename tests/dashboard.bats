#!/usr/bin/env bats
# The dashboard in Chromium, on a real daemon. One daemon and one browser serve all checks, which
# are in web/checks.js.
#
#     start - tidy - tidy - broken - tidy - tidy - SLOW - tidy - tidy     on the branch <b>main</b>
#
# The branch, SLOW's subject and author, the hot function, a benchmark and the compiler's message
# all hold markup.

load service
load slurm
load web

write_program() {
    cat >main.c <<'EOF'
#include <stdio.h>
#define ROUNDS 20
static void spin(void) __asm__("\"<img src=x onerror=alert(1)>\"");
__attribute__((noinline)) static void spin(void)
{
    for (volatile long i = 0; i < ROUNDS * 100000L; i++)
        continue;
}
int main(int argc, char **argv)
{
    if (argc == 1)
        spin();
    printf("cost: %d\n", argc == 1 ? ROUNDS : 5);
}
EOF
}

tidy() {
    for _ in 1 2; do
        echo "/* $RANDOM */" >>main.c
        save Tidy
    done
}

setup_file() {
    export BATS_NO_PARALLELIZE_WITHIN_FILE=true
    local BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR
    service_setup
    echo 'sandbox: false' >>"$PERFBISECT_HOME/daemon.yml"
    git branch -m '<b>main</b>'
    git remote add origin git@forge.invalid:team/project.git
    write_config "loop: {run: ./prog, pattern: 'cost: (\d+)'}" \
        "<i>idle: {run: ./prog idle, pattern: 'cost: (\d+)'}"
    echo 'build: cc -O1 main.c -o prog' >>.perfbisect.yml
    write_program && save 'Add the program'
    perfbisect hook install
    start_daemon
    settle '<b>main</b>'
    stop_daemon

    tidy
    echo '#error <script>alert(2)</script>' >>main.c && save Break
    BROKEN=$(git rev-parse HEAD)
    sed -i '$d' main.c && tidy
    sed -i 's/ROUNDS 20/ROUNDS 60/' main.c
    GIT_AUTHOR_NAME='A &amp; B' save 'Spin <script>alert(3)</script> *more*'
    SLOW=$(git rev-parse HEAD)
    tidy
    start_daemon
    settle '<b>main</b>'
    post jobs '{"project": 1, "kind": "track", "older": "HEAD~8", "newer": "HEAD", "benchmarks": ["loop"]}'
    settle '<b>main</b>'
    generate_series long 10000 1 1
    generate_series wide 40 500 1

    export BROKEN SLOW
    node "$BATS_TEST_DIRNAME/web/browser.js" >"$BATS_FILE_TMPDIR/browser" 3>&- &
    CHROMIUM_PID=$!
    wait_until grep -q '^http:' "$BATS_FILE_TMPDIR/browser"
    TOKEN=$(perfbisect token) BROWSER=$(cat "$BATS_FILE_TMPDIR/browser")
    export URL TOKEN BROWSER
}

teardown_file() {
    kill "$CHROMIUM_PID" || true
    wait "$CHROMIUM_PID" || true
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR service_teardown
}

teardown() {
    [ -z "${CLUSTER:-}" ] || { service_teardown && stop_cluster; }
}

check() {
    curl -sS --noproxy '*' --fail-with-body "$BROWSER/?name=$1&url=$URL&token=$TOKEN"
}

@test "signing in leads on to the page that was asked for, and signing out ends it" {
    check signIn
}

@test "the overview puts the regression first, and filters its benchmarks" {
    check overview
}

@test "a regression shows its evidence as text, and is copied as Markdown" {
    check regression
}

@test "triage is stored, and shows on another page at once" {
    check triage
}

@test "a range dragged on the chart is bisected, live" {
    check bisectFromChart
}

@test "a chart of 10,000 commits zooms and selects by keyboard, and keeps that in its address" {
    check chartByKeyboard
}

@test "two revisions are compared, and a failed build shows its log" {
    check compare
}

@test "a job is cancelled from the list" {
    check cancel
}

@test "the overview shows a cluster's nodes and their jobs" {
    service_setup
    start_cluster "$BATS_TEST_TMPDIR/slurm" 2
    scontrol update NodeName=n2 State=drain Reason=test
    echo 'slurm: {partition: bench, nodes: 2}' >>"$PERFBISECT_HOME/daemon.yml"
    echo 'build: sleep 600' >>.perfbisect.yml && save Wait
    perfbisect hook install
    start_daemon
    TOKEN=$(perfbisect token) check cluster
}

@test "every view fits a phone in both themes, and a missing one says so" {
    check everyView
}

@test "the dashboard's files total under 200 KB" {
    total=0
    for file in "$BATS_TEST_DIRNAME"/../web/dashboard/* uPlot.iife.min.js uPlot.min.css; do
        size=$(curl -fsS --noproxy '*' -o /dev/null -w '%{size_download}' \
            -H "Authorization: Bearer $TOKEN" "$URL/files/${file##*/}")
        total=$((total + size))
    done
    ((total > 0 && total < 200000))
}
