/* Allgather. Between two groups, each rank 0 gathers the other's data and broadcasts them. */
#include "ipc/coll/algorithms.h"
#include "ipc/coll/choice.h"
#include "ipc/coll/nodes.h"

static bool lie_end_to_end(const struct blocks *blocks)
{
    for (int32_t i = 1; blocks->each && i < blocks->count; i++) {
        if (blocks->each[i].base != buffer_part(blocks->each[i - 1], blocks->each[i - 1].count, 0).base)
            return false;
    }
    return true;
}

static int64_t total_bytes(const struct blocks *blocks)
{
    int64_t bytes = blocks->count * buffer_bytes(blocks->first);
    for (int32_t i = 0; blocks->each && i < blocks->count; i++)
        bytes += buffer_bytes(blocks->each[i]);
    return bytes;
}

/* The program's own buffer if its blocks lie end to end, and otherwise room for them, packed. */
static struct parts parts_for(struct collective *coll, const struct blocks *blocks, bool is_packed)
{
    if (!blocks->each)
        return (struct parts){buffer_part(blocks->first, 0, blocks->count * blocks->first.count),
                              blocks->count};
    int64_t *starts = plan_memory(coll, (blocks->count + 1) * (int64_t)sizeof *starts);
    starts[0] = 0;
    for (int32_t i = 0; i < blocks->count; i++)
        starts[i + 1] = starts[i] + (is_packed ? buffer_bytes(blocks->each[i]) : blocks->each[i].count);
    int64_t count = starts[blocks->count];
    return (struct parts){is_packed ? plan_bytes(coll, count) : buffer_part(blocks->each[0], 0, count),
                          blocks->count, starts};
}

static bool unpack(struct collective *coll, G_GNUC_UNUSED int32_t argument)
{
    const char *packed = coll->staging;
    for (int32_t i = 0; i < coll->out.count; i++) {
        int64_t bytes = buffer_bytes(coll->out.each[i]);
        collective_copy(coll, coll->out.each[i], buffer_of_bytes(packed, bytes));
        packed += bytes;
    }
    return false;
}

static void plan_within_group(const struct team *team, const struct parts *parts)
{
    enum algorithm wanted = algorithm_wanted(team->coll, COLL_ALLGATHER);
    switch (algorithm_note(team->coll, COLL_ALLGATHER, wanted ? wanted : ALGORITHM_BRUCK)) {
    case ALGORITHM_RING:
        plan_ring_allgather(team, parts);
        break;
    case ALGORITHM_BINOMIAL:
        plan_tree_gather(team, parts);
        plan_tree_bcast(team, parts->whole);
        break;
    case ALGORITHM_NODE:
        plan_node_allgather(team->coll, parts);
        break;
    default:
        plan_doubling_allgather(team, parts);
    }
}

struct collective *allgather_new(struct mpi_rank *mpi, struct comm *comm, struct buffer mine,
                                 struct blocks all)
{
    int64_t bytes = all.each ? total_bytes(&all) : buffer_bytes(all.first);
    struct team team = team_of(collective_new(mpi, comm, (struct signature){.bytes = bytes}), 0);
    struct collective *coll = team.coll;
    bool is_packed = !lie_end_to_end(&all);
    struct parts parts = parts_for(coll, &all, is_packed);
    coll->out = all;
    if (comm->local) {
        plan_send(coll, comm, mine, 0);
        for (int32_t peer = 0; !team.me && peer < all.count; peer++)
            plan_receive(coll, comm, parts_range(&parts, peer, peer + 1), peer);
        plan_bcast(&team, parts.whole);
    } else {
        plan_copy(coll, parts_range(&parts, team.me, team.me + 1), mine);
        plan_within_group(&team, &parts);
    }
    if (is_packed) {
        coll->staging = parts.whole.base;
        plan_action(coll, unpack, 0);
    }
    return coll;
}
