/* The patterns in which each member sends only to the next. They take size - 1 rounds, but move the least
 * data, and over the shortest ways. */
#include "ipc/coll/patterns.h"

enum { LEAST_SEGMENT_BYTES = 4096, MOST_SEGMENTS = 256 };

/* The rounds are an action and not planned steps, of which all ranks together would have size squared. */
struct ring {
    struct team team;
    struct parts parts;
    struct buffer room; /* for a part that is to be combined */
};

static struct buffer part_behind(const struct ring *ring, int32_t distance)
{
    int32_t size = ring->team.size, index = (ring->team.me + 2 * size - distance) % size;
    return parts_range(&ring->parts, index, index + 1);
}

static void pass_on(const struct ring *ring, struct buffer sent, struct buffer received)
{
    const struct team *team = &ring->team;
    collective_receive(team->coll, team->comm, received, team_rank(team, team->me + team->size - 1));
    collective_send(team->coll, team->comm, sent, team_rank(team, team->me + 1));
}

static bool gather_round(struct collective *coll, int32_t round)
{
    const struct ring *ring = action_state(coll);
    if (round == ring->team.size - 1)
        return false;
    pass_on(ring, part_behind(ring, round), part_behind(ring, round + 1));
    return true;
}

/* What arrived in the last round is added to this member's own, and sent on. */
static bool reduce_round(struct collective *coll, int32_t round)
{
    const struct ring *ring = action_state(coll);
    struct buffer sum = part_behind(ring, round + 1);
    if (round) {
        reducer_apply(&coll->reducer, ring->room.base, sum.base, sum.count);
        collective_spend(coll, (time_ns)((double)buffer_bytes(sum) * coll->world->combine_byte_ns));
    }
    if (round == ring->team.size - 1)
        return false;
    pass_on(ring, sum, buffer_part(ring->room, 0, part_behind(ring, round + 2).count));
    return true;
}

static struct ring *plan_ring(const struct team *team, const struct parts *parts, step_action *round)
{
    struct ring *ring = plan_memory(team->coll, sizeof *ring);
    *ring = (struct ring){*team, *parts};
    plan_action_with(team->coll, round, ring);
    return ring;
}

void plan_ring_allgather(const struct team *team, const struct parts *parts)
{
    plan_ring(team, parts, gather_round);
}

void plan_ring_reduce(const struct team *team, const struct parts *parts)
{
    g_assert(team->coll->reducer.kernel && !parts->starts);
    plan_ring(team, parts, reduce_round)->room =
        plan_buffer(team->coll, parts->whole.count / team->size + 1, parts->whole.type);
}

void plan_ring_bcast(const struct team *team, struct buffer bytes)
{
    struct parts segments = {bytes, (int32_t)CLAMP(bytes.count / LEAST_SEGMENT_BYTES, 1, MOST_SEGMENTS)};
    for (int32_t i = 0; i < segments.count; i++) {
        struct buffer segment = parts_range(&segments, i, i + 1);
        if (team->me)
            plan_receive(team->coll, team->comm, segment, team_rank(team, team->me - 1));
        if (team->me + 1 < team->size)
            plan_send(team->coll, team->comm, segment, team_rank(team, team->me + 1));
    }
}
