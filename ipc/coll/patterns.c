#include "ipc/coll/patterns.h"

enum { SPLIT_BYTES = 16384, SPLIT_RANKS = 5 };

/* `member` may be past the end by less than one turn. */
static int32_t rank_of(const struct team *team, int32_t member)
{
    member -= member >= team->size ? team->size : 0;
    return member + team->root - (member + team->root >= team->size ? team->size : 0);
}

static void send_to(const struct team *team, struct buffer buffer, int32_t member)
{
    plan_send(team->coll, team->comm, buffer, rank_of(team, member));
}

static void receive_from(const struct team *team, struct buffer buffer, int32_t member)
{
    plan_receive(team->coll, team->comm, buffer, rank_of(team, member));
}

static int64_t part_start(const struct parts *parts, int32_t index)
{
    return parts->starts ? parts->starts[index]
                         : (int64_t)((__int128)index * parts->whole.count / parts->count);
}

struct buffer parts_range(const struct parts *parts, int32_t first, int32_t end)
{
    int64_t start = part_start(parts, first);
    return buffer_part(parts->whole, start, part_start(parts, end) - start);
}

struct parts subtree_parts(const struct team *team, int64_t bytes)
{
    struct buffer room = plan_bytes(team->coll, (binomial_end(team->me, team->size) - team->me) * bytes);
    return (struct parts){buffer_part(room, -team->me * bytes, team->size * bytes), team->size};
}

void plan_tree_bcast(const struct team *team, struct buffer buffer)
{
    if (team->me)
        receive_from(team, buffer, binomial_parent(team->me));
    for (int32_t gap = binomial_farthest(team->me, team->size); gap; gap /= 2)
        send_to(team, buffer, team->me + gap);
}

void plan_tree_scatter(const struct team *team, const struct parts *parts)
{
    int32_t me = team->me, end = binomial_end(team->me, team->size);
    if (me)
        receive_from(team, parts_range(parts, me, end), binomial_parent(team->me));
    for (int32_t gap = binomial_farthest(me, team->size); gap; gap /= 2)
        send_to(team, parts_range(parts, me + gap, MIN(end, me + 2 * gap)), me + gap);
}

void plan_tree_gather(const struct team *team, const struct parts *parts)
{
    int32_t me = team->me, end = binomial_end(team->me, team->size);
    for (int32_t gap = 1; me + gap < end; gap *= 2)
        receive_from(team, parts_range(parts, me + gap, MIN(end, me + 2 * gap)), me + gap);
    if (me)
        send_to(team, parts_range(parts, me, end), binomial_parent(team->me));
}

struct buffer plan_tree_reduce(const struct team *team, struct buffer in)
{
    struct collective *coll = team->coll;
    int32_t end = binomial_end(team->me, team->size);
    struct buffer sum = in;
    if (team->me + 1 < end) {
        sum = plan_buffer(coll, reducer_count(&coll->reducer, in), coll->reducer.item);
        struct buffer other = plan_buffer(coll, sum.count, sum.type);
        plan_copy(coll, sum, in);
        for (int32_t gap = 1; team->me + gap < end; gap *= 2) {
            struct buffer higher = other;
            receive_from(team, higher, team->me + gap);
            plan_combine(coll, higher, sum);
            other = sum;
            sum = higher;
        }
    }
    if (team->me)
        send_to(team, sum, binomial_parent(team->me));
    return sum;
}

/* `count` parts from `first`, round the ring: one range, or two where they wrap. Returns how many. */
static int ring_ranges(const struct parts *parts, int32_t first, int32_t count, struct buffer ranges[2])
{
    first %= parts->count;
    ranges[0] = parts_range(parts, first, MIN(parts->count, first + count));
    if (first + count <= parts->count)
        return 1;
    ranges[1] = parts_range(parts, 0, first + count - parts->count);
    return 2;
}

void plan_doubling_allgather(const struct team *team, const struct parts *parts)
{
    struct buffer ranges[2];
    for (int32_t gap = 1; gap < team->size; gap *= 2) {
        int32_t count = MIN(gap, team->size - gap);
        for (int i = 0, n = ring_ranges(parts, team->me, count, ranges); i < n; i++)
            send_to(team, ranges[i], team->me + team->size - gap);
        for (int i = 0, n = ring_ranges(parts, team->me + gap, count, ranges); i < n; i++)
            receive_from(team, ranges[i], team->me + gap);
    }
}

void plan_halving_reduce(const struct team *team, const struct parts *parts)
{
    struct buffer ranges[2];
    int64_t most = 0;
    for (int i = 0, n = ring_ranges(parts, team->me, team->size / 2, ranges); i < n; i++)
        most += ranges[i].count;
    struct buffer room = plan_buffer(team->coll, most, parts->whole.type);
    for (int32_t gap = power_below(team->size); gap; gap /= 2) {
        int32_t count = MIN(gap, team->size - gap);
        for (int i = 0, n = ring_ranges(parts, team->me + gap, count, ranges); i < n; i++)
            send_to(team, ranges[i], team->me + gap);
        int n = ring_ranges(parts, team->me, count, ranges);
        for (int i = 0; i < n; i++)
            receive_from(team, buffer_part(room, i * ranges[0].count, ranges[i].count),
                         team->me + team->size - gap);
        for (int i = 0; i < n; i++)
            plan_combine(team->coll, ranges[i], buffer_part(room, i * ranges[0].count, ranges[i].count));
    }
}

bool team_should_split(const struct team *team, int64_t bytes)
{
    return team->size >= SPLIT_RANKS && bytes >= SPLIT_BYTES;
}

void plan_bcast(const struct team *team, struct buffer buffer)
{
    int64_t bytes = buffer_bytes(buffer);
    if (!team_should_split(team, bytes)) {
        plan_tree_bcast(team, buffer);
        return;
    }
    /* The allgather brings the root its own data again, which must not be written over the program's. */
    bool in_place = team->me && buffer_is_dense(buffer);
    char *data = buffer_start(buffer);
    struct parts parts = {in_place ? buffer_of_bytes(data, bytes) : plan_bytes(team->coll, bytes),
                          team->size};
    if (!team->me)
        plan_copy(team->coll, parts.whole, buffer);
    plan_tree_scatter(team, &parts);
    plan_doubling_allgather(team, &parts);
    if (team->me && !in_place)
        plan_copy(team->coll, buffer, parts.whole);
}
