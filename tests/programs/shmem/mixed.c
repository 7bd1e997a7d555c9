/* A SHMEM wait ends when MPI's one-sided calls write the word. */
#include <mpi.h>
#include <shmem.h>
#include <stdio.h>

static long flag;

int main(int argc, char **argv)
{
    MPI_Win window;
    const long one = 1;
    MPI_Init(&argc, &argv);
    shmem_init();
    MPI_Win_create(&flag, sizeof flag, sizeof flag, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_lock_all(0, window);
    if (shmem_my_pe() == 0) {
        MPI_Put(&one, 1, MPI_LONG, 1, 0, 1, MPI_LONG, window);
        shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
        puts("checked");
    } else {
        shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
        MPI_Accumulate(&one, 1, MPI_LONG, 0, 0, 1, MPI_LONG, MPI_SUM, window);
    }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    shmem_finalize();
    return MPI_Finalize();
}
