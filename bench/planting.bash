# What bench/gate and bench/causes share: a scratch repository with this checkout's pbvm, in which
# each case is one commit on top of the tag "base".
# shellcheck shell=bash

# Makes the repository, and enters it. A PERFBISECT_HOME that is set is used, with its builds.
enter_copy() {
    local root
    root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    export PERFBISECT_HOME=${PERFBISECT_HOME:-$scratch/home}
    git init -q "$scratch/repository"
    cd "$scratch/repository" || exit
    git -C "$root" archive HEAD vm .perfbisect.yml | tar -x
    commit base
    git tag base
}

commit() {
    git add -A
    git -c user.name=Bench -c user.email=bench@example.invalid commit -qm "$1"
}

# edit FILE SED-SCRIPT: fails where the source has changed so that the script does nothing.
edit() {
    local before
    before=$(cksum < "vm/$1")
    sed -i -E "$2" "vm/$1"
    [[ $before != "$(cksum < "vm/$1")" ]] || {
        echo "vm/$1 has nothing for: $2" >&2
        return 2
    }
}

# begin_with FILE REGEX CODE: puts CODE first in the function whose head matches.
begin_with() {
    edit "$1" "/$2/,/^\\{/ { /^\\{/a $3"$'\n}'
}

# plant FUNCTION ARGUMENT...: commits what the function does to the base.
plant() {
    git checkout -q --detach base
    "$@"
    commit "$*"
}

# judge COMMAND OPTION...: runs perfbisect on the planted commit. Sets `report` and `status`.
# shellcheck disable=SC2034
judge() {
    status=0
    report=$(perfbisect "$1" base HEAD --json "${@:2}" 2> "$scratch/log") || status=$?
    ((status != 2)) || {
        tail "$scratch/log" >&2
        exit 2
    }
}
