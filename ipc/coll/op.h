/* Reduction operators, for collectives and for one-sided accumulation. */
#pragma once

#include "ipc/mpi/datatype.h"

/* An operator, bound to the items that it will combine. It stays valid after MPI_Op_free. */
struct reducer {
    void (*kernel)(MPI_Op op, const void *in, void *inout, int64_t count); /* NULL for the program's own */
    MPI_User_function *function;
    struct datatype *item; /* the program's type for its own operator, and otherwise a predefined one */
    MPI_Op op;
    MPI_Datatype type; /* as the program named it */
    bool commutes;
};

/* These raise unless the operator is defined on the type. Accumulation takes MPI_REPLACE and MPI_NO_OP too,
 * and none of the program's. */
struct reducer reducer_get(struct mpi_rank *mpi, MPI_Op op, MPI_Datatype type);
struct reducer reducer_for_window(struct mpi_rank *mpi, MPI_Op op, MPI_Datatype type);

/* For a predefined operator that is defined on a predefined type. */
struct reducer reducer_predefined(MPI_Op op, MPI_Datatype type);

/* The items that hold the data of a buffer of the program's type. */
static inline int64_t reducer_count(const struct reducer *reducer, struct buffer buffer)
{
    if (buffer.type == reducer->item)
        return buffer.count;
    return buffer_bytes(buffer) / reducer->item->size;
}

/* inout = in OP inout. The program's own operator must be called on its rank's fiber. */
void reducer_apply(const struct reducer *reducer, const char *in, char *inout, int64_t count);

/* The name of a predefined operator, or else words for the program's. */
const char *op_name(MPI_Op op);

/* Whether MPI_Compare_and_swap takes it. */
bool type_is_comparable(const struct datatype *type);
