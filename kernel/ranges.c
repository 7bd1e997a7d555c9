#include "kernel/ranges.h"

#include <string.h>

/* With more runs than this, one sweep through both sets beats a search for each. */
enum { FEW_RUNS = 8 };

void ranges_clear(struct ranges *set)
{
    g_free(set->runs);
    *set = (struct ranges){0};
}

/* The first run that ends at or after `pe`. */
static int32_t search(const struct ranges *set, logical_pe pe)
{
    int32_t low = 0, high = set->length;
    while (low < high) {
        int32_t middle = (low + high) / 2;
        if (range_end(set->runs[middle]) < pe)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Puts `count` runs in the place of runs `from` to `to` - 1. */
static inline void splice(struct ranges *set, int32_t from, int32_t to, const struct range *runs,
                          int32_t count)
{
    int32_t length = set->length + count - (to - from);
    if (length > set->capacity) {
        set->capacity = MAX(length, 2 * set->capacity);
        set->runs = g_renew(struct range, set->runs, set->capacity);
    }
    for (int32_t i = from; i < to; i++)
        set->total -= set->runs[i].count;
    if (length != set->length && to < set->length)
        memmove(set->runs + from + count, set->runs + to, (set->length - to) * sizeof *runs);
    for (int32_t i = 0; i < count; i++)
        set->total += (set->runs[from + i] = runs[i]).count;
    set->length = length;
}

struct range ranges_add(struct ranges *set, struct range range)
{
    if (range.count <= 0)
        return range;
    int32_t from = search(set, range.first), to = from;
    logical_pe first = range.first, end = range_end(range);
    for (; to < set->length && set->runs[to].first <= end; to++) {
        first = MIN(first, set->runs[to].first);
        end = MAX(end, range_end(set->runs[to]));
    }
    struct range run = {first, end - first};
    splice(set, from, to, &run, 1);
    return run;
}

void ranges_remove(struct ranges *set, struct range range)
{
    int32_t from = search(set, range.first + 1), to = from, count = 0;
    while (to < set->length && set->runs[to].first < range_end(range))
        to++;
    if (from == to || range.count <= 0)
        return;
    struct range kept[2];
    if (set->runs[from].first < range.first)
        kept[count++] = (struct range){set->runs[from].first, range.first - set->runs[from].first};
    if (range_end(set->runs[to - 1]) > range_end(range))
        kept[count++] = (struct range){range_end(range), range_end(set->runs[to - 1]) - range_end(range)};
    splice(set, from, to, kept, count);
}

static struct ranges with_capacity(int32_t capacity)
{
    return (struct ranges){.runs = g_new(struct range, capacity), .capacity = capacity};
}

/* There is room, and no run starts later. */
static inline void append(struct ranges *set, logical_pe first, logical_pe end)
{
    if (set->length && range_end(set->runs[set->length - 1]) >= first) {
        struct range *last = &set->runs[set->length - 1];
        int32_t more = MAX(0, end - range_end(*last));
        last->count += more;
        set->total += more;
    } else if (first < end) {
        set->runs[set->length++] = (struct range){first, end - first};
        set->total += end - first;
    }
}

void ranges_add_all(struct ranges *set, const struct ranges *other)
{
    if (other->length <= FEW_RUNS) {
        for (int32_t i = 0; i < other->length; i++)
            ranges_add(set, other->runs[i]);
        return;
    }
    struct ranges sum = with_capacity(set->length + other->length);
    for (int32_t i = 0, j = 0; i < set->length || j < other->length;) {
        bool own = j == other->length || (i < set->length && set->runs[i].first < other->runs[j].first);
        struct range run = own ? set->runs[i++] : other->runs[j++];
        append(&sum, run.first, range_end(run));
    }
    g_free(set->runs);
    *set = sum;
}

void ranges_remove_all(struct ranges *set, const struct ranges *other)
{
    if (other->length <= FEW_RUNS) {
        for (int32_t i = 0; i < other->length; i++)
            ranges_remove(set, other->runs[i]);
        return;
    }
    struct ranges rest = with_capacity(set->length + other->length);
    for (int32_t i = 0, j = 0; i < set->length; i++) {
        logical_pe first = set->runs[i].first, end = range_end(set->runs[i]);
        for (; j < other->length && other->runs[j].first < end; j++) {
            if (other->runs[j].first > first)
                append(&rest, first, other->runs[j].first);
            first = MAX(first, range_end(other->runs[j]));
            if (first > end)
                break;
        }
        if (first < end)
            append(&rest, first, end);
    }
    g_free(set->runs);
    *set = rest;
}

void ranges_copy(struct ranges *out, const struct ranges *set)
{
    ranges_reset(out);
    splice(out, 0, 0, set->runs, set->length);
}

bool ranges_equal(const struct ranges *a, const struct ranges *b)
{
    return a->total == b->total && a->length == b->length &&
           (!a->length || memcmp(a->runs, b->runs, a->length * sizeof *a->runs) == 0);
}

void ranges_fill(struct ranges *set, const struct ranges *from, int32_t total)
{
    int32_t length = 0, sum = set->total;
    while (length < from->length && sum + from->runs[length].count < total)
        sum += from->runs[length++].count;
    ranges_add_all(set, &(struct ranges){from->runs, length});
    if (length < from->length)
        ranges_add(set, (struct range){from->runs[length].first, total - sum});
}

/* `out` may be NULL. */
static inline int32_t intersect(struct ranges *out, const struct ranges *a, const struct ranges *b)
{
    int32_t total = 0;
    for (int32_t i = 0, j = 0; i < a->length && j < b->length;) {
        logical_pe first = MAX(a->runs[i].first, b->runs[j].first);
        logical_pe end = MIN(range_end(a->runs[i]), range_end(b->runs[j]));
        total += MAX(0, end - first);
        if (out && first < end)
            append(out, first, end);
        if (range_end(a->runs[i]) == end)
            i++;
        else
            j++;
    }
    return total;
}

/* Empties it too. */
static void reserve(struct ranges *set, int32_t capacity)
{
    if (set->capacity < capacity) {
        g_free(set->runs);
        *set = with_capacity(capacity);
    }
    ranges_reset(set);
}

void ranges_intersect(struct ranges *out, const struct ranges *a, const struct ranges *b)
{
    reserve(out, a->length + b->length);
    intersect(out, a, b);
}

int32_t ranges_overlap(const struct ranges *a, const struct ranges *b)
{
    return intersect(NULL, a, b);
}

struct range ranges_run_of(const struct ranges *set, logical_pe pe)
{
    int32_t at = search(set, pe + 1);
    return at < set->length && set->runs[at].first <= pe ? set->runs[at] : (struct range){pe, 0};
}

bool ranges_contain(const struct ranges *set, logical_pe pe)
{
    return ranges_run_of(set, pe).count;
}

int32_t ranges_longest(const struct ranges *set)
{
    int32_t longest = 0;
    for (int32_t i = 0; i < set->length; i++)
        longest = MAX(longest, set->runs[i].count);
    return longest;
}

logical_pe ranges_first_fit(const struct ranges *set, int32_t count)
{
    for (int32_t i = 0; i < set->length; i++) {
        if (set->runs[i].count >= count)
            return set->runs[i].first;
    }
    return -1;
}

void ranges_append_text(const struct ranges *set, GString *text)
{
    for (int32_t i = 0; i < set->length; i++) {
        g_string_append_printf(text, i ? " %d" : "%d", set->runs[i].first);
        if (set->runs[i].count > 1)
            g_string_append_printf(text, "-%d", range_end(set->runs[i]) - 1);
    }
}
