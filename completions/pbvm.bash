# Bash completion for pbvm. Options are read from its --help.
# shellcheck shell=bash

_pbvm() {
    [[ $2 == -* ]] || return
    local options
    options=$("$1" --help | sed -n 's/^  \(-.*\)/\1/p' | sed 's/  .*//' | grep -oE -- '-[-A-Za-z0-9]+')
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$2")
}

complete -o default -F _pbvm pbvm
