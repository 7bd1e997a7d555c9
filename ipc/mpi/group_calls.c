/* The calls that make and examine groups. */
#include "ipc/mpi/comm.h"

/* A group in the making. */
struct roll {
    int32_t *members, size;
};

static struct roll roll_new(struct mpi_rank *mpi, int64_t room)
{
    return (struct roll){mpi_alloc(mpi, room * sizeof(int32_t))};
}

static int publish(struct mpi_rank *mpi, struct roll roll, MPI_Group *made)
{
    struct group *group = group_new(mpi, roll.members, roll.size);
    mpi_free(roll.members);
    *OUT(made) = group_handle(mpi, group);
    group_release(mpi, group);
    return MPI_SUCCESS;
}

/* Adds the members of `from` that are in `other`, or those that are not. */
static void add_filtered(struct roll *roll, const struct group *from, const struct group *other, bool inside)
{
    for (int32_t i = 0; i < from->size; i++) {
        if ((group_rank(other, group_at(from, i)) != MPI_UNDEFINED) == inside)
            roll->members[roll->size++] = group_at(from, i);
    }
}

#define SET_OPERATION(name, ...)                                                                             \
    int name(MPI_Group first, MPI_Group second, MPI_Group *made)                                             \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        const struct group *a = group_get(mpi, first), *b = group_get(mpi, second);                          \
        struct roll roll = roll_new(mpi, a->size + b->size);                                                 \
        __VA_ARGS__;                                                                                         \
        return publish(mpi, roll, made);                                                                     \
    }

SET_OPERATION(MPI_Group_union, add_filtered(&roll, a, a, true), add_filtered(&roll, b, a, false))
SET_OPERATION(MPI_Group_intersection, add_filtered(&roll, a, b, true))
SET_OPERATION(MPI_Group_difference, add_filtered(&roll, a, b, false))

static void check_rank(struct mpi_rank *mpi, const struct group *group, int64_t rank)
{
    MPI_REQUIRE(rank >= 0 && rank < group->size, MPI_ERR_RANK,
                "there is no rank %" PRId64 " in a group of %d", rank, group->size);
}

/* Picks ranks from a list, or else from ranges, and makes a group of them or of the others. */
static int pick(struct mpi_rank *mpi, MPI_Group handle, int count, const int ranks[], int ranges[][3],
                bool exclude, MPI_Group *made)
{
    const struct group *group = group_get(mpi, handle);
    MPI_REQUIRE(count >= 0 && (!count || ranks || ranges), MPI_ERR_ARG,
                "the list is NULL or its count negative");
    SCRATCH bool *picked = mpi_alloc(mpi, group->size);
    struct roll roll = roll_new(mpi, group->size);
    for (int i = 0; i < count; i++) {
        int64_t first = ranks ? ranks[i] : ranges[i][0], last = ranks ? first : ranges[i][1];
        int64_t stride = ranks ? 1 : ranges[i][2];
        MPI_REQUIRE(stride && (last - first) * stride >= 0, MPI_ERR_ARG,
                    "steps of %" PRId64 " do not lead from %" PRId64 " to %" PRId64, stride, first, last);
        for (int64_t rank = first; (last - rank) * stride >= 0; rank += stride) {
            check_rank(mpi, group, rank);
            MPI_REQUIRE(!picked[rank], MPI_ERR_RANK, "rank %" PRId64 " is listed twice", rank);
            picked[rank] = true;
            if (!exclude)
                roll.members[roll.size++] = group_at(group, (int32_t)rank);
        }
    }
    for (int32_t rank = 0; exclude && rank < group->size; rank++) {
        if (!picked[rank])
            roll.members[roll.size++] = group_at(group, rank);
    }
    return publish(mpi, roll, made);
}

#define PICKS(by_list, by_ranges, exclude)                                                                   \
    int by_list(MPI_Group group, int count, const int ranks[], MPI_Group *made)                              \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return pick(mpi, group, count, ranks, NULL, exclude, made);                                          \
    }                                                                                                        \
    int by_ranges(MPI_Group group, int count, int ranges[][3], MPI_Group *made)                              \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return pick(mpi, group, count, NULL, ranges, exclude, made);                                         \
    }

PICKS(MPI_Group_incl, MPI_Group_range_incl, false)
PICKS(MPI_Group_excl, MPI_Group_range_excl, true)

int MPI_Group_size(MPI_Group group, int *size)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(size) = group_get(mpi, group)->size;
    return MPI_SUCCESS;
}

int MPI_Group_rank(MPI_Group group, int *rank)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(rank) = group_rank(group_get(mpi, group), mpi->rank->number);
    return MPI_SUCCESS;
}

int MPI_Group_translate_ranks(MPI_Group group, int count, const int ranks[], MPI_Group other,
                              int translated[])
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct group *from = group_get(mpi, group), *to = group_get(mpi, other);
    MPI_REQUIRE_ARRAY(ranks, count);
    MPI_REQUIRE_ARRAY(translated, count);
    for (int i = 0; i < count; i++) {
        if (ranks[i] != MPI_PROC_NULL)
            check_rank(mpi, from, ranks[i]);
        translated[i] = ranks[i] == MPI_PROC_NULL ? MPI_PROC_NULL : group_rank(to, group_at(from, ranks[i]));
    }
    return MPI_SUCCESS;
}

int MPI_Group_compare(MPI_Group a, MPI_Group b, int *result)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct group *first = group_get(mpi, a);
    *OUT(result) = group_compare(first, group_get(mpi, b));
    return MPI_SUCCESS;
}

int MPI_Group_free(MPI_Group *group)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    if (*OUT(group) != MPI_GROUP_EMPTY) {
        group_release(mpi, group_get(mpi, *group));
        handle_free(mpi, *group);
    }
    *group = MPI_GROUP_NULL;
    return MPI_SUCCESS;
}
