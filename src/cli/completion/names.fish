
# Types and regions come from the catalog; all else is completed above.
function __fish_ec2db_names
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    # Fish wants a value without the flag that it is attached to.
    $words[1] completions fish --words $words[2..] "$typed" 2>/dev/null |
        string replace -r -- '^(--[^=]*=|-.)' ''
end

# Alone for an argument, or with the flag whose value it is.
function __fish_ec2db_takes_names
    complete -c ec2db -n "__fish_ec2db_names | string length -q" -f -a "(__fish_ec2db_names)" $argv
end

__fish_ec2db_takes_names
