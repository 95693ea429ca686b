#!/usr/bin/env bats
# What goes wrong around the daemon gives a clear message, and loses nothing.
# shellcheck disable=SC2154

load service

setup() {
    service_setup
    economize
    DATABASE=$PERFBISECT_HOME/perfbisect.db
}

teardown() { service_teardown; }

# all_refuse PATTERN [WRAPPER...]: each command that writes fails so, and leaves the database alone.
all_refuse() {
    local before command
    before=$(cksum <"$DATABASE")
    for command in 'daemon --listen 127.0.0.1:0' 'hook install' track gc init; do
        # shellcheck disable=SC2086
        run -2 --separate-stderr "${@:2}" perfbisect $command
        # shellcheck disable=SC2053
        [[ $stderr == *$1* ]] || { echo "$command: $stderr" && return 1; }
    done
    [ "$(cksum <"$DATABASE")" = "$before" ]
}

@test "a state folder or a database that cannot be written" {
    perfbisect hook install
    user=(unshare --map-user=1000 --map-group=1000)
    chmod 400 "$DATABASE"
    all_refuse "$DATABASE*Check its permissions" "${user[@]}"
    chmod -R a-w "$PERFBISECT_HOME"
    all_refuse "$PERFBISECT_HOME*Permission denied*PERFBISECT_HOME" "${user[@]}"
    chmod -R u+w "$PERFBISECT_HOME"
    start_daemon
    settle
    [ "$(levels)" = 100 ]
}

@test "a database from a newer version" {
    perfbisect backup ../copy.db
    cp ../copy.db "$DATABASE"
    sql 'PRAGMA user_version = 99'
    all_refuse 'format 99*Upgrade perfbisect'
}

@test "a database that is damaged in the middle is named, not backed up, and can be restored" {
    perfbisect track
    perfbisect backup ../good.db
    page=$(sql "SELECT rootpage FROM sqlite_schema WHERE name = 'project'")
    yes | dd of="$DATABASE" bs=4096 seek=$((page - 1)) count=1 conv=notrunc status=none
    all_refuse 'damaged: restore a backup'
    run -2 perfbisect backup ../bad.db
    [[ $output == *damaged* && -z $(compgen -G '../bad.db*') ]]
    run -2 perfbisect export
    [[ $output == *damaged* ]]
    rm "$DATABASE"*
    cp ../good.db "$DATABASE"
    [ "$(perfbisect export points | jq '.points | length')" = 1 ]
}

@test "a repository that vanishes in a bisection is waited for, and not taken for the one around it" {
    git init -q ..
    printf '[ ! -e trap ] || [ -e %q ] || mv %q %q\n' "$BATS_TEST_TMPDIR"/{gone,repo/.git,gone} >>bench.sh
    save Trap
    watch
    git switch -qc work
    touch trap
    harmless 1 && save 'Set the trap'
    culprit=$(set_cost 1200)
    rm trap
    save 'Clear the trap'
    git switch -q main
    git merge -q work
    wait_until logged "will be tried again: The repository $PWD is gone"
    sql_is "SELECT state, error LIKE '%hook remove%' FROM job WHERE kind = 'bisect'" 'queued|1'
    mv ../gone .git
    mkdir ../gone
    settle
    [ "$(regressions)" = "open $culprit" ]
    sql_is 'SELECT count(*) FROM build WHERE failure IS NOT NULL' 0
    sql_is 'SELECT count(*) FROM project' 1
}

@test "a repository that is gone for good can be dropped" {
    perfbisect hook install
    cd ..
    rm -rf repo
    start_daemon
    wait_until logged 'will be tried again'
    perfbisect hook remove --repo repo
    wait_until sql_is 'SELECT state, settled, watched FROM job JOIN project ON project = project.id' \
        'cancelled|1|0'
}

@test "a push is measured once a full disk has room again" {
    echo 'build: head -c 2000000 /dev/zero >large' >>.perfbisect.yml
    save Large
    perfbisect hook install
    mkdir -p "$PERFBISECT_HOME/cache"
    # shellcheck disable=SC2016
    start_daemon unshare -rm sh -c 'mount -t tmpfs -o size=10m tmpfs "$0" &&
        head -c 9000000 /dev/zero >"$0/ballast" && exec "$@"' "$PERFBISECT_HOME/cache"
    wait_until logged 'will be tried again.*disk is full'
    rm "/proc/$DAEMON/root$PERFBISECT_HOME/cache/ballast"
    settle
    [ "$(levels)" = 100 ]
}

