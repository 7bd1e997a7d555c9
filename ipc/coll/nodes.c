#include "ipc/coll/nodes.h"

#include <string.h>

/* A group's ranks, by the PEs that they are on. All ranks share it. */
struct nodes {
    int32_t count;
    int32_t *order;              /* the ranks, node after node */
    int32_t *starts;             /* by node, in `order`, and then its end */
    int32_t *leaders;            /* by node */
    int32_t *node_of, *place_of; /* by rank; the place is in `order` */
};

static struct nodes *nodes_new(struct mpi_rank *mpi, const struct group *group)
{
    const struct world *world = mpi->rank->world;
    size_t size = group->size;
    struct nodes *nodes = mpi_alloc(mpi, sizeof *nodes + (5 * size + 1) * sizeof(int32_t));
    int32_t *room = (int32_t *)(nodes + 1);
    *nodes = (struct nodes){0, room, room + 4 * size, room + size, room + 2 * size, room + 3 * size};
    g_autofree int32_t *known =
        g_new0(int32_t, world->transport->network->topology->node_count); /* 1 + the node, by PE */
    for (int32_t rank = 0; rank < group->size; rank++) {
        int32_t *node = &known[world->ranks[group_at(group, rank)].endpoint.pe->number];
        if (!*node) {
            nodes->leaders[nodes->count] = rank;
            *node = ++nodes->count;
        }
        nodes->node_of[rank] = *node - 1;
        nodes->place_of[rank] = nodes->starts[*node]++;
    }
    for (int32_t node = 0; node < nodes->count; node++)
        nodes->starts[node + 1] += nodes->starts[node];
    for (int32_t rank = 0; rank < group->size; rank++) {
        nodes->place_of[rank] += nodes->starts[nodes->node_of[rank]];
        nodes->order[nodes->place_of[rank]] = rank;
    }
    return nodes;
}

static const struct nodes *nodes_of(struct collective *coll)
{
    struct group *group = coll->request.comm->group;
    struct nodes *nodes = g_hash_table_lookup(coll->world->nodes, group);
    if (!nodes)
        g_hash_table_insert(coll->world->nodes, group_hold(group),
                            nodes = nodes_new(coll->request.mpi, group));
    return nodes;
}

/* The two levels of a collective. On the root's PE, `within` is numbered from the root. */
struct levels {
    const struct nodes *nodes;
    struct team within, leaders;
    bool is_leader, is_with_root;
};

static struct team team_among(struct collective *coll, const int32_t *ranks, int32_t size, int32_t me,
                              int32_t root)
{
    return (struct team){coll, coll->request.comm, (me - root + size) % size, size, root, ranks};
}

static struct levels levels_of(struct collective *coll, int32_t root)
{
    const struct nodes *nodes = nodes_of(coll);
    int32_t me = coll->request.comm->rank, node = nodes->node_of[me], start = nodes->starts[node];
    bool is_with_root = node == nodes->node_of[root];
    return (struct levels){nodes,
                           team_among(coll, nodes->order + start, nodes->starts[node + 1] - start,
                                      nodes->place_of[me] - start,
                                      is_with_root ? nodes->place_of[root] - start : 0),
                           team_among(coll, nodes->leaders, nodes->count, node, nodes->node_of[root]),
                           nodes->leaders[node] == me, is_with_root};
}

void plan_node_bcast(struct collective *coll, struct buffer buffer, int32_t root)
{
    struct levels levels = levels_of(coll, root);
    bool root_leads = levels.nodes->leaders[levels.nodes->node_of[root]] == root;
    bool spreads_first = levels.is_with_root && !root_leads;
    if (spreads_first)
        plan_tree_bcast(&levels.within, buffer);
    if (levels.is_leader)
        plan_bcast(&levels.leaders, buffer);
    if (!spreads_first)
        plan_tree_bcast(&levels.within, buffer);
}

struct buffer plan_node_reduce(struct collective *coll, struct buffer in, int32_t root)
{
    struct levels levels = levels_of(coll, root);
    if (!levels.is_with_root)
        in = plan_tree_reduce(&levels.within, in);
    if (levels.is_leader)
        in = plan_tree_reduce(&levels.leaders, in);
    return levels.is_with_root ? plan_tree_reduce(&levels.within, in) : in;
}

void plan_node_allreduce(struct collective *coll, struct buffer in, struct buffer out)
{
    struct levels levels = levels_of(coll, 0);
    struct buffer sum = plan_tree_reduce(&levels.within, in);
    if (levels.is_leader) {
        struct parts parts = {plan_buffer(coll, reducer_count(&coll->reducer, in), coll->reducer.item),
                              levels.leaders.size};
        plan_copy(coll, parts.whole, sum);
        if (team_should_split(&levels.leaders, buffer_bytes(in))) {
            plan_halving_reduce(&levels.leaders, &parts);
            plan_doubling_allgather(&levels.leaders, &parts);
        } else {
            parts.whole = plan_doubling_allreduce(&levels.leaders, parts.whole);
        }
        plan_copy(coll, out, parts.whole);
    }
    plan_tree_bcast(&levels.within, out);
}

/* An allgather's data, packed node after node. */
struct by_node {
    const struct nodes *nodes;
    struct parts by_rank, packed;
};

static bool spread_out(struct collective *coll, G_GNUC_UNUSED int32_t turn)
{
    const struct by_node *data = action_state(coll);
    for (int32_t rank = 0; rank < data->by_rank.count; rank++) {
        int32_t place = data->nodes->place_of[rank];
        collective_copy(coll, parts_range(&data->by_rank, rank, rank + 1),
                        parts_range(&data->packed, place, place + 1));
    }
    return false;
}

