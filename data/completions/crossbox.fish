# crossbox itself knows the candidates. Where it has none, fish offers files.
function __crossbox_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l candidates ($words[1] $words[2] --complete $words[3..] "$typed" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path "$typed"
    end
end
complete -c crossbox -f -a '(__crossbox_complete)'
