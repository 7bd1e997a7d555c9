/* Broadcasts and reductions through the tree network of a machine that has one. Its routers combine the data
 * in the order of the binomial tree over the ranks, once all have fed it, and one operation streams at a
 * time. */
#include "ipc/coll/patterns.h"
#include "ipc/mpi/ft/survival.h"
#include "ipc/watch/watch.h"

/* One operation that some ranks have yet to join. */
struct gathering {
    uint64_t key; /* from its communicator and its place there */
    int32_t joined;
    time_ns ready_ns;
    struct collective *members[];
};

bool hardware_tree_serves(struct collective *coll)
{
    const struct comm *comm = coll->request.comm;
    return coll->world->tree.ns_per_byte > 0 && !comm->local && comm->size > 1 &&
           !may_lose_ranks(coll->world->application) && comm->size == coll->request.mpi->rank->world->size;
}

/* The whole subtree's data ends up in its root's buffer. */
static struct buffer combine(struct collective *const *members, int32_t member, int32_t size)
{
    struct buffer sum = members[member]->in.first;
    for (int32_t gap = 1; member + gap < binomial_end(member, size); gap *= 2)
        reducer_apply(&members[member]->reducer, combine(members, member + gap, size).base, sum.base,
                      sum.count);
    return sum;
}

static void stream(struct coll_world *world, const struct gathering *gathering, int32_t size, int32_t source)
{
    struct collective *const *members = gathering->members;
    struct buffer result = source == NO_ROOT ? combine(members, 0, size) : members[source]->in.first;
    int64_t bytes = buffer_bytes(result);
    time_ns start_ns = MAX(gathering->ready_ns, world->tree_free_ns);
    time_ns end_ns = start_ns + reduction_tree_ns(&world->tree, size, bytes);
    world->tree_free_ns = start_ns + reduction_tree_ns(&world->tree, 1, bytes);
    for (int32_t i = 0; i < size; i++) {
        if (members[i]->out.first.count)
            collective_copy(members[i], members[i]->out.first, result);
    }
    for (int32_t i = 0; i < size; i++)
        collective_resume(members[i], end_ns + members[i]->request.comm->costs->receive_ns);
}

static bool join(struct collective *coll, int32_t source)
{
    const struct comm *comm = coll->request.comm;
    uint64_t key = context_mix(comm->context, coll->tag);
    struct gathering *gathering = g_hash_table_lookup(coll->world->gatherings, &key);
    if (!gathering) {
        gathering = mpi_alloc(coll->request.mpi, sizeof *gathering + comm->size * sizeof coll);
        gathering->key = key;
        g_hash_table_add(coll->world->gatherings, gathering);
    }
    collective_spend(coll, comm->costs->send_ns);
    coll->receives++;
    gathering->members[comm->rank] = coll;
    gathering->ready_ns = MAX(gathering->ready_ns, coll->time_ns + comm->costs->latency_ns);
    if (++gathering->joined == comm->size) {
        g_hash_table_remove(coll->world->gatherings, gathering);
        if (coll->world->application->watch)
            watch_meeting(coll->world->application, false);
        stream(coll->world, gathering, comm->size, source);
        mpi_free(gathering);
    }
    return false;
}

void plan_hardware_bcast(struct collective *coll, struct buffer buffer, int32_t root)
{
    if (coll->request.comm->rank == root) {
        coll->in = (struct blocks){plan_bytes(coll, buffer_bytes(buffer)), .count = 1};
        plan_copy(coll, coll->in.first, buffer);
    } else {
        coll->out = (struct blocks){buffer, .count = 1};
    }
    plan_action(coll, join, root);
}

void plan_hardware_reduce(struct collective *coll, struct buffer in, struct buffer out)
{
    struct buffer fed = plan_buffer(coll, reducer_count(&coll->reducer, in), coll->reducer.item);
    coll->in = (struct blocks){fed, .count = 1};
    coll->out = (struct blocks){out, .count = 1};
    plan_copy(coll, fed, in);
    plan_action(coll, join, NO_ROOT);
}
