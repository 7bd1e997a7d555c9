# shellcheck shell=bash
# MPICH's own tests, from Debian's source package. Every program of a folder must print "No Errors", but for those
# in tests/data/mpich.txt, and the count that passes is held too.
# shellcheck source=tests/debian.sh
source "$ROOT/tests/debian.sh"

prepare_mpich() {
    debian_source mpich --wildcards '*/test/mpi'
    [[ $SOURCE == */mpich-4.0.2 ]] || skip "the counts are those of MPICH 4.0.2, not of ${SOURCE##*/}"
    SUITE=$SOURCE/test/mpi
    printf '#define HAVE_%s 1\n' {STDIO,STDLIB,STDARG,STDINT,STRING,STRINGS,UNISTD,SYS_TIME,SYS_RESOURCE,LIMITS}_H \
        LONG_LONG LONG_DOUBLE _BOOL {FLOAT,DOUBLE,LONG_DOUBLE}__COMPLEX MPI_WIN_CREATE MPI_INTEGER16 USLEEP STRDUP >mpitestconf.h
    printf '#define %s\n' USE_STRICT_MPI 'THREAD_PACKAGE_NAME THREAD_PACKAGE_NONE' 'POINTERINT_t long' 'SIZEOF_INT 4' 'SIZEOF_SHORT 2' \
        SIZEOF_{LONG,LONG_LONG,VOID_P,MPI_OFFSET}' 8' >>mpitestconf.h
    cp mpitestconf.h dtpoolsconf.h
    mkdir below
    FLAGS=(-w -O0 -I. -Ibelow -I"$SUITE/include" -I"$SUITE/dtpools/include")
    t3ecc "${FLAGS[@]}" -c "$SUITE"/util/{mtest,mtest_common,mtest_single,dtypes}.c "$SUITE"/dtpools/src/*.c
    ar rcs libmtest.a ./*.o
}

# Prints the ranks and arguments of a program's first run. Those that draw datatypes from a pool have a list apart.
how_to_run() {
    cat "$SUITE/$1"/testlist{,.in} 2>/dev/null | sed 's/^@[a-z_]*@//' | awk -v name="$2" '$1 == name {
        printf "%s", $2; for (i = 3; i <= NF; i++) if (sub(/^arg=/, "", $i)) printf " %s", $i; print ""; exit }' | grep . ||
        awk -F: -v name="$1/$2" '$1 == name { print $5, "-type=MPI_INT -count=17 -sendcnt=17 -recvcnt=34", \
            "-origcnt=17 -targetcnt=34 -seed=1 -testsize=8"; exit }' "$SUITE/maint/dtp-test-config.txt"
}

passes() {
    local name=${1##*/} extra=()
    [ "$name" != errcode ] || extra=("$SUITE/errhan/errmsg.c")
    [ "$name" != mutex_bench ] || extra=("$SUITE/rma/mcs_mutex.c")
    t3ecc "${FLAGS[@]}" -o "$name" "$SUITE/$1.c" "${extra[@]}" libmtest.a -lm >"$name.log" 2>&1 &&
        timeout 60 t3e -q --set pe.memory=4G mpprun -n "$2" "./$name" "${@:3}" >"$name.log" 2>&1 &&
        grep -qi '^ *No Errors' "$name.log"
}

# holds_mpich COUNT FOLDER...
holds_mpich() {
    local folder source name run passed=0 failed=0
    prepare_mpich
    for folder in "${@:2}"; do
        for source in "$SUITE/$folder"/*.c; do
            name=$(basename "$source" .c)
            read -r -a run < <(how_to_run "$folder" "$name") || continue
            if grep -q "^$folder/$name " "$ROOT/tests/data/mpich.txt"; then
                continue
            elif passes "$folder/$name" "${run[@]}"; then
                passed=$((passed + 1))
            else
                echo "$folder/$name fails: $(grep -m 2 -E 'error|undefined|t3e:' "$name.log" || head -n 2 "$name.log")" >&2
                failed=$((failed + 1))
            fi
        done
    done
    ((!failed && passed == $1)) || fail "$passed passed, not $1, and $failed failed"
}

slow_mpich_collectives() {
    holds_mpich 118 coll
}

slow_mpich_one_sided() {
    holds_mpich 111 rma
}

slow_mpich_messages_and_objects() {
    holds_mpich 208 attr comm datatype errhan group info init pt2pt topo
}

# Ranks fail on purpose in these. `abort` must end with its status, and the others print "No Errors".
slow_mpich_fault_tolerance() {
    local name ranks passed=0
    prepare_mpich
    while read -r name ranks _; do
        ! grep -q "^ft/$name " "$ROOT/tests/data/mpich.txt" || continue
        t3ecc "${FLAGS[@]}" -o "$name" "$SUITE/ft/$name.c" libmtest.a -lm
        if [ "$name" = abort ]; then
            exits 1 t3e mpprun -n "$ranks" --survive ./abort
        else
            t3e mpprun -n "$ranks" --survive --time 10s "./$name" >out 2>&1 </dev/null || true
            if ! grep -qi '^ *No Errors' out || grep -q 'ended as' out; then fail "$name: $(cat out)"; fi
        fi
        passed=$((passed + 1))
    done <"$SUITE/ft/testlist"
    ((passed == 21)) || fail "$passed passed, not 21"
}
