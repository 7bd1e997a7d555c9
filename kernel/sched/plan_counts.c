/* A plan that counts PEs. Neighbouring steps differ, and the last lasts for ever. */
#include "kernel/sched/plan.h"

#include <string.h>

struct plan {
    time_ns *from; /* free[i] PEs are not booked from from[i] to from[i + 1] */
    int32_t *free;
    int32_t length, capacity;
    /* The last answer. While nothing else changes, one as large and as long can start no sooner. */
    struct {
        int32_t size;
        time_ns estimate_ns, start_ns;
    } last;
};

static void *create(G_GNUC_UNUSED const struct grm *grm, const struct ranges *pes, time_ns now)
{
    struct plan *plan = g_new(struct plan, 1);
    *plan = (struct plan){g_memdup2(&now, sizeof now), g_memdup2(&pes->total, sizeof pes->total), 1, 1};
    return plan;
}

static void destroy(void *state)
{
    struct plan *plan = state;
    g_free(plan->from);
    g_free(plan->free);
    g_free(plan);
}

static int32_t step_at(const struct plan *plan, time_ns when)
{
    int32_t low = 0;
    for (int32_t half, span = plan->length; span > 1; span -= half) {
        half = span / 2;
        low += plan->from[low + half] <= when ? half : 0;
    }
    return low;
}

/* The steps from `from` on move to `to`. */
static void shift(struct plan *plan, int32_t from, int32_t to)
{
    int32_t count = plan->length - from;
    if (to + count > plan->capacity) {
        plan->capacity *= 2;
        plan->from = g_renew(time_ns, plan->from, plan->capacity);
        plan->free = g_renew(int32_t, plan->free, plan->capacity);
    }
    memmove(plan->from + to, plan->from + from, count * sizeof *plan->from);
    memmove(plan->free + to, plan->free + from, count * sizeof *plan->free);
    plan->length = to + count;
}

static void advance(void *state, time_ns now)
{
    struct plan *plan = state;
    int32_t current = step_at(plan, now);
    if (current)
        shift(plan, current, 0);
    plan->from[0] = now;
}

static int32_t split(struct plan *plan, time_ns when)
{
    int32_t at = step_at(plan, when);
    if (plan->from[at] == when)
        return at;
    shift(plan, at, at + 1);
    plan->from[at + 1] = when;
    return at + 1;
}

static void merge(struct plan *plan, int32_t at)
{
    if (at && plan->free[at] == plan->free[at - 1])
        shift(plan, at + 1, at);
}

static void add(struct plan *plan, time_ns from, time_ns to, int32_t count)
{
    if (from >= to)
        return;
    int32_t first = split(plan, from), end = split(plan, to);
    for (int32_t i = first; i < end; i++)
        plan->free[i] += count;
    merge(plan, end);
    merge(plan, first);
}

static void change(void *state, const struct app *app, time_ns from, bool take)
{
    struct plan *plan = state;
    add(plan, from, app->booking->end_ns, take ? -app->size : app->size);
    if (!take)
        plan->last.start_ns = 0;
}

/* The earliest start before `before`, or else `before`. From `own` on, its own booking makes room. */
static time_ns search(struct plan *plan, const struct app *app, time_ns before, time_ns own)
{
    const time_ns *from = plan->from;
    const int32_t *free = plan->free, size = app->size, length = plan->length;
    bool bounded = size >= plan->last.size && app->estimate_ns >= plan->last.estimate_ns &&
                   own >= plan->last.start_ns && plan->last.start_ns > from[0];
    int32_t i = bounded ? step_at(plan, plan->last.start_ns) : 0, last = step_at(plan, before - 1);
    time_ns start = before;
    for (; i <= last && start == before; i++) {
        if (free[i] < size)
            continue;
        time_ns candidate = from[i], end = MIN(own, due_from(app, candidate));
        while (++i < length && from[i] < end && free[i] >= size)
            continue;
        if (i == length || from[i] >= end)
            start = MIN(candidate, before);
    }
    if (start < before || own == before) {
        plan->last.size = size;
        plan->last.estimate_ns = app->estimate_ns;
        plan->last.start_ns = start;
    }
    return start;
}

static bool find(void *plan, const struct app *app, time_ns before, struct booking *found)
{
    time_ns start = search(plan, app, before, TIME_NEVER);
    if (start == before)
        return false;
    found->start_ns = start;
    found->end_ns = due_from(app, start);
    return true;
}

/* Only the ends of a booking that slides need to change. */
static bool improve(void *plan, const struct app *app)
{
    struct booking *booking = app->booking;
    time_ns start = search(plan, app, booking->start_ns, booking->start_ns), end = due_from(app, start);
    if (start == booking->start_ns)
        return false;
    add(plan, start, MIN(end, booking->start_ns), -app->size);
    add(plan, MAX(end, booking->start_ns), booking->end_ns, app->size);
    booking->start_ns = start;
    booking->end_ns = end;
    return true;
}

const struct plan_kind plan_of_counts = {create, destroy, advance, change, find, improve};
