#!/usr/bin/env bash
# Completes tessera's command lines in bash, and in zsh after bashcompinit. The words come from the program's own help.

_tessera() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | awk '/^  [a-z-]/ { print $1 }')
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '(^  |\[)--[a-z-]+' | tr -d ' [')
    elif [[ $before == --device ]]; then
        choices='gpu gpus cpu all'
    else
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            awk -v option="$before" '$1 == option && $2 ~ /^[a-z0-9]+\|/ { gsub(/\|/, " ", $2); print $2 }')
    fi
    # shellcheck disable=SC2207 # the choices have no spaces, and zsh has no mapfile
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o default -F _tessera tessera
