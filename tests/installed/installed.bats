#!/usr/bin/env bats
# The installation whose programs are first on PATH. `make installcheck` runs this.

load ../helpers

setup() {
    isolate
    new_repo
}

teardown() {
    [ -z "${daemon:-}" ] || { kill "$daemon" && wait "$daemon"; } || true
}

@test "it bisects a C program, and the dashboard serves the result" {
    c_history 100 100 150 150
    run -0 --separate-stderr perfbisect run c1..c4 --json "${COST[@]}" --build make -- ./prog
    blames c3
    [ "$(field '.changes[0].cause')" = code ]

    local log=$BATS_TEST_TMPDIR/log url
    perfbisect daemon --listen 127.0.0.1:0 > "$log" 2>&1 3>&- &
    daemon=$!
    wait_until grep -q http://127 "$log"
    url=$(grep -om1 'http://127[0-9.:]*' "$log")
    get() { curl -fsS -H "Authorization: Bearer $(perfbisect token)" "$url$1"; }
    [[ $(get /) == *files/main.js* ]]
    [[ $(get /files/uPlot.iife.min.js) == *uPlot* ]]
    [[ $(get /api/v1/jobs/1) == *"$(id_of c3)"* ]]
}

@test "pbvm runs Lua" {
    [ "$(pbvm -e 'print(6 * 7)')" = 42 ]
}

@test "the unit starts the installed program, and the manual is there" {
    local program prefix
    program=$(command -v perfbisect)
    prefix=${program%/bin/*}
    grep -sqxF "ExecStart=$program daemon" "$prefix"/{share,lib}/systemd/user/perfbisect.service
    [ -s "$prefix/share/doc/perfbisect/docs/installing.md" ]
    ls "$prefix"/share/man/man1/{perfbisect,pbvm}.1*
}
