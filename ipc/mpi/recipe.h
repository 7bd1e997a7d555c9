/* What the makers of derived datatypes share with the calls that take one apart. */
#pragma once

#include "ipc/mpi/datatype.h"

/* One allocation, in the order of MPI_Type_get_contents. It holds its types. */
struct recipe {
    int combiner;
    int integer_count, address_count, type_count;
    int *integers;
    MPI_Aint *addresses;
    struct datatype **types;
};

/* Gives the program one more handle to free, and takes one back. All handles of a type are the same number.
 */
MPI_Datatype datatype_publish(struct mpi_rank *mpi, struct datatype *type);
void datatype_withdraw(struct mpi_rank *mpi, struct datatype *type);

/* Takes the blocks, which are from mpi_alloc, and works out size and bounds. The result has one reference.
 * Raises if it is too large or too deep. */
struct datatype *datatype_derive(struct mpi_rank *mpi, struct block *blocks, int64_t count);
void datatype_set_bounds(struct mpi_rank *mpi, struct datatype *type, int64_t lb, int64_t extent);

/* Raises unless the product is well inside the range of an address. */
int64_t checked_product(struct mpi_rank *mpi, int64_t a, int64_t b);
