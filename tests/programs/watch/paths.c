/* paths NAME [ROUNDS]: programs whose critical paths are known by arithmetic. Build it with --no-count. */
#include <mpi.h>
#include <shmem.h>
#include <stdlib.h>
#include <string.h>
#include <t3e.h>

static int rank, size, flag;
static char data[1 << 17];

/* Rank r computes for r + 1 ms, once it has the token. */
static void relay(void)
{
    if (rank)
        MPI_Recv(data, 100, MPI_CHAR, rank - 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    t3e_compute((rank + 1) * 1e-3);
    if (rank + 1 < size)
        MPI_Send(data, 100, MPI_CHAR, rank + 1, 7, MPI_COMM_WORLD);
}

/* Rank 0's long message waits 5 ms for its receive, and then rank 0 computes for 2 ms. */
static void late_receiver(void)
{
    if (rank == 0)
        MPI_Send(data, sizeof data, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    t3e_compute(rank ? 5e-3 : 2e-3);
    if (rank == 1)
        MPI_Recv(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void shmem_flag(void)
{
    if (rank == 0)
        shmem_int_wait_until(&flag, SHMEM_CMP_EQ, 1);
    t3e_compute(rank ? 5e-3 : 2e-3);
    if (rank == 1)
        shmem_int_p(&flag, 1, 0);
}

/* The message comes while its receiver is in a barrier, long before the wait. */
static void early_messages(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Irecv(data, 1, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    else
        MPI_Issend(data, 1, MPI_CHAR, 0, 9, MPI_COMM_WORLD, &request);
    t3e_compute(rank * 1e-3);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (!strcmp(argv[1], "relay"))
        relay();
    if (!strcmp(argv[1], "late"))
        late_receiver();
    if (!strcmp(argv[1], "flag"))
        shmem_flag();
    if (!strcmp(argv[1], "early"))
        early_messages();
    /* In each round one rank computes for 400 us and the others for 100: always rank 5, or each for a quarter
     * of the rounds, or each in turn. */
    long rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (long round = 0; round < rounds; round++) {
        long turn = strcmp(argv[1], "quarters") ? round % size : 4 * round / rounds;
        t3e_compute(rank == (strcmp(argv[1], "five") ? turn : 5) ? 4e-4 : 1e-4);
        if (!strcmp(argv[1], "barrier"))
            MPI_Barrier(MPI_COMM_WORLD);
        else
            MPI_Allreduce(MPI_IN_PLACE, &flag, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
