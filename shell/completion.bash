# shellcheck shell=bash
# Bash completion for t3e. Commands and their options come from t3e's own table.
_t3e() {
    local word=${COMP_WORDS[COMP_CWORD]} typed=() first=1 offers files=
    read -r -a typed <<<"${COMP_LINE:0:COMP_POINT}"
    [[ ${COMP_LINE:COMP_POINT-1:1} != ' ' ]] || typed+=('')
    while ((first < ${#typed[@]} - 1)) && [[ ${typed[first]} == -* ]]; do
        case ${typed[first]} in
        -[mcf] | --machine | --set | --seed | --trace | --trace-limit | --loops | --threads | --command | --file) ((first += 2)) ;;
        *) ((first += 1)) ;;
        esac
    done
    if ((first == ${#typed[@]})); then
        files=yes
        [[ ${typed[-2]} != @(-m|--machine) ]] || offers=$("$1" --complete -- -m '')
    elif ((first == ${#typed[@]} - 1)) && [[ $word == -* ]]; then
        offers=$("$1" --help | grep -oE -- '--[a-z][a-z-]+')
    else
        offers=$("$1" --complete -- "${typed[@]:first}") && files=yes
    fi
    mapfile -t COMPREPLY < <(
        compgen -W "${offers:-}" -- "$word"
        [ -z "$files" ] || compgen -f -- "$word"
    )
}
complete -o filenames -F _t3e t3e
