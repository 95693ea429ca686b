#!/usr/bin/env bats
# The API of a real daemon: what it serves, and what it lets people ask for.

load service
load web

setup() {
    service_setup
    perfbisect hook install
}

teardown() {
    service_teardown
}

@test "a bisection's answers have the described shape, events tell of it, and nothing shows the settings" {
    echo 'env: {PASSWORD: hunter2}' >>.perfbisect.yml
    save Settings
    start_daemon
    settle
    events=$BATS_TEST_TMPDIR/events
    api events -N >"$events" 3>&- &
    wait_until grep -q '^id:' "$events"
    culprit=$(set_cost 1300) && settle
    wait_until grep -q '^event: regression' "$events"
    wait_until grep -q '^data: .*"kind":"bisect","state":"done".*"verdict":"found"' "$events"

    job=$(api regressions | jq '.regressions[0].job')
    node "$BATS_TEST_DIRNAME/web/conform.js" "$URL" "$(perfbisect token)" "$job"
    answer_is "jobs/$job/report" '.changes[0].commits[0]' "$culprit"
    answer_is "jobs/$job/diff" '.files[0].hunks[0].text' $'-1000\n+1300'
    [ "$(all_of "jobs/$job/pairs?limit=7" '.pairs[].pair')" = "$(sql "SELECT DISTINCT pair FROM sample WHERE job = $job")" ]

    [ "$(sql "SELECT instr(config, 'hunter2') > 0 FROM job WHERE id = $job")" = 1 ]
    for path in projects branches branches/1 jobs "jobs/$job"{,/report,/pairs,/builds} series series/1; do
        api "$path" >>"$BATS_TEST_TMPDIR/served"
    done
    run -1 grep -e hunter2 -e "$PWD" "$BATS_TEST_TMPDIR/served" "$events"

    last=$(sql 'SELECT max(id) FROM news')
    api regressions/1 -X PATCH -d '{"state": "ignored", "note": "Known"}' | jq -e '.note == "Known"'
    answer_is 'regressions?state=open' '.regressions | length' 0
    refused 400 regressions/1 -X PATCH -d '{"state": "gone"}'
    api events -N -H "Last-Event-ID: $last" >"$events.resumed" 3>&- &
    wait_until grep -q '^event: regression' "$events.resumed"
    stop_daemon # with both streams open
}

@test "the OpenAPI file describes every route" {
    web=$BATS_TEST_DIRNAME/../web
    routes=$(sed -n 's/^ *{"\([A-Z]*\)", API "\([^"]*\)".*/\1 \2/p' "$web/routes.c")
    described=$(jq -r '.paths | to_entries[] | "\(.value | keys[] | ascii_upcase) \(.key)"' "$web/openapi.json")
    [ "$(sort <<<"$routes")" = "$(sort <<<"$described")" ]
}

@test "pages hold every row once, and filters narrow them" {
    start_daemon
    settle
    generate_series long 1200 7 1
    series=$(api 'series?search=LONG-003' | jq '.series[0].id')
    branch=$(api "series/$series" | jq .branch)

    [ "$(all_of "series?branch=$branch&limit=3" '.series[].benchmark' | xargs)" = "$(echo long-00{1..7})" ]
    [ "$(all_of "series/$series/points?limit=400" '.points.position[]' | sort -n)" = \
        "$(sql "SELECT position FROM point WHERE series = $series")" ]
    [ "$(all_of "series/$series/points?from=249&to=253&limit=2" '.points.position[]' | xargs)" = '252 253 249 250' ]
    [ "$(all_of "branches/$branch/commits?unbuildable=true&limit=1" '.commits[].position' | xargs)" = '751 251' ]
    [ "$(all_of "changes?branch=$branch&kind=Slower,layout&limit=2" '.changes[].id' | wc -l)" = 7 ]
    answer_is "changes?branch=$branch&kind=faster" '.changes | length' 0
    answer_is 'series?machine=elsewhere' '.series | length' 0
}

@test "imported results show at once, past the cache" {
    start_daemon
    settle
    for seconds in 2 3; do
        post 'projects/1/imports?revision=main' \
            "[{\"name\": \"parse\", \"unit\": \"s\", \"value\": $seconds}]" | jq -e '.figures == 1'
        series=$(api 'series?benchmark=parse' | jq '.series[0].id')
        answer_is "series/$series/points" '.points.value[0] + 0' "$seconds"
    done
    refused 400 'projects/1/imports?revision=main' -d 'no figures here'
    refused 400 'projects/1/imports?revision=main&format=nonsense' -d '[]'
    refused 404 'projects/1/imports?revision=nowhere' -d '[]'
}

@test "a job can name only configured benchmarks and real revisions" {
    start_daemon
    settle
    before=$(sql 'SELECT count(*) FROM job')
    good='{"project": 1, "kind": "compare", "older": "main", "newer": "main"}'
    for change in '.run = "touch x"' '.kind = "shell"' '.project = "1"' 'del(.older)' '.older = 7' \
        '.older = "main\u0000x"' '.benchmarks = "loop"' '.benchmarks = []' '.benchmarks = [1]' '[.]'; do
        refused 400 jobs -d "$(jq "$change" <<<"$good")"
    done
    refused '40[04]' jobs -d "$(jq '.benchmarks = ["touch x"]' <<<"$good")"
    for change in '.project = 9' '.newer = "nowhere"' '.branch = "nowhere"'; do
        refused 404 jobs -d "$(jq "$change" <<<"$good")"
    done
    for body in '' '{' "$good x" $'{"kind": "\xff"}' "$(printf '[%.0s' {1..500})"; do
        refused 400 jobs --data-binary "$body"
    done
    sql_is 'SELECT count(*) FROM job' "$before"
    post jobs $'\xef\xbb\xbf'"$good"$'\r\n' | jq -e '.kind == "compare"'
}

@test "a job is queued once, and can be cancelled until it ends" {
    start_daemon
    settle
    git switch -qc slow
    echo 'sleep 600' >>bench.sh && save Hang
    request='{"project": 1, "kind": "compare", "older": " main ", "newer": "slow"}'
    job=$(post jobs "$request" | jq .id)
    [ "$(post jobs "$request" | jq .id)" = "$job" ]
    wait_until answer_is 'jobs?state=running' '.jobs[0].id' "$job"
    answer_is 'jobs?project=1&state=Queued,%09running' '[.jobs[].id] | join(" ")' "$job"
    answer_is 'jobs?project=1&state=done,failed' '[.jobs[].id] | join(" ")' 1
    answer_is 'jobs?project=2' '.jobs | length' 0
    refused 404 "jobs/$job/report"
    post "jobs/$job/cancel" '' | jq -e '.state == "cancelled"'
    refused 409 jobs/1/cancel -X POST
    refused 404 jobs/999/cancel -X POST
}
