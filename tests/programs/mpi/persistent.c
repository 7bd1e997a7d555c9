/* Persistent collectives, MPI_Comm_disconnect, and Cray's nonblocking SHMEM transfers. */
#include "check.h"

#include <mpp/shmem.h>

static long there, back;

int main(void)
{
    begin();
    MPI_Comm comm;
    MPI_Request requests[3];
    int mine, sum, *in = calloc(2UL * ranks, sizeof *in), *out = in + ranks;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Allreduce_init(&mine, &sum, 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]);
    MPI_Alltoall_init(in, 1, MPI_INT, out, 1, MPI_INT, comm, MPI_INFO_NULL, &requests[1]);
    MPI_Barrier_init(comm, MPI_INFO_NULL, &requests[2]);
    for (int turn = 1; turn < 4; turn++) {
        mine = turn * me;
        for (int i = 0; i < ranks; i++)
            in[i] = 1000 * turn + me * ranks + i;
        for (int i = 0; i < 3; i++)
            MPI_Start(&requests[(i + me) % 3]);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
        CHECK(sum == turn * ranks * (ranks - 1) / 2);
        for (int i = 0; i < ranks; i++)
            CHECK(out[i] == 1000 * turn + i * ranks + me);
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
    MPI_Comm_disconnect(&comm);
    CHECK(comm == MPI_COMM_NULL);
    free(in);

    long value = 100 + me;
    shmem_init();
    shmem_long_put_nb(&there, &value, 1, right, NULL);
    shmem_barrier_all();
    shmem_getmem_nb(&back, &there, sizeof back, right, NULL);
    shmem_quiet();
    CHECK(there == 100 + left && back == value);
    shmem_finalize();
    return end();
}
