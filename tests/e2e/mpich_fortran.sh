# shellcheck shell=bash
# MPICH's tests of mpif.h, use mpi and use mpi_f08, from Debian's source package. Nine in ten of each must print
# "No Errors". The folders spawn and subarray are for parts of MPI that t3e does not have.
# shellcheck source=tests/debian.sh
source "$ROOT/tests/debian.sh"

# prepare UTILITIES
prepare() {
    command -v gfortran >/dev/null || skip "there is no gfortran"
    debian_source mpich --wildcards '*/test/mpi'
    [[ $SOURCE == */mpich-4.0.2 ]] || skip "this is for MPICH 4.0.2, not for ${SOURCE##*/}"
    SUITE=$SOURCE/test/mpi
    local header
    for header in "$SUITE"/f77/*/*.h.in; do
        sed 's/@F77_MPI_[A-Z]*@/integer*8/' "$header" >"$(basename "$header" .in)"
    done
    printf '#define %s 1\n' F77_NAME_LOWER_USCORE HAVE_{STDIO,STDLIB,STRING}_H >mpitestconf.h
    printf '#define %s\n' USE_STRICT_MPI 'THREAD_PACKAGE_NAME THREAD_PACKAGE_NONE' 'HAVE_STDARG_H 1' 'HAVE_UNISTD_H 1' >>mpitestconf.h
    mkdir -p include below/here # for "../../include/mpitestconf.h"
    cp mpitestconf.h include
    t3efort -w -c "$SUITE"/util/"$1" -o utilities.o
    t3ecc -w -I. -I"$SUITE/include" -I"$SUITE/dtpools/include" -c "$SUITE"/util/{mtest,mtest_common,mtest_single}.c
    ar rcs utilities.a utilities.o mtest.o mtest_common.o mtest_single.o
}

# find_sources FOLDER NAME: sets FILES. Fails for a program that MPICH's own build generates, which the archive lacks.
find_sources() {
    local names
    read -r -a names <<<"$(sed -n "s/^$2_SOURCES *=//p" "$1/Makefile.am")"
    FILES=("${names[@]/#/$1}")
    ((${#names[@]})) || FILES=("$1$2".[fF]*)
    ls "${FILES[@]}" >/dev/null 2>&1
}

# passes NAME RANKS
passes() {
    t3efort -w -fcray-pointer -I. -Ibelow/here -I"$SUITE/include" -o "$1" "${FILES[@]}" utilities.a &&
        timeout 60 t3e -q -m t3e:16 mpprun -n "$2" "./$1" | grep -i '^ *No Errors'
}

# holds_nine_in_ten BINDING UTILITIES
holds_nine_in_ten() {
    local folder name ranks passed=0 all=0
    prepare "$2"
    for folder in "$SUITE/$1"/*/; do
        [[ $folder != */spawn/ && $folder != */subarray/ ]] || continue
        while read -r name ranks _; do
            find_sources "$folder" "$name" || continue
            all=$((all + 1))
            if passes "$name" "$ranks" >"$name.log" 2>&1 </dev/null; then
                passed=$((passed + 1))
            else
                echo "${folder#"$SUITE"/}$name fails: $(grep -i -m 1 -E 'error|undefined|t3e:' "$name.log" || true)" >&2
            fi
        done < <(cat "$folder"testlist* 2>/dev/null | sed 's/^@[A-Za-z_]*@ *//' | grep -E '^\w+ +[0-9]' | sort -u -k1,1)
    done
    echo "$passed of $all passed" >&2
    ((all && passed * 10 >= all * 9))
}

slow_mpich_mpif_h() {
    holds_nine_in_ten f77 mtest_f77.f
}

slow_mpich_use_mpi() {
    holds_nine_in_ten f90 mtest_f90.f90
}

slow_mpich_use_mpi_f08() {
    holds_nine_in_ten f08 mtest_f08.f90
}
