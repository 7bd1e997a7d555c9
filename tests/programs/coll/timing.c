/* timing barrier|allreduce|bcast [DOUBLES]: nanoseconds for one call, as the mean of ten in a row. */
#include "check.h"

int main(int argc, char **argv)
{
    enum { CALLS = 10 };
    int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1;
    double *data = calloc(count, sizeof *data);
    begin();
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int i = 0; i < CALLS; i++) {
        if (argv[1][0] == 'a')
            MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        else if (argv[1][1] == 'c')
            MPI_Bcast(data, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        else
            MPI_Barrier(MPI_COMM_WORLD);
    }
    if (world_rank == 0)
        printf("%.0f\n", (MPI_Wtime() - start) * 1e9 / CALLS);
    free(data);
    return MPI_Finalize();
}
