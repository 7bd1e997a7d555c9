#include "kernel/ranges.h"

#include <string.h>

static logical_pe end_of(struct range range)
{
    return range.first + range.count;
}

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
        if (end_of(set->runs[middle]) < pe)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Puts `count` runs in the place of runs `from` to `to` - 1. */
static void splice(struct ranges *set, int32_t from, int32_t to, const struct range *runs, int32_t count)
{
    int32_t length = set->length + count - (to - from);
    if (length > set->capacity) {
        set->capacity = MAX(length, 2 * set->capacity);
        set->runs = g_renew(struct range, set->runs, set->capacity);
    }
    for (int32_t i = from; i < to; i++)
        set->total -= set->runs[i].count;
    if (length != set->length)
        memmove(set->runs + from + count, set->runs + to, (set->length - to) * sizeof *runs);
    for (int32_t i = 0; i < count; i++)
        set->total += (set->runs[from + i] = runs[i]).count;
    set->length = length;
}

void ranges_add(struct ranges *set, struct range range)
{
    if (range.count <= 0)
        return;
    int32_t from = search(set, range.first), to = from;
    logical_pe first = range.first, end = end_of(range);
    for (; to < set->length && set->runs[to].first <= end; to++) {
        first = MIN(first, set->runs[to].first);
        end = MAX(end, end_of(set->runs[to]));
    }
    splice(set, from, to, &(struct range){first, end - first}, 1);
}

void ranges_remove(struct ranges *set, struct range range)
{
    int32_t from = search(set, range.first + 1), to = from, count = 0;
    while (to < set->length && set->runs[to].first < end_of(range))
        to++;
    if (from == to || range.count <= 0)
        return;
    struct range kept[2];
    if (set->runs[from].first < range.first)
        kept[count++] = (struct range){set->runs[from].first, range.first - set->runs[from].first};
    if (end_of(set->runs[to - 1]) > end_of(range))
        kept[count++] = (struct range){end_of(range), end_of(set->runs[to - 1]) - end_of(range)};
    splice(set, from, to, kept, count);
}

void ranges_add_all(struct ranges *set, const struct ranges *other)
{
    for (int32_t i = 0; i < other->length; i++)
        ranges_add(set, other->runs[i]);
}

void ranges_remove_all(struct ranges *set, const struct ranges *other)
{
    for (int32_t i = 0; i < other->length; i++)
        ranges_remove(set, other->runs[i]);
}

void ranges_intersect(struct ranges *out, const struct ranges *a, const struct ranges *b)
{
    out->length = out->total = 0;
    for (int32_t i = 0, j = 0; i < a->length && j < b->length;) {
        logical_pe first = MAX(a->runs[i].first, b->runs[j].first);
        logical_pe end = MIN(end_of(a->runs[i]), end_of(b->runs[j]));
        if (first < end)
            splice(out, out->length, out->length, &(struct range){first, end - first}, 1);
        if (end_of(a->runs[i]) == end)
            i++;
        else
            j++;
    }
}

bool ranges_contain(const struct ranges *set, logical_pe pe)
{
    int32_t at = search(set, pe + 1);
    return at < set->length && set->runs[at].first <= pe;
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
            g_string_append_printf(text, "-%d", end_of(set->runs[i]) - 1);
    }
}
