#!/usr/bin/env bats
# Whole bisections on repositories as people have them.

load helpers

setup() {
    isolate
    new_repo
}

# Commits c1 to c5 of a script that needs no build. c4 is the culprit.
script_history() {
    local number
    mkdir -p src
    for number in 1 2 3 4 5; do
        echo "echo cost: $((number < 4 ? 100 : 150)) # c$number" > src/bench.sh
        commit "c$number"
    done
    culprit=$(id_of c4)
}

# finds RANGE [OPTIONS]: that script's bisection names $culprit.
finds() {
    run -0 --separate-stderr perfbisect run "$@" --json "${COST[@]}" -- sh src/bench.sh
    [ "$(field '.changes[0].commits | join(" ")')" = "$culprit" ]
}

with_submodules() {
    git -c protocol.file.allow=always "$@"
}

teardown() {
    [ -z "${server:-}" ] || kill "$server"
}

@test "a dirty tree with an awkward path, from a subfolder, is left as it was" {
    new_repo "$BATS_TEST_TMPDIR/mon dépôt"
    export PERFBISECT_HOME="$BATS_TEST_TMPDIR/l'état à moi"
    script_history
    echo 'echo cost: 7' > src/bench.sh
    echo staged > staged && git add staged
    cd src
    before=$(find .. -type f -exec cksum {} + | sort)
    finds c1..c5
    [ "$(find .. -type f -exec cksum {} + | sort)" = "$before" ]
}

@test "bare, linked, sparse and blobless repositories" {
    script_history
    git config uploadpack.allowFilter true
    git clone -q --bare . ../bare
    git worktree add -q ../linked c2
    git clone -q --sparse . ../sparse
    git clone -q --filter=blob:none "file://$PWD" ../blobless
    for kind in bare linked sparse blobless; do
        cd "../$kind"
        PERFBISECT_HOME=$BATS_TEST_TMPDIR/home-$kind finds c1..c5
    done
}

@test "a URL is mirrored, fetched again, and shown without its password" {
    script_history
    git branch -q moving c3
    cd ..
    # Serves the repository through git's own HTTP backend.
    mkdir cgi-bin
    ln -s "$(git --exec-path)/git-http-backend" cgi-bin/git
    GIT_PROJECT_ROOT=$PWD GIT_HTTP_EXPORT_ALL=1 python3 -u -c '
import http.server as h
h.CGIHTTPRequestHandler.have_fork = False
server = h.HTTPServer(("127.0.0.1", 0), h.CGIHTTPRequestHandler)
print(server.server_port)
server.serve_forever()' > port 2> requests 3>&- &
    server=$!
    wait_until test -s port
    url=http://me:secret@127.0.0.1:$(< port)/cgi-bin/git/repo

    run -0 --separate-stderr perfbisect run c1..moving --repo "$url" --json "${COST[@]}" -- sh src/bench.sh
    [ "$(field .verdict)" = no-change ]
    git -C repo branch -qf moving c5
    finds c1..moving --repo "$url"
    [ "$(sql 'SELECT count(*) FROM job')" = 2 ]
    [[ $(sql .dump) != *secret* ]]
}

@test "a shallow clone works inside what it has, and says how to deepen it" {
    script_history
    git clone -q --depth 3 "file://$PWD" ../shallow
    cd ../shallow
    finds HEAD~2..HEAD
    run -2 perfbisect run HEAD~4..HEAD -- sh src/bench.sh
    [[ $output == *"git fetch --unshallow"* ]]
}

@test "replace refs are followed, and SHA-256 is refused with the cause" {
    script_history
    git replace --graft c5 c2
    run -0 --separate-stderr perfbisect run c1..c5 --json "${COST[@]}" -- sh src/bench.sh
    blames c5

    git init -q --object-format=sha256 ../wide
    run -2 perfbisect run a..b --repo ../wide -- true
    [[ $output == *SHA-256* ]]
}

@test "a build can call git describe" {
    echo 'cat cost' > bench.sh
    for number in 1 2 3 4; do
        echo "$number" > number
        commit "c$number"
    done
    git tag -a -m old v100 c1
    git tag -a -m new v200 c3
    run -0 --separate-stderr perfbisect run c1..c4 --json "${COST[@]}" \
        --build 'git describe --dirty --abbrev=0 | sed "s/v/cost: /" > cost' -- sh bench.sh
    blames c3
}

@test "LFS files hold each revision's content" {
    git lfs install --local
    git lfs track 'src/*'
    script_history
    [[ $(git cat-file -p c4:src/bench.sh) == *oid* ]]
    finds c1..c5
}

@test "the search goes on inside a submodule, and inside that one's own" {
    new_repo ../inner
    script_history
    new_repo ../lib
    with_submodules submodule -q add ../inner
    git -C inner checkout -q c1 && commit l1
    git -C inner checkout -q c5 && commit l2
    cd ../repo
    with_submodules submodule -q add ../lib
    with_submodules submodule -q update --init --recursive
    git -C lib checkout -q l1 && commit top1
    echo more > notes && commit top2
    git -C lib checkout -q l2 && commit top3
    git -C lib checkout -q l1 && commit back

    run -0 --separate-stderr perfbisect run top1..top3 --json "${COST[@]}" -- sh lib/inner/src/bench.sh
    blames top3
    [ "$(field '.changes[0].submodule | .path, .changes[].commits[]')" = "lib/inner"$'\n'"$culprit" ]
    run -0 perfbisect status
    [[ $output == *"Inside the submodule lib/inner"*"${culprit:0:12} c4"* ]]

    run -0 --separate-stderr perfbisect run top3..back --json "${COST[@]}" -- sh lib/inner/src/bench.sh
    blames back
    [[ $(field '.notes[]') == *"cannot go on inside it"* ]]
}

@test "a submodule that moves by one commit needs no further search" {
    new_repo ../lib
    script_history
    cd ../repo
    with_submodules submodule -q add ../lib
    git -C lib checkout -q c3 && commit before
    git -C lib checkout -q c4 && commit after
    run -0 --separate-stderr perfbisect run before..after --json "${COST[@]}" -- sh lib/src/bench.sh
    [ "$(field '.changes[0].submodule.changes[].commits[]')" = "$culprit" ]
}
