# shellcheck shell=bash
# mpicc, mpiexec and the rest, and launches of several programs.

write_program() {
    cat >who.c <<'END'
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    int rank, size, *number, found;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&(int){1}, &size, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &number, &found);
    printf("%d/%d %d %s %s\n", rank, size, *number, argv[argc - 1], getenv("WORD") ? getenv("WORD") : "-");
    return MPI_Finalize() + (argc == 4);
}
END
}

test_a_course_needs_one_change_of_path() {
    write_program
    PATH=$(t3e --shims):$PATH
    mpicc -o who who.c
    exits 0 mpirun -np 2 --oversubscribe -x WORD='a b' who -n
    [ "$(sort out)" = $'0/2 0 -n a b\n1/2 0 -n a b' ]
    [ ! -s err ]
    exits 1 mpiexec ./who a b c
    exits 0 oshrun -n 1500 hello
    [ "$(wc -l <out)" = 1500 ]
    T3E_OPTIONS="--json -m 't3e:8'" exits 0 mpiexec -n 3 hello
    holds '.[0].size == 3'
    T3E_OPTIONS="-m t3e:8" exits 1 mpiexec -n 9 hello
    for words in '-n' '-n 2' '-n two hello' '-bogus hello' '-n 2 hello :'; do
        # shellcheck disable=SC2086
        exits 2 mpiexec $words
        [ "$(wc -l <err)" = 1 ]
    done
}

test_several_programs_make_one_world() {
    write_program
    t3ecc -o one who.c
    t3ecc -O2 -o two who.c
    exits 0 "$(t3e --shims)/mpiexec" -n 1 ./one a : -np 2 ./two b
    [ "$(sort out)" = $'0/3 0 a -\n1/3 1 b -\n2/3 1 b -' ]
    exits 0 t3e mpprun -n 1 ./one a :
    says out "0/1 0 : -"
    refuses "'absent' is neither" mpprun -n 1 ./one : -n 2 absent
    exits 2 t3e mpprun -n 1 ./one : -n 2
}

test_the_hosts_launcher_is_noticed() {
    write_program
    t3ecc who.c
    PMI_SIZE=4 PMI_RANK=0 exits 1 ./a.out
    says err "the host's own launcher" "t3e --shims"
    [ ! -s out ]
    OMPI_COMM_WORLD_SIZE=2 exits 1 ./a.out
    PMI_SIZE=1 exits 0 ./a.out
}

# As CMake does, with no -B.
test_the_hosts_compiler_counts_only_with_mpiccs_options() {
    echo 'int main(void) { for (volatile int i = 0; i < 100000; i++); }' >loop.c
    gcc -c loop.c -o host.o
    t3ecc loop.c -o direct
    PATH=$(t3e --shims):$(t3e --shims)/:$PATH
    gcc -c loop.c -o shimmed.o
    cmp host.o shimmed.o
    mpicc -showme:compile | tr ' ' '\n' | grep '^-[fDI]' | xargs gcc -c loop.c
    mpicc loop.o -o indirect
    results -c 'mpprun -n 1 ./direct; mpprun -n 1 ./indirect'
    holds '.[0].elapsed_ns == .[1].elapsed_ns and .[1].uncounted == null'
}

install_a_copy() {
    MAKEFLAGS='' flock "$BUILD" make -s -C "$ROOT" -o all install BUILD="$(realpath --relative-to="$ROOT" "$BUILD")" \
        PREFIX="$PWD/copy" >/dev/null
    PATH=$(copy/bin/t3e --shims):$PATH
    [[ $(command -v mpicc) == "$PWD"/copy/* ]]
    write_program
    cp "$ROOT"/tests/programs/languages/state.{cpp,f90} .
}

slow_cmake_finds_mpi_in_three_languages() {
    install_a_copy
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(course C CXX Fortran)
set(CMAKE_CXX_STANDARD 17)
find_package(MPI 3.1 REQUIRED)
if(NOT MPI_Fortran_HAVE_F77_HEADER OR NOT MPI_Fortran_HAVE_F90_MODULE OR NOT MPI_Fortran_HAVE_F08_MODULE)
  message(FATAL_ERROR "a Fortran binding is missing")
endif()
enable_testing()
set(languages C CXX Fortran)
set(sources who.c state.cpp state.f90)
foreach(language source IN ZIP_LISTS languages sources)
  add_executable(${language} ${source})
  target_link_libraries(${language} MPI::MPI_${language})
  add_test(NAME ${language} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:${language}>)
  set_tests_properties(${language} PROPERTIES PASS_REGULAR_EXPRESSION "2/3|rank 2 drew")
endforeach()
END
    exits 0 cmake -B made
    MAKEFLAGS='' exits 0 cmake --build made
    exits 0 ctest --test-dir made
    says out "0 tests failed out of 3"
    # CMake calls the host's compilers itself, and the programs' work must still take time.
    for language in C CXX Fortran; do
        results mpprun -n 2 made/$language
        holds '.[0].uncounted // [] | all(startswith("lib"))'
    done
}

slow_autoconf_builds_and_checks() {
    install_a_copy
    cat >configure.ac <<'END'
AC_INIT([course], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC([mpicc])
AC_PROG_FC([mpifort])
AC_FC_LIBRARY_LDFLAGS
AC_CHECK_FUNC([MPI_Init], [], [AC_MSG_ERROR([no MPI])])
AC_CHECK_FUNC([MPI_Absent], [AC_MSG_ERROR([anything links])])
AC_CHECK_SIZEOF([MPI_Aint], [], [[#include <mpi.h>]])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
    printf '%s\n' 'check_PROGRAMS = who state' 'state_SOURCES = state.f90' 'TESTS = who state' \
        'LOG_COMPILER = mpiexec -n 3' >Makefile.am
    exits 0 autoreconf -i
    exits 0 ./configure
    says out "size of MPI_Aint... 8"
    MAKEFLAGS='' exits 0 make check
    says who.log 2/3
    says state.log "rank 2 drew"
}
