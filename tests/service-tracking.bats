#!/usr/bin/env bats
# From a push to a named culprit: series, regressions and notifications.

load service

# Only the first test has the default settings.
setup() {
    service_setup
    [[ $BATS_TEST_DESCRIPTION == "a push to a bare"* ]] || economize
}

teardown() { service_teardown; }

# Runs a command, and lets the daemon see its commits as one push.
as_one_push() {
    git switch -qc work
    "$@"
    git switch -q main
    git merge -q work
    git branch -qd work
    settle
}

slow_among_harmless() {
    harmless 17
    culprit=$(set_cost 1100 'Check <!channel> & more')
    harmless 12
}

@test "a push to a bare repository gives one regression and one notification, and a fix closes it" {
    git clone -q --bare . ../server.git
    perfbisect hook install --repo ../server.git
    slow_among_harmless
    git push -q ../server.git main
    start_daemon
    settle
    [ "$(regressions)" = "open $culprit" ]
    [ "$(jq -r .regression.culprit "$NOTIFIED")" = "$culprit" ]
    api regressions/1 | jq -e .job >../job
    api "jobs/$(<../job)/report" | jq -e '.changes[0].explanation'
    [[ $(jq -r .text "$NOTIFIED") == *"loop got worse by"*"Check &lt;!channel&gt; &amp; more"* ]]

    harmless 1
    git push -q ../server.git main
    settle
    [ "$(regressions)" = "open $culprit" ]
    fix=$(set_cost 1000)
    git push -q ../server.git main
    settle
    [ "$(regressions)" = "fixed $culprit" ]
    sql_is 'SELECT fixed_by FROM regression' "$fix"
    [ "$(levels)" = "100 110 110 100" ]
    [ "$(wc -l <"$NOTIFIED")" = 1 ]
}

@test "a long harmless push costs one comparison, and one of documents costs none" {
    touch README
    save Readme
    watch
    as_one_push harmless 40
    sql_is 'SELECT count(DISTINCT revision), count(DISTINCT purpose) FROM sample' '2|1'
    samples=$(sql 'SELECT count(*) FROM sample')
    echo words >README
    save Document
    settle
    sql_is 'SELECT count(*) FROM sample' "$samples"
    [ "$(levels)" = "100 100 100" ]
    [ -z "$(regressions)" ]
}

@test "one commit that slows several benchmarks is one regression, on every branch" {
    echo 500 >other
    write_config {a,b,c}": {run: bash bench.sh cost, pattern: 'cost: (\d+)'}" \
        "d: {run: bash bench.sh other, pattern: 'cost: (\d+)'}"
    echo "branches: [main, 'release*']" >>.perfbisect.yml
    save Benchmarks
    git branch release-1
    watch
    two() { culprit=$(set_cost 1200) && harmless 1; }
    as_one_push two
    git switch -q release-1
    git merge -q --no-ff -m Merge main
    settle release-1
    [ "$(regressions)" = "open $culprit" ]
    [ "$(jq -c '[.regression.changes[].benchmark] | sort' "$NOTIFIED")" = '["a","b","c"]' ]

    git switch -q main
    set_cost 1000
    settle
    [ "$(regressions)" = "open $culprit" ]
    git branch -qD release-1
    harmless 1
    settle
    [ "$(regressions)" = "fixed $culprit" ]
}

@test "a slowdown that the comparisons have no time to prove is left to a bisection" {
    echo 'budget: 0.01ms' >>.perfbisect.yml
    save Hurry
    perfbisect track
    culprit=$(set_cost 1200)
    run --separate-stderr perfbisect track --json
    [ "$(field .verdict)" = inconclusive ]
    sql_is 'SELECT kind, (SELECT count(*) FROM regression) FROM change' 'suspected|0'
    sql "UPDATE job SET config = json_remove(config, '$.budget')"
    watch
    [ "$(regressions)" = "open $culprit" ]
    harmless 1
    settle
    sql_is "SELECT count(*) FROM job WHERE kind = 'bisect'" 1
}

@test "a person's bisection names the culprit of a regression that had only its range" {
    perfbisect track
    harmless 1
    culprit=$(set_cost 1200)
    harmless 1
    perfbisect track
    sql "UPDATE job SET config = json_set(config, '$.budget', 1e-5) WHERE kind = 'bisect'"
    watch
    [ "$(regressions)" = "open null" ]
    [[ $(jq -r .summary "$NOTIFIED") == *"somewhere in"* ]]
    api jobs -d '{"project": 1, "kind": "bisect", "older": "main~3", "newer": "main"}'
    settle
    [ "$(regressions)" = "open $culprit" ]
    sql_is 'SELECT older, newer FROM change' '2|3'
}

@test "small steps that add up are caught" {
    watch
    for cost in 1010 1020 1040; do
        set_cost $cost
        settle
    done
    [ "$(levels)" = "100 101 102 104" ]
    [[ $(regressions) == *open* ]]
}

@test "a speed-up, a new definition and a broken build alert nobody" {
    watch
    set_cost 800
    settle
    echo 2000 >large
    write_config "loop: {run: bash bench.sh large, pattern: 'cost: (\d+)'}"
    echo 'build: test ! -e broken' >>.perfbisect.yml
    save 'A larger workload'
    settle
    touch broken
    save Break
    settle
    rm broken
    save Mend
    settle
    [ "$(levels)" = "100 80 200 200" ]
    sql_is "SELECT count(*) FROM segment JOIN series ON series = series.id WHERE followed" 2
    sql_is 'SELECT subject FROM line WHERE failure IS NOT NULL' Break
    sql_is 'SELECT kind FROM change' faster
    [ ! -s "$NOTIFIED" ]
}

