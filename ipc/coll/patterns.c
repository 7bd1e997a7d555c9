#include "ipc/coll/patterns.h"

enum { SPLIT_BYTES = 16384, SPLIT_RANKS = 5 };

int32_t team_rank(const struct team *team, int32_t member)
{
    member -= member >= team->size ? team->size : 0;
    int32_t place = member + team->root - (member + team->root >= team->size ? team->size : 0);
    return team->ranks ? team->ranks[place] : place;
}

static void send_to(const struct team *team, struct buffer buffer, int32_t member)
{
    plan_send(team->coll, team->comm, buffer, team_rank(team, member));
}

static void receive_from(const struct team *team, struct buffer buffer, int32_t member)
{
    plan_receive(team->coll, team->comm, buffer, team_rank(team, member));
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

/* Members beyond the greatest power of two hand their data to a partner, and get the result from it. The
 * lower member's data is always the left operand, so that all get the same bits. */
struct buffer plan_doubling_allreduce(const struct team *team, struct buffer own)
{
    int32_t me = team->me, power = power_below(team->size + 1);
    if (me >= power) {
        send_to(team, own, me - power);
        struct buffer result = plan_buffer(team->coll, own.count, own.type);
        receive_from(team, result, me - power);
        return result;
    }
    struct buffer other = plan_buffer(team->coll, own.count, own.type);
    if (me + power < team->size) {
        receive_from(team, other, me + power);
        plan_combine(team->coll, own, other);
    }
    for (int32_t gap = 1; gap < power; gap *= 2) {
        send_to(team, own, me ^ gap);
        receive_from(team, other, me ^ gap);
        struct buffer lower = me & gap ? other : own;
        own = me & gap ? own : other;
        other = lower;
        plan_combine(team->coll, own, lower);
    }
    if (me + power < team->size)
        send_to(team, own, me + power);
    return own;
}

void plan_linear_bcast(const struct team *team, struct buffer buffer)
{
    if (team->me)
        receive_from(team, buffer, 0);
    for (int32_t member = 1; !team->me && member < team->size; member++)
        send_to(team, buffer, member);
}

struct buffer plan_linear_reduce(const struct team *team, struct buffer in)
{
    struct collective *coll = team->coll;
    if (team->me) {
        send_to(team, in, 0);
        return in;
    }
    struct buffer sum = plan_buffer(coll, reducer_count(&coll->reducer, in), coll->reducer.item);
    struct buffer other = plan_buffer(coll, sum.count, sum.type);
    plan_copy(coll, sum, in);
    for (int32_t member = 1; member < team->size; member++) {
        receive_from(team, other, member);
        plan_combine(coll, sum, other);
    }
    return sum;
}

void plan_split_bcast(const struct team *team, struct buffer bytes)
{
    struct parts parts = {bytes, team->size};
    plan_tree_scatter(team, &parts);
    plan_doubling_allgather(team, &parts);
}

/* An allgather brings the root its own data again, which must not be written over the program's. */
void plan_bcast_as_bytes(const struct team *team, struct buffer buffer,
                         void (*pattern)(const struct team *team, struct buffer bytes))
{
    bool in_place = team->me && buffer_is_dense(buffer);
    struct buffer bytes = in_place ? buffer_of_bytes(buffer_start(buffer), buffer_bytes(buffer))
                                   : plan_bytes(team->coll, buffer_bytes(buffer));
    if (!team->me)
        plan_copy(team->coll, bytes, buffer);
    pattern(team, bytes);
    if (team->me && !in_place)
        plan_copy(team->coll, buffer, bytes);
}

void plan_bcast(const struct team *team, struct buffer buffer)
{
    if (team_should_split(team, buffer_bytes(buffer)))
        plan_bcast_as_bytes(team, buffer, plan_split_bcast);
    else
        plan_tree_bcast(team, buffer);
}
