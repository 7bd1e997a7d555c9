# shellcheck shell=bash
# Debian's OpenBLAS is a hard library to load: it counts cores, maps 128 MB, and needs libgfortran and thread-local data.

slow_openblas_multiplies_on_every_rank() {
    t3ecc -O2 -w -xc - -lopenblas <<'END'
#include <cblas.h>
#include <mpi.h>
#include <stdio.h>
enum { N = 300 };
double a[N * N], b[N * N], c[N * N];
int main(void)
{
    int rank;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < N * N; i++)
        a[i] = rank, b[i] = 2;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, b, N, 0, c, N);
    printf("%g %d\n", c[N * N - 1], openblas_get_num_threads());
    return MPI_Finalize();
}
END
    exits 0 t3e mpprun -n 4 ./a.out
    [ "$(sort -n out | xargs)" = "0 1 600 1 1200 1 1800 1" ]
    [ ! -s err ]
}
