# educe lists the words that may follow; anything else is completed as a file.
_educe() {
    local word=${COMP_WORDS[COMP_CWORD]}
    COMPREPLY=()
    ((COMP_CWORD < 3)) || [[ $word == -* ]] || return 0
    mapfile -t COMPREPLY < <(compgen -W "$("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}")" -- "$word")
}
complete -o default -F _educe educe
