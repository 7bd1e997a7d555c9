#include "ipc/watch/timeline.h"

enum { MOST_SPANS_SHOWN = 1 << 15, MOST_SPANS_KEPT = 1 << 20, FEWEST_SPANS = 16 };

static time_ns length_of(const struct span *span)
{
    time_ns length_ns = 0;
    for (int state = 0; state < RANK_STATES; state++)
        length_ns += span->spent_ns[state];
    return length_ns;
}

/* Adds `next` to `span`, if both are computing or both are short. */
static bool merge(struct span *span, const struct span *next, time_ns grain_ns)
{
    if ((span->calls || next->calls) && length_of(span) + length_of(next) > grain_ns)
        return false;
    for (int state = 0; state < RANK_STATES; state++)
        span->spent_ns[state] += next->spent_ns[state];
    span->calls += next->calls;
    span->call = NULL;
    span->peer = span->tag = -1;
    return true;
}

static void coarsen(struct timeline *timeline)
{
    struct span *spans = &g_array_index(timeline->spans, struct span, 0);
    unsigned kept = 1;
    timeline->grain_ns += MIN(timeline->grain_ns / 2 + 1, TIME_NEVER - timeline->grain_ns);
    for (unsigned i = 1; i < timeline->spans->len; i++) {
        if (!merge(&spans[kept - 1], &spans[i], timeline->grain_ns))
            spans[kept++] = spans[i];
    }
    g_array_set_size(timeline->spans, kept);
}

void timeline_add(struct timeline *timeline, struct span span, int32_t size)
{
    if (!timeline->spans)
        timeline->spans = g_array_new(false, false, sizeof span);
    GArray *spans = timeline->spans;
    if (spans->len && merge(&g_array_index(spans, struct span, spans->len - 1), &span, timeline->grain_ns))
        return;
    g_array_append_val(spans, span);
    int32_t share = MIN(MOST_SPANS_SHOWN / MIN(size, TIMELINES_SHOWN), MOST_SPANS_KEPT / size);
    while (spans->len >= (unsigned)MAX(share, FEWEST_SPANS))
        coarsen(timeline);
}

void timeline_clear(struct timeline *timeline)
{
    g_clear_pointer(&timeline->spans, g_array_unref);
}
