#!/usr/bin/env bats
# configure's messages, the tarball, the man pages, completion, and the CI recipe.

load helpers

setup() {
    isolate
    root=$(realpath "$BATS_TEST_DIRNAME/..")
    new_repo
}

@test "a missing library stops configure with the package's name" {
    local folder
    mkdir modules headers headers/Zydis
    for folder in $(pkg-config --variable pc_path pkg-config | tr : ' '); do
        [ ! -d "$folder" ] || find "$folder" -name '*.pc' ! -name libgit2.pc -exec ln -sft modules {} +
    done
    PKG_CONFIG_LIBDIR=$PWD/modules run -1 "$root/configure" -q
    [[ $output == *"Install the package libgit2-dev."* ]]

    echo '#include <absent.h>' > headers/Zydis/Zydis.h
    run -1 "$root/configure" -q CPPFLAGS=-Iheaders
    [[ $output == *"Install the package libzydis-dev."* ]]
}

@test "scripts/setup and the Debian package ask for every package that configure names" {
    local package packages
    packages=$(grep -E '^NEED_' "$root/configure.ac" | grep -oE 'lib[a-z0-9.-]+-dev')
    [[ $packages == *libgit2-dev* ]]
    for package in $packages; do
        grep -qF " $package," "$root/debian/control"
        grep -qwF "$package" "$root/scripts/setup"
    done
}

@test "the tarball holds every tracked file" {
    git -C "$root" ls-files --error-unmatch configure.ac || skip "this is no clone"
    MAKEFLAGS='' make -s -C "$BUILD_DIR" distdir distdir="$PWD/dist"
    git -C "$root" ls-files -z | (cd dist && xargs -0 ls > /dev/null)
    [ -s dist/web/uplot/uPlot.iife.min.js ]
}

@test "the man pages have every command and option, and no faults" {
    local command option page
    for command in perfbisect pbvm; do
        LC_ALL=C MANWIDTH=200 man --warnings=w -l "$BUILD_DIR/man/$command.1" > "$command" 2> faults
        [ ! -s faults ]
    done
    for command in $(perfbisect --help | grep -oP '^  \K[a-z]+(?=  )'); do
        page=$(sed -nE "/^   perfbisect $command( |$)/,/^   perfbisect /p" perfbisect)
        [ -n "$page" ]
        for option in $(perfbisect "$command" --help | grep -oP '^  (-., )?\K--(?!help)\S+'); do
            [[ $page == *"$option"* ]]
        done
    done
    grep -qF 'pbvm [OPTIONS] FILE' pbvm
    grep -qF -- --gc-stress pbvm
}

# bash_offers WORD...: the completions of the last word.
bash_offers() (
    # shellcheck source=/dev/null
    source "$root/completions/$1.bash"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    "_$1" "$1" "${*: -1}"
    echo "${COMPREPLY[*]}"
)

@test "bash completes commands, options, revisions and choices" {
    commit v1
    # shellcheck disable=SC2016
    git branch 'x$(>ran)'
    [ "$(bash_offers perfbisect res)" = "resume reset" ]
    [ "$(bash_offers perfbisect run --bui)" = "--build --build-timeout" ]
    [ "$(bash_offers perfbisect run v1..m)" = v1..main ]
    [ "$(bash_offers perfbisect compare --json v)" = v1 ]
    [ "$(bash_offers perfbisect import out.json --rev H)" = HEAD ]
    [ "$(bash_offers perfbisect run --better = h)" = higher ]
    [ "$(bash_offers perfbisect hook '')" = "install remove" ]
    [ "$(bash_offers perfbisect run -C m)" = "" ]
    [ "$(bash_offers perfbisect run v1..main -- --bui)" = "" ]
    [ "$(bash_offers pbvm --gc)" = --gc-stress ]
    [ ! -e ran ]
}

@test "zsh completes commands, options, revisions and choices" {
    commit v1
    touch script.lua
    # Types each line and a tab into a terminal, and then has the shell save the line as it stands.
    cat > type.zsh << 'EOF'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -uD; bindkey -e"
zpty -w shell 'save() { print -r -- ${BUFFER% } >> lines; BUFFER= }; zle -N save; bindkey ^T save'
zpty -w shell 'print ${:-rea}dy'
zpty -r shell seen '*ready*'
for line in "${@:2}"; zpty -wn shell "$line"$'\t\C-t'
zpty -w shell exit
zpty -r shell > /dev/null
EOF
    TERM=vt100 timeout 60 zsh type.zsh "$root/completions" 'perfbisect resu' 'perfbisect run --thr' \
        'perfbisect run v1..m' 'perfbisect run --better=h' 'perfbisect hook i' \
        'perfbisect run v1..main -- scr' 'pbvm --gc' 'pbvm scr'
    diff lines - << 'EOF'
perfbisect resume
perfbisect run --threshold=
perfbisect run v1..main
perfbisect run --better=higher
perfbisect hook install
perfbisect run v1..main -- script.lua
pbvm --gc-stress
pbvm script.lua
EOF
}

# gate COST: the recipe's last step, on a pull request with that cost as a runner clones it.
gate() {
    git checkout -q -b "pull-$1" main
    echo "echo cost: $1 # changed" > bench.sh && commit "cost-$1"
    git checkout -q -b "merged-$1" main
    git merge -q --no-ff --no-edit "pull-$1"
    git clone -q --depth 2 "file://$PWD" "../runner-$1"
    # shellcheck disable=SC2016
    sed -n '/name: Compare with the base/,/^```/p' "$root/docs/ci.md" | sed '1,2d; $d' > ../step
    (cd "../runner-$1" && GIT_CONFIG_GLOBAL=$PWD/../git GITHUB_STEP_SUMMARY=../summary sh -e ../step)
}

@test "the CI recipe passes a harmless pull request, and fails a slow one" {
    printf '%s\n' "benchmarks: {b: {run: sh bench.sh, pattern: 'cost: (\d+)'}}" > .perfbisect.yml
    commit first
    echo 'echo cost: 100' > bench.sh && commit base
    run -0 gate 100
    run -1 gate 150
    grep -qE '^\|.*50.*slower' ../summary
}
