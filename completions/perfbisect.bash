# Bash completion for perfbisect. Commands, options and operands are read from its --help.
# shellcheck shell=bash

# Completes $2 as the kind of thing that --help calls $1, such as FILE or higher|lower.
_perfbisect_value() {
    local kind=$1 word=$2 before='' refs
    case $kind in
    *FILE* | *PATH* | *CMD*) compopt -o default 2> /dev/null ;;
    *REV* | *..B* | A\ *)
        [[ $word != *..* ]] || before=${word%..*}..
        refs=$(git for-each-ref --format='%(refname:short)' 2> /dev/null)
        # Not compgen -W, which would run a $(...) in a branch's name.
        while IFS= read -r word; do
            [[ -z $word || $before$word != "$2"* ]] || COMPREPLY+=("$(printf %q "$before$word")")
        done <<< "HEAD"$'\n'"$refs"
        ;;
    *[a-z]\|[a-z]*) mapfile -t COMPREPLY < <(compgen -W "${kind//[^a-z]/ }" -- "$word") ;;
    esac
}

_perfbisect() {
    local word=${COMP_WORDS[COMP_CWORD]} last=$((COMP_CWORD - 1)) help kind
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        help=$("$1" --help | awk '/^  [a-z]+  / { print $1 }')
        mapfile -t COMPREPLY < <(compgen -W "$help --help --version" -- "$word")
        return
    fi
    if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        _perfbisect_value FILE "$word"
        return
    fi

    # Bash splits --option=value into three words.
    [[ $word != = ]] || word=
    [[ ${COMP_WORDS[last]} != = ]] || last=$((last - 1))
    help=$("$1" "${COMP_WORDS[1]}" --help 2> /dev/null) || return
    kind=$(awk -v option="${COMP_WORDS[last]}" '/^  -/ {
        long = $1 ~ /,$/ ? $2 : $1
        if (index(long, option "=") == 1 || $1 == option ",")
            print sub(/^[^=]*=/, "", long) ? long : ""
    }' <<< "$help")
    if [[ -n $kind ]]; then
        _perfbisect_value "$kind" "$word"
    elif [[ $word == -* ]]; then
        help=$(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<< "$help")
        mapfile -t COMPREPLY < <(compgen -W "$help" -- "$word")
    else
        _perfbisect_value "$(sed -n '2s/^[^]]*] *//p' <<< "$help")" "$word"
    fi
}

complete -F _perfbisect perfbisect
