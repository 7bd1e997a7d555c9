# shellcheck shell=bash

# A program in two files: each rank counts to 1 by itself, unless the count is shared.
write_sources() {
    echo 'int count(void) { static _Thread_local int calls; return ++calls; }' >count.c
    cat >main.c <<'END'
#include <mpi.h>
#include <stdio.h>
int count(void);
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    printf("count %d %s\n", count(), argv[argc - 1]);
    return MPI_Finalize() + (argc == 3);
}
END
}

counts_alone() {
    exits 0 t3e mpprun -n 3 "$1" word
    [ "$(grep -cx 'count 1 word' out)" = 3 ]
}

test_objects_static_libraries_and_make() {
    write_sources
    t3ecc -c count.c
    ar rcs libcount.a count.o
    exits 0 t3ecc -O2 -D_FORTIFY_SOURCE=2 -static main.c -L. -lcount -lmpi -lm
    [ ! -s err ]
    counts_alone ./a.out
    MAKEFLAGS='' make -s CC=t3ecc CFLAGS='-std=c11 -Wall -Werror -pedantic' CPPFLAGS= LDFLAGS=-s LDLIBS=count.o main
    counts_alone ./main
    t3ecc -Wl,-z,pack-relative-relocs -o packed main.c count.c
    counts_alone ./packed
    t3ecc -MM main.c >out
    says out mpi.h
}

test_show_prints_a_command_that_works() {
    write_sources
    t3ecc -show main.c count.c -o 'a b' >words
    [ ! -e 'a b' ]
    sh words
    counts_alone './a b'
    t3ecc -showme:compile >out
    says out -I counting/
    t3ecc --no-count -show >out
    [ "$(grep -c counting/ out)" = 0 ]
    t3ecc --version >out
    says out gcc
}

test_a_program_alone_runs_on_one_pe() {
    write_sources
    t3ecc main.c count.c
    exits 0 ./a.out --help
    [ "$(cat out)" = "count 1 --help" ]
    exits 1 ./a.out a b
    echo 'int puts(const char *); int main(void) { return puts("no MPI") < 0; }' | t3ecc -xc - -o plain
    [ "$(./plain)" = "no MPI" ]
}

test_what_cannot_run_is_refused_plainly() {
    write_sources
    exits 1 t3ecc a.cpp
    says err "a.cpp is C++"
    exits 1 t3ecc a.F90
    says err "a.F90 is Fortran"
    exits 1 t3ecc -fopenacc main.c count.c
    says err threads
    echo 'int MPI_Absent(void); int main(void) { return MPI_Absent(); }' >absent.c
    exits 1 t3ecc absent.c
    says err "undefined reference" MPI_Absent
    gcc -o native count.c -nostartfiles -e count
    refuses "was not built by t3ecc" mpprun -n 2 ./native
}

test_a_program_from_a_later_release_is_refused() {
    write_sources
    t3ecc main.c count.c
    local offset
    offset=$(objdump -h a.out | awk '$2 == ".t3e" { print $6 }')
    printf '\177' | dd of=a.out bs=1 seek=$((16#$offset + 3)) conv=notrunc status=none
    refuses "built by a later t3ecc" mpprun -n 2 ./a.out
}

# Objects from t3ecc 1.0 have a hook in each block, as these do. A point of the stencil is one block of 6 cycles at 450 MHz.
test_code_that_counts_only_blocks_keeps_its_price() {
    gcc -O2 -fPIC -fsanitize-coverage=trace-pc "$(t3ecc -showme:compile | cut -d' ' -f1)" -c "$ROOT/tests/bench/stencil.c"
    t3ecc -o stencil stencil.o
    results -c 'mpprun -n 3 ./stencil 10; mpprun -n 3 ./stencil 20'
    says err "steps=20 OK"
    holds '(.[1].elapsed_ns - .[0].elapsed_ns) / (10 * 512 * 512 * 6 / 0.45) | . > 1 and . < 1.05'
}

# For each point a step reads 8 bytes, and fetches and writes back 8 more, at 600 MB/s.
test_a_stencil_runs_at_the_speed_of_memory_unless_nothing_is_counted() {
    t3ecc -O2 -o stencil "$ROOT/tests/bench/stencil.c"
    results -c 'mpprun -n 3 ./stencil 10; mpprun -n 3 ./stencil 20'
    holds '(.[1].elapsed_ns - .[0].elapsed_ns) / (10 * 512 * 512 * 24 / 0.6) | . > 0.95 and . < 1.1'
    t3ecc -O2 --no-count -o stencil "$ROOT/tests/bench/stencil.c"
    results mpprun -n 3 ./stencil 20
    holds '.[0].elapsed_ns < 5e6'
}

test_signed_integers_wrap() {
    echo 'volatile int most = 2147483647; int main(void) { int n = most; return n + 1 > n; }' >wrap.c
    t3ecc -O3 wrap.c
    exits 0 ./a.out
}
