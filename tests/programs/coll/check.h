/* What the tests of collectives and windows share. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int world_rank, world_size;

#define CHECK(condition)                                                                                     \
    ((condition) ? (void)0                                                                                   \
                 : (fprintf(stderr, "rank %d, line %d: not true: %s\n", world_rank, __LINE__, #condition),   \
                    (void)MPI_Abort(MPI_COMM_WORLD, 1)))

static inline void begin(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
}

static inline int end(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank == 0)
        puts("OK");
    return MPI_Finalize();
}
