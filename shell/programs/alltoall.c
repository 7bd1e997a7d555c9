/* alltoall [BYTES [CALLS]]: every rank sends a block to every rank, checks what it gets, and times that. */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* 0 unless the argument is a whole number from 1 to INT_MAX. */
static int argument(int argc, char **argv, int index, int otherwise)
{
    if (index >= argc)
        return otherwise;
    char *end;
    long value = strtol(argv[index], &end, 10);
    return *end || value < 1 || value > INT_MAX ? 0 : (int)value;
}

static unsigned char mark(int from, int to, int call)
{
    return (unsigned char)(7U * from + 3U * to + call);
}

/* Returns how many blocks came wrong. */
static long exchange(unsigned char *sent, unsigned char *received, size_t bytes, int call, double *seconds)
{
    int rank, size;
    long wrong = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int peer = 0; peer < size; peer++)
        sent[peer * bytes] = sent[(peer + 1) * bytes - 1] = mark(rank, peer, call);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    MPI_Alltoall(sent, (int)bytes, MPI_BYTE, received, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
    *seconds += MPI_Wtime() - start;
    for (int peer = 0; peer < size; peer++) {
        unsigned char wanted = mark(peer, rank, call);
        wrong += received[peer * bytes] != wanted || received[(peer + 1) * bytes - 1] != wanted;
    }
    return wrong;
}

static int give_up(int rank, int status, const char *why)
{
    if (rank == 0)
        fprintf(stderr, "%s\n", why);
    MPI_Finalize();
    return status;
}

int main(int argc, char **argv)
{
    int rank, size, bytes = argument(argc, argv, 1, 1024), calls = argument(argc, argv, 2, 3);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (!bytes || !calls || argc > 3)
        return give_up(rank, 2, "usage: alltoall [BYTES [CALLS]], each a whole number of at least 1");
    unsigned char *buffers = calloc((size_t)2 * size, bytes);
    int has_room = buffers != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &has_room, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    if (!buffers || !has_room)
        return give_up(rank, 1, "alltoall: a PE has no room for two blocks of that size for each rank");

    double seconds = 0;
    long wrong = 0;
    for (int call = 0; call < calls; call++)
        wrong += exchange(buffers, buffers + (size_t)size * bytes, bytes, call, &seconds);
    free(buffers);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (wrong)
        return give_up(rank, 1, "alltoall: some blocks came wrong");
    if (rank == 0)
        printf("alltoall: %d ranks, %d bytes a pair, %.1f us a call, %.1f MB/s from each PE\n", size, bytes,
               seconds / calls * 1e6, (double)bytes * (size - 1) * calls / seconds / 1e6);
    MPI_Finalize();
    return 0;
}
