/* The calls that make communicators. Groups are shared by all ranks, so a message names one by its address,
 * and carries a reference for each rank that it is to reach. */
#include "ipc/mpi/collectives.h"
#include "ipc/mpi/transfer.h"

#include <stdlib.h>

/* One rank's part in a split: what it asks for on the way up a binomial tree, and is given on the way down.
 */
union ballot {
    struct {
        int32_t color, side, key, rank;
    };
    struct {
        struct group *group, *remote;
    };
};

static int by_color_side_key(const void *first, const void *second)
{
    const union ballot *a = first, *b = second;
    if (a->color != b->color)
        return a->color < b->color ? -1 : 1;
    if (a->side != b->side)
        return a->side - b->side;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->rank - b->rank;
}

static void count_ballots(struct mpi_rank *mpi, const struct comm *comm, union ballot *ballots,
                          bool two_sides)
{
    SCRATCH union ballot *sorted = mpi_copy(mpi, ballots, comm->size * sizeof *ballots);
    SCRATCH int32_t *members = mpi_alloc(mpi, comm->size * sizeof *members);
    qsort(sorted, comm->size, sizeof *sorted, by_color_side_key);
    for (int32_t start = 0, end = 0; start < comm->size; start = end) {
        int32_t middle = start;
        for (; end < comm->size && sorted[end].color == sorted[start].color; end++) {
            members[end] = group_at(comm->group, sorted[end].rank);
            middle += !sorted[end].side;
        }
        struct group *sides[] = {group_new(mpi, members + start, middle - start),
                                 group_new(mpi, members + middle, end - middle)};
        bool exists =
            sorted[start].color != MPI_UNDEFINED && sides[0]->size && (!two_sides || sides[1]->size);
        for (const union ballot *ballot = sorted + start; ballot < sorted + end; ballot++) {
            ballots[ballot->rank].group = exists ? group_hold(sides[ballot->side]) : NULL;
            ballots[ballot->rank].remote = exists && two_sides ? group_hold(sides[!ballot->side]) : NULL;
        }
        group_release(mpi, sides[0]);
        group_release(mpi, sides[1]);
    }
}

/* In a binomial tree from rank 0, a rank's subtree is the ranks from it to this far beyond. */
static int32_t tree_span(int32_t rank, int32_t size)
{
    return rank ? rank & -rank : 1 << g_bit_storage(size - 1);
}

static union ballot vote(struct mpi_rank *mpi, struct comm *comm, union ballot mine, bool two_sides)
{
    int32_t me = comm->rank, span = tree_span(me, comm->size), count = MIN(span, comm->size - me);
    SCRATCH union ballot *ballots = mpi_alloc(mpi, count * sizeof mine);
    int64_t each = sizeof mine;
    ballots[0] = mine;
    for (int32_t bit = 1; bit < count; bit *= 2)
        mpi_receive_bytes(mpi, comm, CHANNEL_SETUP, ballots + bit, MIN(bit, count - bit) * each, me + bit,
                          TAG_SPLIT);
    if (me) {
        mpi_send_bytes(mpi, comm, CHANNEL_SETUP, ballots, count * each, me - span, TAG_SPLIT);
        mpi_receive_bytes(mpi, comm, CHANNEL_SETUP, ballots, count * each, me - span, TAG_SPLIT);
    } else {
        count_ballots(mpi, comm, ballots, two_sides);
    }
    for (int32_t bit = span / 2; bit; bit /= 2) {
        if (bit < count)
            mpi_send_bytes(mpi, comm, CHANNEL_SETUP, ballots + bit, MIN(bit, count - bit) * each, me + bit,
                           TAG_SPLIT);
    }
    return ballots[0];
}

static struct comm *join_sides(struct mpi_rank *mpi, struct comm *comm, bool is_second)
{
    const struct group *low = is_second ? comm->peers : comm->group,
                       *high = is_second ? comm->group : comm->peers;
    int32_t size = low->size + high->size, *members = mpi_alloc(mpi, size * sizeof *members);
    for (int32_t i = 0; i < size; i++)
        members[i] = i < low->size ? group_at(low, i) : group_at(high, i - low->size);
    struct group *both = group_new(mpi, members, size);
    struct comm *joined = comm_new(mpi, both, NULL, context_next(comm));
    group_release(mpi, both);
    mpi_free(members);
    return joined;
}

