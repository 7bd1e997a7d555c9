#include <mpi.h>
#include <stdio.h>
int main(int c, char **v)
{
    int r, bad, sum;
    MPI_Init(&c, &v);
    MPI_Comm_rank(MPI_COMM_WORLD, &r);
    FILE *f = fopen("/dev/null", "w"), *g = fopen("/dev/null", "r");
    bad = !f || !g;
    MPI_Allreduce(&bad, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (!r)
        printf("%d ranks could not open; t=%.6f\n", sum, MPI_Wtime());
    return MPI_Finalize();
}
