# shellcheck shell=bash

# An ordinary user, who is not root even if we are, compiles a program, runs it and replays a log.
a_user_works_with() {
    local home as_user=()
    ((EUID)) || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    chmod go+x "$HOME" .
    home=$(mktemp -d "$PWD/home.XXXXXX")
    chmod 777 "$home"
    cp "$ROOT/tests/bench/ring.c" "$home"
    echo '1 0 -1 60 4 -1 -1 4 60 -1 1 1 1 1 1 1 -1 -1' >"$home/one.swf"
    (cd "$home" && "${as_user[@]}" env -i HOME="$home" PATH="$1/bin:/usr/bin:/bin" bash -ec '
        t3ecc -O2 ring.c -o ring
        ./ring 1 >&2
        t3e --json -c "mpprun -n 16 ./ring 10; mpprun -n 10 sum; replay one.swf; replay demo"') >out 2>err ||
        fail "$(cat err)"
    holds '.[0].state == "exited" and .[2].completed == 1 and .[3].completed > 1'
    says err 5000050000
}

from_source() {
    # Unoptimized, since only the installation is tested.
    env -u MAKEFLAGS make -s -C "$1" -j"$(nproc)" CFLAGS=-O0 "${@:2}" >/dev/null
}

test_install_and_uninstall() {
    local target=(-s -C "$ROOT" BUILD="$BUILD" PREFIX=/opt/t3e DESTDIR="$PWD/stage")
    make "${target[@]}" install
    exits 0 stage/opt/t3e/bin/t3e --version
    says stage/opt/t3e/share/man/man1/t3e.1 'mpprun [OPTIONS]'
    diff -r "$BUILD/include/t3e" stage/opt/t3e/include/t3e -x .copied
    echo mine >stage/opt/t3e/share/t3e/machines/mine.ini
    make "${target[@]}" uninstall
    [ "$(find stage -type f)" = stage/opt/t3e/share/t3e/machines/mine.ini ]
}

test_the_man_page_has_every_option() {
    t3e --help | grep -oE -- '--[a-z-]+' | grep -vx -- --help | while read -r option; do
        says "$ROOT/docs/man/t3e.1" "${option//-/\\-}"
    done
}

test_the_commands_page_is_current() {
    t3e --json help | jq -rf "$ROOT/docs/commands.jq" | diff - "$ROOT/docs/commands.md" || fail "run 'make docs'"
}

# offers LINE WORDS: what Tab offers at the end of that line.
offers() {
    COMP_LINE=$1 COMP_POINT=${#1} COMP_CWORD=0 COMP_WORDS=("${1##* }")
    _t3e t3e
    [ "${COMPREPLY[*]}" = "$2" ] || fail "'$1' offers '${COMPREPLY[*]}', not '$2'"
}

test_bash_completion() {
    # shellcheck source=shell/completion.bash
    source "$ROOT/shell/completion.bash"
    touch my.swf
    set +eE && trap - ERR
    offers 't3e mppr' mpprun
    offers 't3e --js' --json
    offers 't3e -m t3e:8 --set pe.memory=1G replay my' my.swf
    offers 't3e mppview --by ro' role
    offers 't3e fault p' pe
    offers 't3e -m sn' sn6702
}

slow_from_a_clone() {
    git -C "$ROOT" rev-parse --git-dir >/dev/null 2>&1 || skip "this copy of the source is not a git repository"
    git clone -q "file://$ROOT" source
    from_source source install PREFIX="$PWD/prefix"
    rm -rf source
    a_user_works_with "$PWD/prefix"
    man -M prefix/share/man t3e t3ecc >manual
    says manual 'mpprun [OPTIONS]' mpicc
}

slow_from_the_archive_and_its_package() {
    make -s -C "$ROOT" BUILD="$PWD" dist
    tar -xf t3e-*.tar.gz
    from_source t3e-*/ install PREFIX="$PWD/with space"
    from_source t3e-*/ deb
    mv t3e-*/build/t3e_*.deb .
    rm -rf t3e-*
    a_user_works_with "$PWD/with space"
    dpkg-deb -f t3e_*.deb Depends >depends
    says depends libuv1 libreadline gcc
    dpkg-deb -x t3e_*.deb unpacked
    a_user_works_with "$PWD/unpacked/usr"
}
