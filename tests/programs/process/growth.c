/* growth KIND COUNT: the patterns whose cost must grow no faster than their size. Each checks what it
 * received. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    int rank, size, count = atoi(argv[2]), wrong = 0;
    int *values = calloc(count, sizeof *values), *sums = calloc(count, sizeof *sums);
    MPI_Request *requests = calloc(count, sizeof *requests);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    for (int i = 0; i < count; i++)
        values[i] = i;
    if (!strcmp(argv[1], "collectives")) {
        for (int i = 0; i < count; i++)
            MPI_Iallreduce(values + i, sums + i, 1, MPI_INT, MPI_MAX, world, requests + i);
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    } else if (rank) {
        if (!strcmp(argv[1], "posted"))
            MPI_Barrier(world);
        for (int i = 0; i < count; i++)
            MPI_Send(values + i, 1, MPI_INT, 0, i, world);
        if (strcmp(argv[1], "posted") != 0)
            MPI_Barrier(world);
        return MPI_Finalize();
    } else if (!strcmp(argv[1], "posted")) {
        for (int i = count; i--;)
            MPI_Irecv(sums + i, 1, MPI_INT, i % 2 ? 1 : MPI_ANY_SOURCE, i, world, requests + i);
        MPI_Barrier(world);
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    } else {
        MPI_Barrier(world);
        for (int i = count; i--;) {
            for (int from = 1; from < size; from++)
                MPI_Recv(sums + i, 1, MPI_INT, strcmp(argv[1], "any") ? from : MPI_ANY_SOURCE, i, world,
                         MPI_STATUS_IGNORE);
        }
    }
    for (int i = 0; i < count; i++)
        wrong |= sums[i] != i;
    return MPI_Finalize() + wrong;
}
