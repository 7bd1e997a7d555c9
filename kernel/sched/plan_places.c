/* A plan in which each booking holds the very PEs, which may be scattered: for boxes, and where not every PE
 * serves every application. The last step lasts for ever. */
#include "kernel/sched/plan.h"

struct step {
    time_ns from_ns;
    struct ranges free;
};

struct plan {
    const struct grm *grm;
    GArray *steps;
    struct ranges open, scratch;
};

static struct step *step(const struct plan *plan, unsigned i)
{
    return &g_array_index(plan->steps, struct step, i);
}

static void clear_step(void *old)
{
    ranges_clear(&((struct step *)old)->free);
}

static void insert(struct plan *plan, unsigned at, time_ns from, const struct ranges *free)
{
    struct step new = {from};
    ranges_copy(&new.free, free);
    g_array_insert_val(plan->steps, at, new);
}

static void *create(const struct grm *grm, const struct ranges *pes, time_ns now)
{
    struct plan *plan = g_new(struct plan, 1);
    *plan = (struct plan){grm, g_array_new(false, false, sizeof(struct step))};
    g_array_set_clear_func(plan->steps, clear_step);
    insert(plan, 0, now, pes);
    return plan;
}

static void destroy(void *state)
{
    struct plan *plan = state;
    g_array_unref(plan->steps);
    ranges_clear(&plan->open);
    ranges_clear(&plan->scratch);
    g_free(plan);
}

static unsigned step_at(const struct plan *plan, time_ns when)
{
    unsigned low = 0;
    for (unsigned half, span = plan->steps->len; span > 1; span -= half) {
        half = span / 2;
        low += step(plan, low + half)->from_ns <= when ? half : 0;
    }
    return low;
}

static void advance(void *state, time_ns now)
{
    struct plan *plan = state;
    g_array_remove_range(plan->steps, 0, step_at(plan, now));
    step(plan, 0)->from_ns = now;
}

static unsigned split(struct plan *plan, time_ns when)
{
    unsigned at = step_at(plan, when);
    if (step(plan, at)->from_ns == when)
        return at;
    insert(plan, at + 1, when, &step(plan, at)->free);
    return at + 1;
}

static void merge(struct plan *plan, unsigned at)
{
    if (at && ranges_equal(&step(plan, at)->free, &step(plan, at - 1)->free))
        g_array_remove_index(plan->steps, at);
}

static void change(void *state, const struct app *app, time_ns from, bool take)
{
    struct plan *plan = state;
    if (from >= app->booking->end_ns)
        return;
    unsigned first = split(plan, from), end = split(plan, app->booking->end_ns);
    for (struct step *each = step(plan, first); each < step(plan, end); each++)
        (take ? ranges_remove_all : ranges_add_all)(&each->free, &app->booking->place);
    merge(plan, end);
    merge(plan, first);
}

static bool narrow(struct plan *plan, const struct ranges *free, int32_t size)
{
    ranges_intersect(&plan->scratch, &plan->open, free);
    struct ranges both = plan->scratch;
    plan->scratch = plan->open;
    plan->open = both;
    return plan->open.total >= size;
}

/* Leaves in `open` what is free in the steps from `first` to before `end`, unless that is too little. A
 * booking in the way spans many steps, so a few far apart are tried first. */
static bool stays_open(struct plan *plan, unsigned first, unsigned end, int32_t size)
{
    ranges_copy(&plan->open, &step(plan, first)->free);
    for (unsigned stride = 1U << (g_bit_storage(end - first) - 1); stride; stride /= 2) {
        for (unsigned i = first + stride; i < end; i += 2 * stride) {
            if (!narrow(plan, &step(plan, i)->free, size))
                return false;
        }
    }
    return true;
}

/* With `own` before TIME_NEVER, only the time before it is looked at, so the answer may be too hopeful. */
static bool search(struct plan *plan, const struct app *app, time_ns before, time_ns own,
                   struct booking *found)
{
    for (unsigned i = 0, roomy = 0; i < plan->steps->len && step(plan, i)->from_ns < before; i++) {
        time_ns start = step(plan, i)->from_ns, end = MIN(own, due_from(app, start));
        for (roomy = MAX(roomy, i); roomy < plan->steps->len && step(plan, roomy)->from_ns < end; roomy++) {
            if (step(plan, roomy)->free.total < app->size)
                break;
        }
        if (roomy < plan->steps->len && step(plan, roomy)->from_ns < end) {
            i = roomy;
            continue;
        }
        if (!stays_open(plan, i, roomy, app->size))
            continue;
        if (!found && placement_room(plan->grm, app, &plan->open) >= app->size)
            return true;
        if (found && placement_pick(plan->grm, app, &plan->open, &found->place)) {
            found->start_ns = start;
            found->end_ns = end;
            return true;
        }
    }
    return false;
}

static bool find(void *plan, const struct app *app, time_ns before, struct booking *found)
{
    return search(plan, app, before, TIME_NEVER, found);
}

/* Most bookings cannot move, and the first search learns that without lifting them. */
static bool improve(void *plan, const struct app *app)
{
    struct booking *booking = app->booking;
    if (!search(plan, app, booking->start_ns, booking->start_ns, NULL))
        return false;
    change(plan, app, booking->start_ns, false);
    bool moved = find(plan, app, booking->start_ns, booking);
    change(plan, app, booking->start_ns, true);
    return moved;
}

const struct plan_kind plan_of_places = {create, destroy, advance, change, find, improve};
