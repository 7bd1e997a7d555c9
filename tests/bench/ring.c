/* ring LAPS: one 8-byte token goes LAPS times round all ranks (at least 2).
 * Messages: LAPS * P. checksum = LAPS * P(P+1)/2. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, size;
    long token = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int laps = argc > 1 ? atoi(argv[1]) : 10;
    int next = (rank + 1) % size, prev = (rank + size - 1) % size;

    double start = MPI_Wtime();
    for (int lap = 0; lap < laps; lap++) {
        if (rank != 0)
            MPI_Recv(&token, 1, MPI_LONG, prev, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        token += rank + 1;
        MPI_Send(&token, 1, MPI_LONG, next, 0, MPI_COMM_WORLD);
        if (rank == 0)
            MPI_Recv(&token, 1, MPI_LONG, prev, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0)
        printf("ring ranks=%d n=%d checksum=%ld %s wtime=%.6f\n", size, laps, token,
               token == (long)laps * size * (size + 1) / 2 ? "OK" : "WRONG", MPI_Wtime() - start);
    MPI_Finalize();
    return 0;
}
