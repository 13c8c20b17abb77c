    # Types and regions come from the catalog; all else is completed below.
    local -a names before=("${(@Q)words[2,CURRENT-1]}")
    names=($(${~words[1]} completions zsh --words "${before[@]}" "$PREFIX" 2>/dev/null))
    (( $#names )) && compadd -a names && return

