/* A program of the T3E's day: no start_pes, counts in 64-bit words, a spin on a flag, eureka, and MPI too. */
#include <mpi.h>
#include <mpp/shmem.h>

#include "check.h"

static void words(void)
{
    static int box[6];
    static long spread[6], sync[_SHMEM_COLLECT_SYNC_SIZE], own, all[64];
    int sent[6] = {1, 2, 3, me, 5, 6};
    shmem_put(box, sent, 2, right);
    shmem_ixput(spread, (long[]){10 + me, 20, 30}, (long[]){5, 0, 2}, 3, right);
    barrier();
    shmem_udcflush();
    CHECK(box[3] == left && box[4] == 0);
    CHECK(spread[5] == 10 + left && spread[0] == 20 && spread[2] == 30 && spread[1] == 0);
    long got[2];
    shmem_ixget(got, spread, (long[]){2, 5}, 2, right);
    CHECK(got[0] == 30 && got[1] == 10 + me);
    own = me;
    shmem_fcollect(all, &own, 1, 0, 0, pes, sync);
    CHECK(all[pes - 1] == pes - 1);
}

static void masked_swap(void)
{
    static long word = 0x1234;
    CHECK(shmem_long_mswap(&word, 0x0ff0, 0xabcd, right) == 0x1234 && shmem_long_g(&word, right) == 0x1bc4);
}

static void token(void)
{
    static volatile long flag;
    while (me && !flag)
        continue;
    shmem_put((long *)&flag, &(long){flag + 1}, 1, right);
    while (!flag)
        continue;
    CHECK(flag == (me ? me : pes));
}

static void eurekas(void)
{
    for (int finder = 0; finder < pes; finder++) {
        clear_event();
        CHECK(!test_event());
        barrier();
        if (me == finder)
            set_event();
        if (me % 2)
            wait_event();
        while (!test_event())
            continue;
    }
}

/* The target is inside MPI_Recv all the while. */
static void with_mpi(void)
{
    static long box;
    int rank, note = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK(rank == me);
    if (me == 0 && pes > 1) {
        shmem_long_p(&box, 77, 1);
        shmem_quiet();
        MPI_Send(&note, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    } else if (me == 1) {
        MPI_Recv(&note, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK(box == 77);
    }
    barrier();
    MPI_Finalize();
}

int main(void)
{
    me = _my_pe();
    pes = _num_pes();
    left = (me + pes - 1) % pes;
    right = (me + 1) % pes;
    words();
    masked_swap();
    token();
    eurekas();
    with_mpi();
    return end();
}
