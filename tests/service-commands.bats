#!/usr/bin/env bats
# init, hook, doctor, backup, export and gc.

load service

setup() { service_setup; }
teardown() { service_teardown; }

REQUEST=.git/perfbisect-spool/request

@test "hooks leave a request on commit, merge and rewrite, and are removed without a trace" {
    before=$(find .git/hooks .git/perfbisect-spool 2>/dev/null | sort)
    perfbisect hook install
    perfbisect hook install
    [ "$(grep -c perfbisect-spool .git/hooks/post-commit)" = 1 ]
    git switch -qc side
    harmless 1
    rm $REQUEST
    git switch -q main
    git merge -q side
    rm $REQUEST
    .git/hooks/post-rewrite amend </dev/null
    [ -e $REQUEST ]
    perfbisect hook remove
    [ "$(find .git/hooks .git/perfbisect-spool 2>/dev/null | sort)" = "$before" ]
}

@test "existing hooks keep their arguments, input and text, under core.hooksPath too" {
    hooks="$BATS_TEST_TMPDIR/my hooks"
    mkdir "$hooks"
    git config core.hooksPath "$hooks"
    printf '#!/bin/bash -e\necho shell >>../ran\nexit 0\n' >"$hooks/post-commit"
    # shellcheck disable=SC2016
    printf '#!/usr/bin/perl\nopen F, ">>../ran"; print F "$ARGV[0] ", length(<STDIN>), "\\n";\n' \
        >"$hooks/post-rewrite"
    printf '#!/bin/sh\necho disabled >>../ran\n' >"$hooks/post-merge"
    chmod +x "$hooks/post-commit" "$hooks/post-rewrite"
    cp -a "$hooks" ../original

    perfbisect hook install
    git commit -q --amend -m Again
    "$hooks/post-merge"
    [ "$(cat ../ran)" = $'shell\namend 82' ]
    [ -e $REQUEST ]
    perfbisect hook remove
    diff -r "$hooks" ../original
}

@test "a hook is silent and harmless where the spool is gone or holds a link" {
    perfbisect hook install
    echo precious >../file
    ln -s "$BATS_TEST_TMPDIR/file" $REQUEST
    run -0 git commit -q --allow-empty -m One
    [ "$output$(cat ../file)" = precious ]
    rm -r .git/perfbisect-spool
    run -0 .git/hooks/post-commit
    [ -z "$output" ]
}

@test "init finds the build system, and tries the config that it writes" {
    rm .perfbisect.yml
    echo 'int main(void) { return 0; }' >program.c
    echo 'program: program.c' >Makefile
    save Make
    run -0 perfbisect init -- ./program 'a: b' '#c'
    [[ $output == *"Found Makefile"*"It builds"*'"main" runs'* ]]
    [ ! -e program ]

    sed -i 's/^build: .*/build: exit 3/' .perfbisect.yml
    run -2 perfbisect init
    [[ $output == *Keeping*"does not build"*"exited 3"* ]]
    rm .perfbisect.yml
    run -0 perfbisect init
    [[ $output == *"add a benchmark"* ]]
}

@test "doctor names what is wrong, with the fix" {
    chmod 600 "$PERFBISECT_HOME/daemon.yml"
    echo 'listen: [' >"$PERFBISECT_HOME/daemon.yml"
    perfbisect token
    sqlite3 "$PERFBISECT_HOME/perfbisect.db" <"$BATS_TEST_DIRNAME/fixtures/format-1.sql"
    chmod 600 "$PERFBISECT_HOME/perfbisect.db"
    chmod 644 "$PERFBISECT_HOME/token"
    run -2 --separate-stderr perfbisect doctor --json
    jq -e '.checks | INDEX(.check) | .settings.status == "failed" and .database.status == "ok"
        and .notify.detail == "1 could not be delivered yet"
        and (.permissions.fix | test("chmod 600 .*/token")) and (.noise.detail | test("[0-9]%"))' \
        <<<"$output"
}

@test "a backup is private, restores, and overwrites nothing" {
    set_cost 1200
    perfbisect run HEAD~1..HEAD --no-explain
    perfbisect backup ../copy.db
    [ "$(stat -c %a ../copy.db)" = 600 ]
    run -2 perfbisect backup "$PERFBISECT_HOME/perfbisect.db"
    perfbisect export >../before.json
    rm -r "${PERFBISECT_HOME:?}"/*
    cp ../copy.db "$PERFBISECT_HOME/perfbisect.db"
    perfbisect export | cmp - ../before.json
    jq -e '.jobs[0].verdict == "found" and (.samples | any(.metric == "printed"))' ../before.json
}

@test "exports keep formulas and quotes as text" {
    write_config "'=1+\"2\",x': {run: bash bench.sh cost, pattern: 'cost: (\d+)'}"
    set_cost 1200
    perfbisect run HEAD~1..HEAD --no-explain
    perfbisect export samples --csv >../samples.csv
    [ "$(sqlite3 :memory: '.import --csv ../samples.csv t' 'SELECT DISTINCT benchmark FROM t')" = \
        "'=1+\"2\",x" ]
    [ "$(perfbisect export samples | jq -r '.samples[0].benchmark')" = '=1+"2",x' ]
}

@test "gc removes results only when asked, and never the current job" {
    set_cost 1200
    perfbisect run HEAD~1..HEAD --no-explain
    perfbisect run HEAD~1..HEAD --no-explain
    perfbisect gc
    [ -z "$(ls "$PERFBISECT_HOME/cache/builds")" ]
    sql_is 'SELECT count(DISTINCT job) FROM sample' 2
    sql 'UPDATE job SET updated = updated - 86400 * 10'
    perfbisect gc --older-than 11d
    sql_is 'SELECT count(*) FROM job' 2
    perfbisect gc --older-than 9d
    sql_is 'SELECT DISTINCT job FROM sample' 2
}

# A change to schema.sql that is no new step shows here, as a difference from a new database.
@test "a database of each earlier format opens whole" {
    shape() {
        sql "SELECT type, name FROM sqlite_schema ORDER BY name;
            SELECT part.name, info.name, info.type, \"notnull\", dflt_value, pk
            FROM sqlite_schema AS part, pragma_table_xinfo(part.name) AS info ORDER BY 1, 2"
    }
    perfbisect gc
    shape >../new
    for fixture in "$BATS_TEST_DIRNAME"/fixtures/format-*.sql; do
        rm "$PERFBISECT_HOME"/perfbisect.db*
        sqlite3 -bail "$PERFBISECT_HOME/perfbisect.db" <"$fixture"
        counts=$(sql "SELECT 'SELECT count(*) FROM ' || name || ';' FROM sqlite_schema WHERE type = 'table'")
        before=$(sql "$counts")
        perfbisect export >../all.json
        [ "$(sql "$counts")" = "$before" ]
        shape | diff - ../new
        jq -e '.regressions[0].subject == "Check the tag" and (.samples | length) > 100' ../all.json
        [ "$(levels)" = "100 120" ]

        start_daemon
        api jobs/4/report | jq -e '.verdict == "found"'
        wait_until logged 'Job 6: will be tried again: The repository /nonexistent/repo is gone'
        stop_daemon
    done
}
