
# Types and regions come from the catalog; all else is completed above.
function __fish_ec2db_names
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    $words[1] completions fish --words $words[2..] "$typed" 2>/dev/null
end

complete -c ec2db -n "__fish_ec2db_names | string length -q" -f -a "(__fish_ec2db_names)"
