#!/usr/bin/env bats
# Who gets in, and what happens to requests that are malformed, too large or too slow.

load service
load web

setup() {
    service_setup
}

teardown() {
    service_teardown
}

# raw TEXT: sends it as it is, and prints the status.
raw() {
    local socket code
    exec {socket}<>"/dev/tcp/127.0.0.1/${URL##*:}"
    printf '%b' "$1" >&"$socket"
    read -r -t 30 _ code _ <&"$socket"
    exec {socket}>&-
    echo "$code"
}

# hmac KEY TEXT ENCODING, where the key is in base64.
hmac() {
    node -e 'const [key, text, encoding] = process.argv.slice(1);
        console.log(require("crypto").createHmac("sha256", Buffer.from(key, "base64")).update(text).digest(encoding))' "$@"
}

@test "everything but the health check and signing in needs the token" {
    start_daemon
    token=$(perfbisect token)
    gives 200 /api/v1/health
    for path in / /jobs/1 /files/main.js /nothing /api/v1/{jobs,events,openapi.json,series/1/points}; do
        gives 401 "$path"
        gives 401 "$path?token=$token"
    done
    for wrong in '' "${token%?}" "${token}0" "$token$token"; do
        gives 401 /api/v1/jobs -H "Authorization: Bearer $wrong"
    done
    gives 200 /api/v1/jobs -H "authorization: bearer  $token "
    gives 200 /api/v1/jobs -I -H "Authorization: Bearer $token"
}

@test "the sign-in link sets a cookie, which writes only from the dashboard's own pages" {
    start_daemon
    token=$(perfbisect token)
    jar=$BATS_TEST_TMPDIR/jar
    curl -fsS --noproxy '*' -c "$jar" -D "$jar.headers" "$(sed -n 's/^Sign in at //p' "$BATS_TEST_TMPDIR/daemon.out")"
    grep -q '^Set-Cookie: .*HttpOnly; SameSite=Lax' "$jar.headers"
    run grep -c "$token" "$jar"
    [ "$output" = 0 ]
    gives 200 /api/v1/jobs -b "$jar"
    gives 401 /api/v1/jobs/999/cancel -X POST -b "$jar"
    gives 404 /api/v1/jobs/999/cancel -X POST -b "$jar" -H "Origin: $URL"
    for origin in null http://127.0.0.1:1 https://other.invalid; do
        gives 403 /api/v1/jobs/999/cancel -X POST -b "$jar" -H "Origin: $origin"
        gives 403 /api/v1/jobs -b "$jar" -H "Origin: $origin"
    done

    gives 401 /sign-in -d token=wrong
    for next in '/jobs?state=done' //other.invalid '/\other.invalid' https://other.invalid $'/\r\nA: b'; do
        curl -fsS --noproxy '*' -w '%header{location} ' --data-urlencode "next=$next" -d "token=$token%0A" "$URL/sign-in"
    done >"$jar.places"
    [ "$(cat "$jar.places")" = '/jobs?state=done / / / / ' ]
    curl -fsS --noproxy '*' "$URL/sign-in?next=/%22%3E%3Cb%3E" | grep -F 'value="/&quot;&gt;&lt;b&gt;"'
}

@test "public reads change nothing, and only known hosts are answered" {
    printf 'public-reads: true\nurl: https://Perf.invalid:443/\n' >>"$PERFBISECT_HOME/daemon.yml"
    start_daemon
    gives 200 /
    gives 200 /api/v1/regressions
    gives 401 /api/v1/jobs -d '{}'
    gives 401 /api/v1/regressions/1 -X PATCH -d '{}'
    gives 401 '/api/v1/projects/1/imports?revision=main' -d '[]'
    for host in localhost:1 '[::1]:1' PERF.invalid; do
        gives 200 /api/v1/jobs -H "Host: $host"
    done
    for host in other.invalid localhost.other.invalid 127.0.0.1.other.invalid; do
        gives 403 /api/v1/health -H "Host: $host"
    done
    gives 200 /api/v1/jobs -H 'Origin: https://perf.invalid'
    curl -fsS --noproxy '*' -D- -H 'Host: perf.invalid' "$URL/sign-in?token=$(perfbisect token)" | grep '; Secure'
}

