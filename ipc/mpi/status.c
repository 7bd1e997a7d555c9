/* What a status says. It holds a number of bytes, which a datatype turns into items or elements. */
#include "ipc/mpi/datatype.h"

#include <string.h>

G_STATIC_ASSERT(sizeof(MPI_Status) == MPI_F_STATUS_SIZE * sizeof(MPI_Fint));

/* A prefix of a buffer's data, in two measures. */
struct prefix {
    int64_t bytes, elements;
};

/* Moves as many as `most` whole items from `left` to `taken`; true if there were that many. */
static bool take_items(struct prefix *left, struct prefix *taken, const struct datatype *type, int64_t most)
{
    int64_t items = MIN(most, MIN(left->bytes / type->size, left->elements / type->elements));
    *left = (struct prefix){left->bytes - items * type->size, left->elements - items * type->elements};
    *taken = (struct prefix){taken->bytes + items * type->size, taken->elements + items * type->elements};
    return items == most;
}

/* The longest prefix of whole elements that is within both limits. */
static struct prefix measure(const struct datatype *type, struct prefix left)
{
    struct prefix taken = {0};
    if (!type->size)
        return taken;
    take_items(&left, &taken, type, INT64_MAX);
    for (int64_t i = 0; i < type->block_count;) {
        const struct block *block = &type->blocks[i++];
        if (!take_items(&left, &taken, block->type, block->repeats * block->length)) {
            type = block->type;
            i = 0;
        }
    }
    return taken;
}

static MPI_Count elements(struct mpi_rank *mpi, const MPI_Status *status, MPI_Datatype type)
{
    struct prefix taken =
        measure(datatype_get(mpi, type), (struct prefix){OUT(status)->t3e_bytes, INT64_MAX});
    return taken.bytes == status->t3e_bytes ? taken.elements : MPI_UNDEFINED;
}

static int narrow(MPI_Count count)
{
    return count <= INT_MAX ? (int)count : MPI_UNDEFINED;
}

int MPI_Get_count(const MPI_Status *status, MPI_Datatype type, int *count)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    int64_t size = datatype_get(mpi, type)->size, bytes = OUT(status)->t3e_bytes;
    *OUT(count) = !bytes ? 0 : size && bytes % size == 0 ? narrow(bytes / size) : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int MPI_Get_elements(const MPI_Status *status, MPI_Datatype type, int *count)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(count) = narrow(elements(mpi, status, type));
    return MPI_SUCCESS;
}

int MPI_Get_elements_x(const MPI_Status *status, MPI_Datatype type, MPI_Count *count)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(count) = elements(mpi, status, type);
    return MPI_SUCCESS;
}

static int set_elements(struct mpi_rank *mpi, MPI_Status *status, MPI_Datatype type, MPI_Count count)
{
    MPI_REQUIRE(count >= 0, MPI_ERR_COUNT, "the count is %lld", count);
    OUT(status)->t3e_bytes = measure(datatype_get(mpi, type), (struct prefix){INT64_MAX, count}).bytes;
    return MPI_SUCCESS;
}

int MPI_Status_set_elements(MPI_Status *status, MPI_Datatype type, int count)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return set_elements(mpi, status, type, count);
}

int MPI_Status_set_elements_x(MPI_Status *status, MPI_Datatype type, MPI_Count count)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return set_elements(mpi, status, type, count);
}

int MPI_Test_cancelled(const MPI_Status *status, int *flag)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(flag) = OUT(status)->t3e_cancelled;
    return MPI_SUCCESS;
}

int MPI_Status_set_cancelled(MPI_Status *status, int flag)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    OUT(status)->t3e_cancelled = flag != 0;
    return MPI_SUCCESS;
}

int MPI_Status_c2f(const MPI_Status *status, MPI_Fint *converted)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    memcpy(OUT(converted), OUT(status), sizeof *status);
    return MPI_SUCCESS;
}

int MPI_Status_f2c(const MPI_Fint *status, MPI_Status *converted)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    memcpy(OUT(converted), OUT(status), sizeof *converted);
    return MPI_SUCCESS;
}
