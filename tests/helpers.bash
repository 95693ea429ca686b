# What the end-to-end tests share: a private state folder, and generated histories.
# shellcheck shell=bash
bats_require_minimum_version 1.5.0

# Gives the test a state folder and a measuring lock of its own, and no git settings but these.
isolate() {
    export PERFBISECT_HOME=$BATS_TEST_TMPDIR/home PERFBISECT_LOCK=$BATS_TEST_TMPDIR
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
    export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid
}

# new_repo [FOLDER]: makes an empty repository, and enters it.
new_repo() {
    local folder=${1:-$BATS_TEST_TMPDIR/repo}
    git init -q -b main "$folder"
    cd "$folder" || return
}

# commit NAME: commits everything, with NAME as its subject and its tag.
commit() {
    git add -A
    git commit -q --allow-empty -m "$1"
    git tag "$1"
}

id_of() {
    git rev-parse "$1^{commit}"
}

# program COST NAME: a C program, built by `make` as ./prog, that prints "cost: COST".
program() {
    # shellcheck disable=SC2016
    printf 'prog: main.o\n\t$(CC) -o $@ $^\n' > Makefile
    cat > main.c << EOF
#include <stdio.h>
const char *name = "$2";
int main(void) { printf("cost: %d\n", $1); }
EOF
}

# c_history COST...: commits c1, c2, ... of that program. The cost "broken" does not compile.
c_history() {
    local cost number=0
    for cost in "$@"; do
        number=$((number + 1))
        program "$cost" "c$number"
        commit "c$number"
    done
}

# The options that follow that program's figure.
# shellcheck disable=SC2034
COST=(--pattern 'cost: (\d+)' --no-explain)

# field FILTER: applies a jq filter to the output of the last `run`.
field() {
    # shellcheck disable=SC2154
    jq -r "$1" <<< "$output"
}

# blames NAME...: the last `run` printed a report whose first change is among exactly these commits.
blames() {
    local name ids=()
    for name in "$@"; do
        ids+=("$(id_of "$name")")
    done
    [ "$(field '.verdict')" = found ] && [ "$(field '.changes[0].commits | join(" ")')" = "${ids[*]}" ]
}

sql() {
    sqlite3 -cmd '.timeout 10000' "$PERFBISECT_HOME/perfbisect.db" "$1"
}

# wait_until COMMAND...: polls for up to a minute.
wait_until() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.05
    done
}