@test "only a webhook with the secret has the daemon look" {
    hook=/api/v1/projects/1/webhook body='{"ref": "refs/heads/main"}'
    echo "repositories: [$PWD]" >>"$PERFBISECT_HOME/daemon.yml"
    start_daemon
    gives 403 "$hook" -d "$body" -H 'X-Gitlab-Token;'
    stop_daemon
    key=$(printf 'a secret' | base64) secret=whsec_$key
    echo "webhook-secret: $secret" >>"$PERFBISECT_HOME/daemon.yml"
    start_daemon
    settle

    github=(-H 'X-GitHub-Event: push' -H "X-Hub-Signature-256: sha256=$(hmac "$(printf %s "$secret" | base64)" "$body" hex)")
    gitlab=(-H 'X-Gitlab-Event: Push Hook' -H "X-Gitlab-Token: $secret")
    signed=(-H 'X-Gitlab-Event: Push Hook' -H 'Webhook-Id: 7' -H 'Webhook-Timestamp: 9'
        -H "Webhook-Signature: v1,old v1,$(hmac "$key" "7.9.$body" base64)")
    gives 401 "$hook" -d "$body" -H 'X-GitHub-Event: push' -H "Authorization: Bearer $(perfbisect token)"
    gives 401 "$hook" -d "$body " "${github[@]}"
    gives 401 "$hook" -d "$body " "${signed[@]}"
    gives 401 "$hook" -d "$body" -H 'X-Gitlab-Event: Push Hook' -H 'X-Gitlab-Token: wrong'
    gives 200 "$hook" -d "$body" -H 'X-Gitlab-Event: Issue Hook' -H "X-Gitlab-Token: $secret"
    gives 404 /api/v1/projects/9/webhook -d "$body" "${github[@]}"

    harmless 1 && gives 202 "$hook" -d "$body" "${github[@]}" && settle
    harmless 1 && gives 202 "$hook" -d "$body" "${gitlab[@]}" && settle
    harmless 1 && gives 202 "$hook" -d "$body" "${signed[@]}" && settle
    answer_is branches/1 .tip "$(git rev-parse main)"
}

@test "malformed and oversized requests get their 4xx" {
    start_daemon
    for path in 'jobs?'{limit=0,limit=201,limit=x,cursor=1e3,state=nope,stat=done,project=-1,x,%zz=1} \
        'series?'{search=%ff,search=a%00b,followed=maybe} projects/1/commit jobs/1/log; do
        refused 400 "$path"
    done
    for path in nothing jobs/{x,-1,1.5,99999999999999999999,999,999/pairs,999/builds,999/diff} \
        series/999/points branches/999/commits regressions/999 ../../files/%2e%2e%2ftoken; do
        refused 404 "$path" --path-as-is
    done
    refused 405 jobs -X DELETE
    refused 411 jobs -H 'Transfer-Encoding: chunked' -d '{}'
    refused 414 "jobs?state=$(printf '%05000d' 0)"

    start="HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer $(perfbisect token)\r\n"
    [ "$(raw "POST /api/v1/jobs ${start}Content-Length: 65537\r\n\r\n")" = 413 ]
    [ "$(raw "POST /api/v1/projects/1/imports ${start}Content-Length: 9000000000\r\n\r\n")" = 413 ]
    [ "$(raw "POST /api/v1/jobs ${start}Content-Length: -1\r\n\r\n")" = 400 ]
    [ "$(raw "POST /api/v1/jobs ${start}Content-Length: 1\r\nContent-Length: 2\r\n\r\n")" = 400 ]
    [ "$(raw "GET /api/v1/jobs ${start}Host: localhost\r\n\r\n")" = 400 ]
    [ "$(raw "GET /api/v1/jobs ${start}No colon\r\n\r\n")" = 400 ]
    [ "$(raw "GET /api/v1/jobs ${start}A: $(printf '%032500d' 0)\r\n\r\n")" = 200 ]
    [ "$(raw "GET /api/v1/jobs ${start}A: $(printf '%033000d' 0)\r\n\r\n")" = 431 ]
    [ "$(raw 'GET /api/v1/health HTTP/1.1\r\n\r\n')" = 400 ]
    [ "$(raw 'GET / NONSENSE\r\n\r\n')" = 400 ]
    gives 200 /api/v1/health
}

@test "slow requests get 408 and streams have a limit, while others are served" {
    start_daemon
    run node "$BATS_TEST_DIRNAME/web/crowd.js" "$URL" "$(perfbisect token)"
    [ "$status" = 0 ]
    gives 200 /api/v1/health
}
