# shellcheck shell=bash
# C++, Fortran and OpenMP.

SOURCES=$ROOT/tests/programs/languages

need() {
    command -v "$1" >/dev/null || skip "there is no $1"
}

# repeats RANKS PROGRAM: the same output and times twice, in which three ranks drew three different numbers.
repeats() {
    exits 0 t3e -m "t3e:$1" --json mpprun -n "$1" "$2"
    cat out err >first
    rm -f rank* unit*
    exits 0 t3e -m "t3e:$1" --json mpprun -n "$1" "$2"
    cat out err | cmp - first
    [ "$(awk '$3 == "drew" { print $4 }' first | sort -u | wc -l)" = 3 ]
}

test_cxx_state_belongs_to_the_rank() {
    need g++
    t3ecxx -std=c++17 "$SOURCES/state.cpp"
    repeats 4 ./a.out
}

test_every_header_links_from_cxx() {
    need g++
    printf '#include <%s>\n' mpi.h mpp/shmem.h pshmem.h shmemx.h t3e.h >all.cpp
    echo 'int main() { shmem_init(); t3e_compute(2); barrier(); return pshmem_n_pes() + int(shmemx_wtime()); }' >>all.cpp
    t3ecxx -Wall -Werror -pedantic all.cpp
    exits 5 t3e mpprun -n 3 ./a.out
}

test_reports_demangle_cxx() {
    need g++
    t3ecxx -g "$SOURCES/mistakes.cpp"
    t3e mpprun -n 2 ./a.out 2>err && fail "no deadlock"
    says err "in MPI_Recv, called by solver::Grid::exchange at mistakes.cpp:8"
    exits 134 t3e mpprun -n 2 ./a.out throw
    says err std::out_of_range "solver::Grid::corner at mistakes.cpp:10"
}

test_fortran_state_belongs_to_the_rank() {
    need gfortran
    t3efort "$SOURCES/state.f90"
    repeats 4 ./a.out
    exits 0 t3e mpprun -n 5 pi
    says out "pi is 3.1415926536"
}

test_reports_name_fortran_lines() {
    need gfortran
    t3efort -g -fcheck=bounds "$SOURCES/mistakes.f90"
    t3e mpprun -n 2 ./a.out deadlock 2>err && fail "no deadlock"
    says err "in MPI_Recv, called by halo::exchange at mistakes.f90:6"
    t3e mpprun -n 2 ./a.out rank 2>err && fail "no error"
    says err "halo::exchange at mistakes.f90:6"
    exits 139 t3e mpprun -n 2 ./a.out null
    says err "in the main program at mistakes.f90:20"
    t3e mpprun -n 2 ./a.out bounds 2>err && fail "no error"
    says err "At line 21" "above upper bound of 3"
    exits 7 t3e mpprun -n 2 ./a.out stop
    [ "$(cat out)" = "ended 0" ]
}

test_classic_shmem_in_fortran() {
    need gfortran
    t3efort -fcray-pointer "$SOURCES/shmem.f"
    exits 0 t3e mpprun -n 4 ./a.out
    says out "3 6 8 3"
}

test_c_links_fortran_that_includes_mpif_h() {
    need gfortran
    cat >add.f <<'END'
      subroutine add(comm, total)
      implicit none
      include 'mpif.h'
      integer comm, total, ierror
      real unused
      call mpi_allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, comm, ierror)
      call mpi_bcast(unused, 1, MPI_REAL, 0, comm, ierror)
      end
END
    echo '#include <mpi.h>
        void add_(MPI_Fint *, int *);
        int main(void) { int n = 2, comm = MPI_Comm_c2f(MPI_COMM_WORLD); MPI_Init(0, 0); add_(&comm, &n); MPI_Finalize(); return n; }' >main.c
    t3efort -ffixed-line-length-none -c add.f
    t3ecc main.c add.o -lgfortran
    exits 6 t3e mpprun -n 3 ./a.out
}

test_openmp_has_a_team_of_one_and_says_so_once() {
    cat >team.c <<'END'
#include <omp.h>
#include <stdio.h>
int main(void)
{
    int sum = 0, team = 0;
#pragma omp parallel num_threads(4)
    {
#pragma omp for reduction(+ : sum) schedule(dynamic)
        for (int i = 1; i <= 100; i++)
            sum += i;
#pragma omp single
#pragma omp task shared(team)
        team = omp_get_num_threads();
    }
    printf("%d by %d of %d\n", sum, team, omp_get_max_threads());
}
END
    t3ecc -fopenmp team.c
    OMP_NUM_THREADS=8 OMP_PROC_BIND=true exits 0 t3e mpprun -n 3 ./a.out
    [ "$(grep -cx '5050 by 1 of 1' out)" = 3 ]
    [ "$(grep -c "a team of one thread" err)" = 1 ]
    [ "$(grep -vc "took no time: libgomp" err)" = 1 ]
}

slow_4096_ranks_of_cxx_and_of_fortran_repeat() {
    need g++
    need gfortran
    t3ecxx -std=c++17 -O2 -o cxx "$SOURCES/state.cpp"
    t3efort -O2 -o fortran "$SOURCES/state.f90"
    repeats 4096 ./cxx
    repeats 4096 ./fortran
}
