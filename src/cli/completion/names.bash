    # Types and regions come from the catalog; all else is completed below.
    local name before=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
    COMPREPLY=()
    while IFS= read -r name; do
        COMPREPLY+=("$name")
    done < <("${1/#\~/$HOME}" completions bash --words "${before[@]}" "$2" 2>/dev/null)
    [[ ${#COMPREPLY[@]} -gt 0 ]] && return 0