@test "a remote that never answers does not hold up the hooks" {
    node -e 'const server = require("net").createServer(() => console.log("called"))
        .listen(0, "127.0.0.1", () => console.log(server.address().port))' >../port 3>&- &
    # shellcheck disable=SC2034
    RECEIVER=$!
    wait_until test -s ../port
    echo "repositories: git://127.0.0.1:$(cat ../port)/silent" >>"$PERFBISECT_HOME/daemon.yml"
    watch
    wait_until grep -q called ../port
    harmless 1
    settle
    [ "$(levels)" = "100 100" ]
}

@test "many commands at once on a new state folder all succeed, and agree" {
    harmless 2
    pids=()
    for n in 1 2; do
        for command in token 'hook install' 'track HEAD~2..HEAD' 'track --queue HEAD~1..' gc export \
            "backup ../copy$n"; do
            # shellcheck disable=SC2086
            perfbisect $command >"../${command%% *}$n.out" 3>&- &
            pids+=($!)
        done
    done
    for pid in "${pids[@]}"; do
        wait "$pid"
    done
    cmp ../token{1,2}.out
    [ "$(grep -c perfbisect-spool .git/hooks/post-commit)" = 1 ]
    [ "$(levels)" = "100 100 100" ]
    sql_is "SELECT count(*) FROM job WHERE state = 'queued'" 2
}

# Each kill comes at a random moment of starting, measuring, bisecting or notifying.
@test "kill -9 at any moment loses no job, sample or notification" {
    kills=6
    # A notification takes a while, and fails if the daemon that sent it is dead by then.
    cat >../notify <<EOF
daemon=\$(cat '$BATS_TEST_TMPDIR/pid') && sleep 0.5 && kill -0 \$daemon && cat >>'$NOTIFIED'
EOF
    echo "notify: {command: sh $BATS_TEST_TMPDIR/notify}" >"$PERFBISECT_HOME/daemon.yml"
    economize
    [ -z "${CHECK_FULL:-}" ] || kills=100
    perfbisect hook install
    rows() { sql "SELECT 'job', id FROM job; SELECT job, pair, side, taken FROM sample"; }
    culprits=() cost=1000
    for ((n = 0; n < kills; n++)); do
        if sql_is 'SELECT count(*) FROM regression WHERE announced' ${#culprits[@]}; then
            harmless 2
            cost=$((cost + cost / 5))
            culprits+=("$(set_cost "$cost")")
        fi
        launch_daemon
        echo "$DAEMON" >../pid
        ((n % 5)) || perfbisect track --queue --json HEAD~1 | jq .job >>../accepted
        sleep "0.$((RANDOM % 10))$((RANDOM % 10))"
        rows >>../seen
        kill -9 "$DAEMON"
        wait "$DAEMON" || true
        sql_is 'PRAGMA integrity_check; PRAGMA foreign_key_check' ok
        sql "SELECT coalesce((SELECT 'notifying' FROM notification),
            (SELECT kind FROM job WHERE state = 'running'), 'other')" >>../moments
    done
    start_daemon
    echo "$DAEMON" >../pid
    settle
    echo "# $kills kills: $(sort ../moments | uniq -c | xargs); ${#culprits[@]} culprits," \
        "$(wc -l <"$NOTIFIED") notifications, $(sort -u ../seen | wc -l) jobs and samples" >&3
    [ -z "$(comm -23 <(sort -u ../seen) <(rows | sort))" ]
    sql_is "SELECT count(*) FROM job WHERE id IN ($(paste -sd, ../accepted)) AND state != 'done'" 0
    sql_is "SELECT count(*) FROM job WHERE state = 'failed'" 0
    sql_is 'SELECT count(*) FROM regression' ${#culprits[@]}
    [ "$(jq -rs 'unique_by(.id)[].regression.culprit' "$NOTIFIED" | xargs)" = "${culprits[*]}" ]
}