@test "a force push drops its commits' points and regression, even once they are pruned" {
    watch
    culprit=$(set_cost 1200)
    settle
    [ "$(regressions)" = "open $culprit" ]
    stop_daemon
    git reset -q --hard HEAD~1
    git reflog expire --expire=now --all
    rm .git/ORIG_HEAD
    git gc -q --prune=now
    harmless 2
    second=$(set_cost 1500)
    start_daemon
    settle
    [ "$(levels)" = "100 150" ]
    [ "$(regressions)" = "open $second fixed $culprit" ]
}

@test "a force push that is undone costs no point, and opens its regression again" {
    watch
    culprit=$(set_cost 1200)
    settle
    harmless 1
    settle
    tip=$(git rev-parse HEAD)
    git reset -q --hard HEAD~2
    .git/hooks/post-rewrite
    settle
    [ "$(levels), $(regressions)" = "100, fixed $culprit" ]
    git merge -q "$tip"
    settle
    [ "$(levels), $(regressions)" = "100 120 120, open $culprit" ]
    harmless 1
    settle
    [ "$(levels)" = "100 120 120 120" ]
    sql_is "SELECT count(*) FROM job WHERE kind = 'bisect'" 2
}

@test "a change of code placement alone is shown, and alerts nobody" {
    # The cost follows the address of main(), which each byte before it moves.
    place() {
        printf '%s\n' '#include <stdio.h>' "__asm__(\".text; .balign 16; .skip $1\");" \
            'int main(void) { printf("cost: %d", (long)main / 16 % 2 ? 1200 : 1000); }' >main.c
        save "Skip $1"
    }
    write_config "loop: {run: ./prog, pattern: 'cost: (\d+)'}"
    echo 'build: cc -fno-toplevel-reorder -o prog main.c' >>.perfbisect.yml
    place 16
    watch
    place 32
    settle
    sql_is 'SELECT kind FROM change' layout
    [ "$(levels)" = "100 100" ]
    sql_is "SELECT count(*) FROM job WHERE kind = 'bisect'" 0
    [ ! -s "$NOTIFIED" ]
}

@test "track fills a history coarse to fine, and the daemon bisects the step that stays" {
    harmless 1
    set_cost 1300
    harmless 1
    set_cost 1000
    harmless 1
    culprit=$(set_cost 1100)
    harmless 2
    run -0 perfbisect track HEAD~8..HEAD
    [[ $output == *"9 measured, 0 measured before"* ]]
    [ "$(levels)" = "100 100 130 130 100 100 110 110 110" ]
    sql_is "SELECT group_concat(position) FROM (SELECT position FROM build
        JOIN line USING (revision) ORDER BY build.rowid LIMIT 3)" 9,1,5
    run -0 perfbisect track HEAD~8..
    [[ $output == *"0 measured, 9 measured before"* ]]
    start_daemon
    settle
    [ "$(regressions)" = "open $culprit" ]
}

@test "imported numbers raise a suspicion, and only paired runs blame a commit" {
    harmless 11
    for back in {11..0}; do
        echo "cost: $((back < 6 ? 1500 + back : 1000 + back))" >../result
        perfbisect import ../result --rev HEAD~"$back" --benchmark loop --pattern 'cost: (\d+)'
    done
    start_daemon
    settle
    sql_is "SELECT verdict FROM job WHERE kind = 'bisect'" no-change
    sql_is 'SELECT kind FROM change' dismissed
    [ -z "$(regressions)" ]
}

@test "a polled URL is tracked, and a webhook that fails is tried again" {
    node -e 'let calls = 0; const fs = require("fs");
        const server = require("http").createServer((request, response) => {
            response.statusCode = ++calls < 2 ? 503 : 200;
            request.on("data", data => calls < 2 || fs.appendFileSync(process.argv[1], data));
            request.on("end", () => response.end());
        }).listen(0, "127.0.0.1", () => console.log(server.address().port));' \
        "$NOTIFIED" >../port 3>&- &
    # shellcheck disable=SC2034
    RECEIVER=$!
    wait_until test -s ../port
    cat >"$PERFBISECT_HOME/daemon.yml" <<EOF
repositories: file://$PWD
poll: 1s
sandbox: false
explain: false
notify: {webhook: 'http://127.0.0.1:$(cat ../port)/secret-path', fixed: true}
EOF
    no_proxy=127.0.0.1 start_daemon
    settle
    set_cost 1200
    settle
    set_cost 1000
    settle
    [ "$(jq -r .event "$NOTIFIED" | xargs)" = "regression fixed" ]
    grep -q 'status 503' ../daemon.log
    run -1 grep secret-path ../daemon.log
}

@test "a repository that daemon.yml no longer lists is no longer watched" {
    git clone -q . ../hooked
    perfbisect hook install --repo ../hooked
    echo "repositories: [$PWD, $BATS_TEST_TMPDIR/hooked]" >>"$PERFBISECT_HOME/daemon.yml"
    start_daemon
    wait_until sql_is 'SELECT sum(watched) FROM project' 2
    stop_daemon
    : >"$PERFBISECT_HOME/daemon.yml"
    start_daemon
    sql_is 'SELECT name FROM project WHERE watched' hooked
}

@test "a figure of zero is a point like any other" {
    set_cost 0
    watch
    harmless 1
    settle
    culprit=$(set_cost 1000)
    settle
    [ "$(regressions)" = "open $culprit" ]
    set_cost 0
    settle
    set_cost 3000
    settle
    sql_is "SELECT group_concat(round(point.value / 1e7), ' ') FROM point JOIN series ON series = id
        WHERE followed" '0.0 0.0 1.0 0.0 3.0'
}
