/* The predefined datatypes, and reductions over them. */
#include "ipc/mpi/state.h"

#define TYPES(X) X(MPI_CHAR, char) X(MPI_INT, int) X(MPI_LONG, long) X(MPI_DOUBLE, double)

size_t mpi_bytes(struct mpi_rank *mpi, int count, MPI_Datatype type)
{
#define SIZE(handle, c_type) [handle] = sizeof(c_type),
    static const size_t sizes[] = {TYPES(SIZE)};
    if (count < 0 || type < 1 || type >= (int)G_N_ELEMENTS(sizes))
        rank_fail(mpi->rank, 1, "the count or the datatype is not valid");
    return count * sizes[type];
}

void mpi_combine(struct mpi_rank *mpi, const void *in, void *inout, int count, MPI_Datatype type, MPI_Op op)
{
    if (op != MPI_SUM && op != MPI_MAX)
        rank_fail(mpi->rank, 1, "%d is not an operator", op);
#define COMBINE(handle, c_type)                                                                              \
    for (int i = 0; type == (handle) && i < count; i++) {                                                    \
        c_type a = ((const c_type *)in)[i], b = ((c_type *)inout)[i];                                        \
        ((c_type *)inout)[i] = (c_type)(op == MPI_SUM ? a + b : MAX(a, b));                                  \
    }
    TYPES(COMBINE)
}
