# Calls on the daemon that service.bash starts.
# shellcheck shell=bash

# post PATH BODY
post() {
    api "$1" --data-binary "$2"
}

# answer_is PATH FILTER TEXT
answer_is() {
    [ "$(api "$1" | jq -r "$2")" = "$3" ]
}

# all_of PATH?QUERY FILTER: applies the filter to every page.
all_of() {
    local page cursor=
    while page=$(api "$1&cursor=$cursor") && jq -r "$2" <<<"$page"; do
        cursor=$(jq -e .next <<<"$page") || return 0
    done
}

# gives STATUS PATH [CURL OPTIONS...]: the status is a pattern. Nothing signs the request.
gives() {
    local code
    code=$(curl -sS --noproxy '*' -o "$BATS_TEST_TMPDIR/body" -w '%{http_code}' "$URL$2" "${@:3}")
    [[ $code =~ ^$1$ ]] || { echo "${*:2}: $code, not $1: $(cat "$BATS_TEST_TMPDIR/body")" && return 1; }
}

# refused STATUS PATH [CURL OPTIONS...]: the API refuses it despite the token, and says why.
refused() {
    gives "$1" "/api/v1/$2" -H "Authorization: Bearer $(perfbisect token)" "${@:3}" &&
        grep -q '^{"error":"..*"}$' "$BATS_TEST_TMPDIR/body"
}

# generate_series NAME COMMITS BENCHMARKS STRIDE
generate_series() {
    sqlite3 -bail -cmd '.timeout 10000' "$PERFBISECT_HOME/perfbisect.db" ".param set @name \"'$1'\"" \
        ".param set @commits $2" ".param set @benchmarks $3" ".param set @stride $4" \
        ".read '$(dirname "${BASH_SOURCE[0]}")/../bench/web-series.sql'"
}
