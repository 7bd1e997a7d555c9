/* misbehave HOW: rank 1 goes wrong in the named way. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int *volatile nowhere;

int main(int argc, char **argv)
{
    int rank, word;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "deadlock") == 0)
        MPI_Recv(&word, 1, MPI_INT, rank ^ 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1 && strcmp(argv[1], "segv") == 0)
        *nowhere = 1;
    if (rank == 1 && strcmp(argv[1], "abort") == 0)
        abort();
    while (rank == 1 && strcmp(argv[1], "loop") == 0)
        word = nowhere != NULL;
    MPI_Finalize();
    return rank == 1 ? 3 : 0;
}