struct comm *comm_split(struct mpi_rank *mpi, struct comm *comm, int color, int key)
{
    bool side = comm_is_second_side(comm);
    struct comm *all = comm->local ? join_sides(mpi, comm, side) : comm_hold(comm);
    union ballot result = vote(mpi, all, (union ballot){{color, side, key, all->rank}}, comm->local != NULL);
    comm_release(mpi, all);
    uint64_t context = context_mix(context_next(comm), color);
    if (!result.group)
        return NULL;
    struct comm *made = comm_new(mpi, result.group, result.remote, context);
    group_release(mpi, result.group);
    if (result.remote)
        group_release(mpi, result.remote);
    return made;
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = comm_get(mpi, comm);
    MPI_REQUIRE(color >= 0 || color == MPI_UNDEFINED, MPI_ERR_ARG, "the color is %d", color);
    *OUT(made) = comm_publish(mpi, comm_split(mpi, parent, color, key), parent);
    return MPI_SUCCESS;
}

/* Ranks share memory if they are on one PE. */
int MPI_Comm_split_type(MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = comm_get(mpi, comm);
    info_get(mpi, info);
    MPI_REQUIRE(kind == MPI_COMM_TYPE_SHARED || kind == MPI_UNDEFINED, MPI_ERR_ARG, "%d is no kind of split",
                kind);
    int color = kind == MPI_UNDEFINED ? kind : mpi->rank->first_on_pe;
    *OUT(made) = comm_publish(mpi, comm_split(mpi, parent, color, key), parent);
    return MPI_SUCCESS;
}

static MPI_Comm duplicate(struct mpi_rank *mpi, struct comm *parent, const struct info *info)
{
    struct comm *comm =
        comm_new(mpi, parent->group, parent->local ? parent->peers : NULL, context_next(parent));
    layout_share(comm, parent);
    comm->info = info ? info_copy(mpi, info) : NULL;
    comm_publish(mpi, comm, parent);
    int code = attributes_copy(mpi, &parent->object, &comm->object);
    if (code) {
        comm_withdraw(mpi, comm);
        mpi_raise(mpi, code, "an attribute's copy function failed");
    }
    return comm->object.handle;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = comm_get(mpi, comm);
    *OUT(made) = MPI_COMM_NULL;
    coll_barrier(mpi, parent);
    *made = duplicate(mpi, parent, parent->info);
    return MPI_SUCCESS;
}

int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = comm_get(mpi, comm);
    const struct info *hints = info_get(mpi, info);
    *OUT(made) = MPI_COMM_NULL;
    coll_barrier(mpi, parent);
    *made = duplicate(mpi, parent, hints);
    return MPI_SUCCESS;
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *made, MPI_Request *request)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = comm_get(mpi, comm);
    *OUT(request) = MPI_REQUEST_NULL;
    *OUT(made) = MPI_COMM_NULL;
    *made = duplicate(mpi, parent, parent->info);
    *request = handle_new(mpi, KIND_REQUEST, coll_ibarrier(mpi, parent));
    return MPI_SUCCESS;
}

static struct group *subgroup_get(struct mpi_rank *mpi, const struct comm *comm, MPI_Group handle)
{
    struct group *group = group_get(mpi, handle);
    MPI_REQUIRE(comm->size == mpi->world->size || group_contains(comm->group, group), MPI_ERR_GROUP,
                "the group has ranks that are not in the communicator");
    return group;
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = comm_get(mpi, comm);
    const struct group *members = subgroup_get(mpi, parent, group);
    int32_t rank = group_rank(members, mpi->rank->number);
    int color = rank == MPI_UNDEFINED ? rank : parent->local ? 0 : group_at(members, 0);
    struct comm *child = comm_split(mpi, parent, color, rank);
    MPI_REQUIRE(!child || child->group == members, MPI_ERR_GROUP,
                "the group's members gave different groups");
    *OUT(made) = comm_publish(mpi, child, parent);
    return MPI_SUCCESS;
}

static uint64_t context_of_own(struct mpi_rank *mpi)
{
    return context_mix(context_mix(2 * CHANNELS, mpi->rank->number), ++mpi->contexts_made);
}

