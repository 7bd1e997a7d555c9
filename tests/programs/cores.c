/* Checks what the ranks on one PE share, by the case that its argument names. */
#include <mpi.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <t3e.h>

enum { WORDS = 1 << 18 };

/* Each rank stores its number plus one, and the PE's first rank adds them up by loads. */
static void window(int rank)
{
    MPI_Comm node;
    MPI_Win win;
    int place, size, *own, sum = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &place);
    MPI_Comm_size(node, &size);
    MPI_Win_allocate_shared(sizeof *own, sizeof *own, MPI_INFO_NULL, node, &own, &win);
    MPI_Win_fence(0, win);
    *own = rank + 1;
    MPI_Win_fence(0, win);
    for (int i = 0; !place && i < size; i++)
        sum += own[i];
    if (!place)
        printf("%d ranks add up to %d\n", size, sum);
    MPI_Win_free(&win);
    MPI_Comm_free(&node);
}

/* Rank 1 is already waiting when rank 0 stores into its memory. */
static void pointer(int rank)
{
    static long flag;
    shmem_init();
    if (rank == 1)
        shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
    if (rank == 0) {
        t3e_compute(1e-4);
        *(long *)shmem_ptr(&flag, 1) = 1;
        printf("team of %d; rank 2 is %s\n", shmem_team_n_pes(SHMEM_TEAM_SHARED),
               shmem_ptr(&flag, 2) ? "near" : "far");
    }
    shmem_finalize();
}

static void stream(int rank)
{
    static volatile double words[WORDS];
    double start = MPI_Wtime();
    for (int i = 0; i < WORDS; i += 8)
        (void)words[i];
    if (rank == 0)
        printf("%.0f\n", sizeof words / (MPI_Wtime() - start) / 1e6);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "window") == 0)
        window(rank);
    else if (strcmp(argv[1], "pointer") == 0)
        pointer(rank);
    else if (strcmp(argv[1], "stream") == 0)
        stream(rank);
    else
        t3e_compute(1);
    return MPI_Finalize();
}
