# shellcheck shell=bash
# What end-to-end tests share. Each runs in an empty folder, with t3e and t3ecc on the PATH and ROOT set.
set -eEuo pipefail
trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*"
    exit 77
}

need_logs() {
    [ -n "${T3E_TEST_DATA:-}" ] || skip "T3E_TEST_DATA does not name the folder of real logs"
}

# exits STATUS COMMAND...: leaves what it printed in the files out and err.
exits() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [ "$status" = "$wanted" ] || fail "status $status, not $wanted, from: $*"$'\n'"$(tail -n 30 err)"
}

# results ARGUMENTS...: runs t3e --json, which must succeed.
results() {
    exits 0 t3e --json "$@"
}

# holds FILTER: the jq filter is true of the list of results in out.
holds() {
    jq -es "$1" out >/dev/null || fail "not true: $1"$'\n'"$(tail -n 8 out)"
}

# says FILE TEXT...: each text is in the file.
says() {
    local file=$1 text
    shift
    for text; do
        grep -qF -- "$text" "$file" || fail "'$text' is not in $file:"$'\n'"$(tail -n 20 "$file")"
    done
}

# refuses TEXT ARGUMENTS...: t3e fails with status 1 and one line, which holds the text.
refuses() {
    exits 1 t3e "${@:2}"
    says err "$1"
    [ "$(wc -l <err)" = 1 ] || fail "more than one line: $(cat err)"
}

# compile NAME [FLAGS...]: builds tests/programs/NAME.c into ./NAME, without its folder.
compile() {
    t3ecc -O2 -g -o "${1##*/}" "$ROOT/tests/programs/$1.c" "${@:2}" -lm
}