void plan_node_allgather(struct collective *coll, const struct parts *parts)
{
    struct levels levels = levels_of(coll, 0);
    const struct nodes *nodes = levels.nodes;
    int32_t size = parts->count, me = coll->request.comm->rank;
    if (!levels.is_leader) {
        plan_send(coll, coll->request.comm, parts_range(parts, me, me + 1), team_rank(&levels.within, 0));
        plan_tree_bcast(&levels.within, parts->whole);
        return;
    }
    int64_t *starts = plan_memory(coll, (size + nodes->count + 2) * (int64_t)sizeof *starts);
    int64_t *node_starts = starts + size + 1;
    starts[0] = 0;
    for (int32_t place = 0; place < size; place++)
        starts[place + 1] =
            starts[place] + buffer_bytes(parts_range(parts, nodes->order[place], nodes->order[place] + 1));
    for (int32_t node = 0; node <= nodes->count; node++)
        node_starts[node] = starts[nodes->starts[node]];
    struct by_node *data = plan_memory(coll, sizeof *data);
    *data = (struct by_node){nodes, *parts, {plan_bytes(coll, starts[size]), size, starts}};

    int32_t first = nodes->place_of[me];
    plan_copy(coll, parts_range(&data->packed, first, first + 1), parts_range(parts, me, me + 1));
    for (int32_t place = first + 1; place < first + levels.within.size; place++)
        plan_receive(coll, coll->request.comm, parts_range(&data->packed, place, place + 1),
                     nodes->order[place]);
    plan_doubling_allgather(&levels.leaders, &(struct parts){data->packed.whole, nodes->count, node_starts});
    plan_action_with(coll, spread_out, data);
    plan_tree_bcast(&levels.within, parts->whole);
}

/* A leader's all-to-all. `rows` has a row for each of its PE's ranks, of a block for every rank. `wire` has
 * the same blocks as the messages between leaders carry them: by node, then by sender, then by receiver. */
struct transposition {
    const struct nodes *nodes;
    int32_t mates;
    int64_t block_bytes;
    char *rows, *wire;
};

static void transpose(struct collective *coll, bool is_outward)
{
    const struct transposition *own = action_state(coll);
    const struct nodes *nodes = own->nodes;
    int64_t size = coll->request.comm->size, bytes = own->block_bytes;
    for (int64_t mate = 0; mate < own->mates; mate++) {
        for (int32_t rank = 0; rank < size; rank++) {
            int64_t start = nodes->starts[nodes->node_of[rank]],
                    theirs = nodes->starts[nodes->node_of[rank] + 1] - start;
            int64_t place = nodes->place_of[rank] - start;
            int64_t index =
                start * own->mates + (is_outward ? mate * theirs + place : place * own->mates + mate);
            char *in_row = own->rows + (mate * size + rank) * bytes;
            if (is_outward)
                memcpy(own->wire + index * bytes, in_row, bytes);
            else
                memcpy(in_row, own->wire + (own->mates * size + index) * bytes, bytes);
        }
    }
    collective_spend(coll, (time_ns)((double)(own->mates * size * bytes) * coll->world->copy_byte_ns));
}

static bool exchange_between_leaders(struct collective *coll, int32_t shift)
{
    const struct transposition *own = action_state(coll);
    const struct nodes *nodes = own->nodes;
    struct comm *comm = coll->request.comm;
    if (shift == 0 || shift == nodes->count)
        transpose(coll, shift == 0);
    if (shift == nodes->count)
        return false;
    int32_t node = nodes->node_of[comm->rank], to = (node + shift) % nodes->count;
    int32_t from = (node - shift + nodes->count) % nodes->count;
    int64_t each = own->mates * own->block_bytes;
    struct buffer sent = buffer_of_bytes(own->wire + nodes->starts[to] * each,
                                         (nodes->starts[to + 1] - nodes->starts[to]) * each);
    struct buffer received = buffer_of_bytes(own->wire + (comm->size + nodes->starts[from]) * each,
                                             (nodes->starts[from + 1] - nodes->starts[from]) * each);
    if (shift) {
        collective_receive(coll, comm, received, nodes->leaders[from]);
        collective_send(coll, comm, sent, nodes->leaders[to]);
    } else {
        collective_copy(coll, received, sent);
    }
    return true;
}

void plan_node_alltoall(struct collective *coll)
{
    struct levels levels = levels_of(coll, 0);
    struct comm *comm = coll->request.comm;
    struct buffer in = buffer_part(coll->in.first, 0, comm->size * coll->in.first.count);
    struct buffer out = buffer_part(coll->out.first, 0, comm->size * coll->out.first.count);
    if (!levels.is_leader) {
        plan_send(coll, comm, in, team_rank(&levels.within, 0));
        plan_receive(coll, comm, out, team_rank(&levels.within, 0));
        return;
    }
    int32_t mates = levels.within.size;
    struct parts rows = {plan_bytes(coll, mates * buffer_bytes(out)), mates};
    struct transposition *own = plan_memory(coll, sizeof *own);
    *own = (struct transposition){levels.nodes, mates, buffer_bytes(coll->out.first), rows.whole.base,
                                  plan_memory(coll, 2 * rows.whole.count)};
    plan_copy(coll, parts_range(&rows, 0, 1), in);
    for (int32_t mate = 1; mate < mates; mate++)
        plan_receive(coll, comm, parts_range(&rows, mate, mate + 1), team_rank(&levels.within, mate));
    plan_action_with(coll, exchange_between_leaders, own);
    for (int32_t mate = 1; mate < mates; mate++)
        plan_send(coll, comm, parts_range(&rows, mate, mate + 1), team_rank(&levels.within, mate));
    plan_copy(coll, out, parts_range(&rows, 0, 1));
}
