#include "ipc/mpi/coll/arguments.h"

#include "ipc/check/check.h"

/* The first of that many, which lie end to end. */
static struct buffer first_block(struct mpi_rank *mpi, const void *base, int64_t count, MPI_Datatype type,
                                 int32_t blocks)
{
    MPI_REQUIRE(base != MPI_IN_PLACE, MPI_ERR_BUFFER, "MPI_IN_PLACE is not allowed for that buffer");
    struct buffer buffer = buffer_get(mpi, base, count, type);
    if (is_checked(mpi->rank))
        check_collective_buffer(mpi, buffer, blocks, false);
    return buffer;
}

struct buffer coll_buffer(struct mpi_rank *mpi, const void *base, int64_t count, MPI_Datatype type)
{
    return first_block(mpi, base, count, type, 1);
}

static struct buffer spread_at(struct mpi_rank *mpi, const struct spread *spread, int32_t index)
{
    MPI_Datatype type = spread->has_types ? spread->types[index] : spread->type;
    if (spread->has_types && !spread->counts[index])
        return no_buffer();
    int64_t place = spread->places ? spread->places[index] : spread->wide_places[index];
    place *= spread->has_types ? 1 : datatype_get(mpi, type)->extent;
    return buffer_get(mpi, (char *)((uintptr_t)spread->base + place), spread->counts[index], type);
}

struct blocks spread_blocks(struct mpi_rank *mpi, const struct spread *spread, int32_t count)
{
    if (!spread->varies)
        return (struct blocks){first_block(mpi, spread->base, spread->count, spread->type, count), NULL,
                               count};
    MPI_REQUIRE(spread->base != MPI_IN_PLACE, MPI_ERR_BUFFER, "MPI_IN_PLACE is not allowed for that buffer");
    MPI_REQUIRE(!count || (spread->counts && (spread->places || spread->wide_places) &&
                           (spread->types || !spread->has_types)),
                MPI_ERR_ARG, "an array of counts, displacements or datatypes is NULL");
    struct blocks blocks = {no_buffer(), count ? mpi_alloc(mpi, count * sizeof(struct buffer)) : NULL, count};
    for (int32_t i = 0; i < count; i++)
        blocks.each[i] = spread_at(mpi, spread, i);
    for (int32_t i = 0; is_checked(mpi->rank) && i < count; i++)
        check_collective_buffer(mpi, blocks.each[i], 1, true);
    return blocks;
}

bool root_check(struct mpi_rank *mpi, const struct comm *comm, int root)
{
    if (comm->local && (root == MPI_ROOT || root == MPI_PROC_NULL))
        return root == MPI_ROOT;
    MPI_REQUIRE(root >= 0 && root < comm->peers->size, MPI_ERR_ROOT,
                "the root is %d, but the ranks are 0 to %d", root, comm->peers->size - 1);
    return !comm->local && root == comm->rank;
}