/* Ranks outside the group take no part, so its first member picks the context and sends it down a tree. */
int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = intracomm_get(mpi, comm);
    struct group *members = subgroup_get(mpi, parent, group);
    MPI_REQUIRE(tag >= 0, MPI_ERR_TAG, "the tag is %d", tag);
    *OUT(made) = MPI_COMM_NULL;
    int32_t me = group_rank(members, mpi->rank->number);
    if (me == MPI_UNDEFINED)
        return MPI_SUCCESS;
    int32_t span = tree_span(me, members->size);
    uint64_t context = context_of_own(mpi);
    if (me)
        mpi_receive_bytes(mpi, parent, CHANNEL_SETUP, &context, sizeof context,
                          group_rank(parent->group, group_at(members, me - span)), tag);
    for (int32_t bit = span / 2; bit; bit /= 2) {
        if (me + bit < members->size)
            mpi_send_bytes(mpi, parent, CHANNEL_SETUP, &context, sizeof context,
                           group_rank(parent->group, group_at(members, me + bit)), tag);
    }
    *made = comm_publish(mpi, comm_new(mpi, members, NULL, context), parent);
    return MPI_SUCCESS;
}

/* What the leaders of two sides tell each other. */
struct treaty {
    struct group *group;
    uint64_t value;
};

static struct treaty negotiate(struct mpi_rank *mpi, struct comm *comm, int32_t peer, int32_t tag,
                               struct treaty ours)
{
    struct treaty theirs = {0};
    struct request receive;
    transfer_init(&receive, mpi, comm, CHANNEL_SETUP, buffer_of_bytes(&theirs, sizeof theirs), peer, tag);
    transfer_receive(&receive, task_now(&mpi->rank->task));
    struct request send;
    transfer_init(&send, mpi, comm, CHANNEL_SETUP, buffer_of_bytes(&ours, sizeof ours), peer, tag);
    transfer_start(&send);
    request_wait(&send);
    request_wait(&receive);
    request_check(&receive);
    MPI_REQUIRE(receive.sent_bytes == sizeof theirs, MPI_ERR_NOT_SAME,
                "the other leader is in a different call");
    return theirs;
}

static void check_leader(struct mpi_rank *mpi, const char *which, int leader, const struct comm *comm)
{
    MPI_REQUIRE(leader >= 0 && leader < comm->peers->size, MPI_ERR_RANK,
                "the %s leader is %d, but the ranks are 0 to %d", which, leader, comm->peers->size - 1);
}

int MPI_Intercomm_create(MPI_Comm comm, int leader, MPI_Comm bridge, int remote_leader, int tag,
                         MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *local = intracomm_get(mpi, comm);
    check_leader(mpi, "local", leader, local);
    *OUT(made) = MPI_COMM_NULL;
    struct treaty treaty = {0};
    if (local->rank == leader) {
        struct comm *between = comm_get(mpi, bridge);
        check_leader(mpi, "remote", remote_leader, between);
        MPI_REQUIRE(tag >= 0, MPI_ERR_TAG, "the tag is %d", tag);
        struct treaty ours = {group_hold(local->group), context_of_own(mpi)};
        treaty = negotiate(mpi, between, remote_leader, tag, ours);
        treaty.value = context_mix(MIN(ours.value, treaty.value), MAX(ours.value, treaty.value));
        treaty.group->references += local->size - 1;
        for (int32_t i = 0; i < local->size; i++) {
            if (group_rank(treaty.group, group_at(local->group, i)) != MPI_UNDEFINED)
                treaty.value = 0;
        }
    }
    coll_bcast(mpi, local, &treaty, sizeof treaty, leader);
    MPI_REQUIRE(treaty.group && treaty.value, MPI_ERR_COMM, "the two groups have a rank in common");
    *made = comm_publish(mpi, comm_new(mpi, local->group, treaty.group, treaty.value), local);
    group_release(mpi, treaty.group);
    return MPI_SUCCESS;
}

int MPI_Intercomm_merge(MPI_Comm comm, int high, MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = intercomm_get(mpi, comm);
    bool is_second = high;
    if (!parent->rank &&
        negotiate(mpi, parent, 0, TAG_MERGE, (struct treaty){NULL, is_second}).value == is_second)
        is_second = comm_is_second_side(parent);
    coll_bcast(mpi, parent->local, &is_second, sizeof is_second, 0);
    *OUT(made) = comm_publish(mpi, join_sides(mpi, parent, is_second), parent);
    return MPI_SUCCESS;
}
