/* Groups. One whose members are evenly spaced needs no list, and equal ones are one object. */
#include "ipc/mpi/comm.h"

#include <stdlib.h>
#include <string.h>

static guint hash(gconstpointer group)
{
    return ((const struct group *)group)->hash;
}

static gboolean equal(gconstpointer first, gconstpointer second)
{
    const struct group *a = first, *b = second;
    if (a->size != b->size || !a->members != !b->members)
        return false;
    return a->members ? !memcmp(a->members, b->members, a->size * sizeof *a->members)
                      : a->first == b->first && a->stride == b->stride;
}

GHashTable *group_table_new(void)
{
    return g_hash_table_new(hash, equal);
}

static int by_world_rank(const void *a, const void *b, void *members)
{
    return ((int32_t *)members)[*(const int32_t *)a] - ((int32_t *)members)[*(const int32_t *)b];
}

static struct group *intern(struct mpi_rank *mpi, const struct group *wanted)
{
    struct group *group = g_hash_table_lookup(mpi->shared->groups, wanted);
    if (group)
        return group_hold(group);
    size_t list_bytes = wanted->members ? wanted->size * sizeof(int32_t) : 0;
    group = mpi_alloc(mpi, sizeof *group + 2 * list_bytes);
    *group = *wanted;
    if (wanted->members) {
        group->members = memcpy(group + 1, wanted->members, list_bytes);
        group->sorted = group->members + group->size;
        for (int32_t i = 0; i < group->size; i++)
            group->sorted[i] = i;
        qsort_r(group->sorted, group->size, sizeof(int32_t), by_world_rank, group->members);
    }
    g_hash_table_add(mpi->shared->groups, group);
    return group_hold(group);
}

struct group *group_strided(struct mpi_rank *mpi, int32_t first, int32_t stride, int32_t size)
{
    struct group wanted = {.size = size, .first = size ? first : 0, .stride = size > 1 ? stride : 1};
    wanted.hash = ((uint32_t)wanted.size * 1000003U + wanted.stride) * 1000003U + wanted.first;
    return intern(mpi, &wanted);
}

struct group *group_new(struct mpi_rank *mpi, const int32_t *members, int32_t size)
{
    struct group wanted = {.size = size, .members = (int32_t *)members};
    int32_t stride = size > 1 ? members[1] - members[0] : 1;
    bool even = true;
    for (int32_t i = 0; i < size; i++) {
        even &= !i || members[i] - members[i - 1] == stride;
        wanted.hash = wanted.hash * 1000003U + members[i];
    }
    return even ? group_strided(mpi, size ? members[0] : 0, stride, size) : intern(mpi, &wanted);
}

struct group *group_hold(struct group *group)
{
    group->references++;
    return group;
}

void group_release(struct mpi_rank *mpi, struct group *group)
{
    if (--group->references)
        return;
    g_hash_table_remove(mpi->shared->groups, group);
    mpi_free(group);
}

int32_t group_rank(const struct group *group, int32_t world_rank)
{
    if (!group->members) {
        int32_t offset = world_rank - group->first, rank = offset / group->stride;
        return offset % group->stride == 0 && rank >= 0 && rank < group->size ? rank : MPI_UNDEFINED;
    }
    int32_t low = 0, high = group->size - 1;
    while (low < high) {
        int32_t middle = (low + high) / 2;
        if (group->members[group->sorted[middle]] < world_rank)
            low = middle + 1;
        else
            high = middle;
    }
    return group->members[group->sorted[low]] == world_rank ? group->sorted[low] : MPI_UNDEFINED;
}

bool group_contains(const struct group *group, const struct group *part)
{
    for (int32_t i = 0; group != part && i < part->size; i++) {
        if (group_rank(group, group_at(part, i)) == MPI_UNDEFINED)
            return false;
    }
    return true;
}

int group_compare(const struct group *a, const struct group *b)
{
    if (a == b)
        return MPI_IDENT;
    return a->size == b->size && group_contains(a, b) ? MPI_SIMILAR : MPI_UNEQUAL;
}

struct group *group_get(struct mpi_rank *mpi, MPI_Group handle)
{
    /* The reference to the empty group is never given back. */
    return handle == MPI_GROUP_EMPTY ? group_strided(mpi, 0, 1, 0) : handle_get(mpi, KIND_GROUP, handle);
}

MPI_Group group_handle(struct mpi_rank *mpi, struct group *group)
{
    return group->size ? handle_new(mpi, KIND_GROUP, group_hold(group)) : MPI_GROUP_EMPTY;
}
