/* ring [LAPS]: a token goes round all ranks, and each adds one to it. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, size;
    long laps = argc > 1 ? strtol(argv[1], NULL, 10) : 10, token = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (laps < 1) {
        if (rank == 0)
            fprintf(stderr, "usage: ring [LAPS], with at least 1 lap\n");
        MPI_Finalize();
        return 2;
    }
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    double start = MPI_Wtime();
    for (long lap = 0; lap < laps; lap++) {
        if (rank != 0)
            MPI_Recv(&token, 1, MPI_LONG, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        token++;
        MPI_Send(&token, 1, MPI_LONG, next, 0, MPI_COMM_WORLD);
        if (rank == 0)
            MPI_Recv(&token, 1, MPI_LONG, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0)
        printf("ring: %ld laps of %d ranks, %ld hops of %.2f us\n", laps, size, token,
               (MPI_Wtime() - start) * 1e6 / (double)token);
    MPI_Finalize();
    return 0;
}
