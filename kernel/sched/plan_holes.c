/* A plan for consecutive placement. With time on one axis and PEs on the other, a booking is a rectangle. The
 * plan keeps the holes between the bookings: every free rectangle that cannot grow. Holes overlap, and
 * whatever fits anywhere fits in one of them. Only the holes that touch a booking change when it comes or
 * goes. */
#include "kernel/sched/hole_index.h"
#include "kernel/sched/plan.h"

struct plan {
    const struct grm *grm;
    time_ns now; /* a hole may have started before */
    struct hole_index index;
    /* Of a change: the holes that touch its area, and those that it makes. */
    struct holes near, made;
    struct holes joined;
    struct ranges place;
};

static void *create(const struct grm *grm, const struct ranges *pes, time_ns now)
{
    struct plan *plan = g_new(struct plan, 1);
    *plan = (struct plan){grm, now};
    hole_index_init(&plan->index);
    for (int32_t i = 0; i < pes->length; i++)
        hole_index_add(&plan->index,
                       (struct hole){now, TIME_NEVER, pes->runs[i].first, range_end(pes->runs[i])});
    return plan;
}

static void destroy(void *state)
{
    struct plan *plan = state;
    hole_index_clear(&plan->index);
    g_free(plan->near.at);
    g_free(plan->made.at);
    g_free(plan->joined.at);
    ranges_clear(&plan->place);
    g_free(plan);
}

static void advance(void *state, time_ns now)
{
    struct plan *plan = state;
    plan->now = now;
    hole_index_expire(&plan->index, now);
}

static inline struct hole from_now(const struct plan *plan, struct hole hole)
{
    hole.from_ns = MAX(hole.from_ns, plan->now);
    return hole;
}

static inline bool contains(struct hole a, struct hole b)
{
    return (a.from_ns <= b.from_ns) & (a.until_ns >= b.until_ns) & (a.first <= b.first) & (a.end >= b.end);
}

static inline bool share_time(struct hole a, struct hole b)
{
    return (a.from_ns < b.until_ns) & (b.from_ns < a.until_ns);
}

static inline bool share_pes(struct hole a, struct hole b)
{
    return (a.first < b.end) & (b.first < a.end);
}

static inline bool any_contains(const struct holes *holes, struct hole hole)
{
    for (int32_t i = 0; i < holes->length; i++) {
        if (contains(holes->at[i], hole))
            return true;
    }
    return false;
}

/* Adds it, so that none of them contains another. */
static inline void offer(struct holes *holes, struct hole hole)
{
    if (any_contains(holes, hole))
        return;
    int32_t kept = 0;
    for (int32_t i = 0; i < holes->length; i++) {
        holes->at[kept] = holes->at[i];
        kept += !contains(hole, holes->at[i]);
    }
    holes->length = kept;
    holes_append(holes, hole);
}

static void add_made(struct plan *plan)
{
    for (int32_t i = 0; i < plan->made.length; i++)
        hole_index_add(&plan->index, plan->made.at[i]);
}

/* Each hole that it cuts leaves a piece before, after and to either side of it. */
static void take_area(struct plan *plan, struct hole area)
{
    struct holes *near = &plan->near, *cut = &plan->joined;
    hole_index_touching(&plan->index, area, near);
    int32_t kept = plan->made.length = cut->length = 0;
    for (int32_t i = 0; i < near->length; i++) {
        if (share_time(near->at[i], area) && share_pes(near->at[i], area))
            holes_append(cut, near->at[i]);
        else
            near->at[kept++] = near->at[i];
    }
    near->length = kept;
    for (int32_t i = 0; i < cut->length; i++) {
        hole_index_remove(&plan->index, cut->at[i]);
        struct hole hole = from_now(plan, cut->at[i]), pieces[] = {hole, hole, hole, hole};
        pieces[0].until_ns = area.from_ns;
        pieces[1].from_ns = area.until_ns;
        pieces[2].end = area.first;
        pieces[3].first = area.end;
        for (const struct hole *piece = pieces; piece < pieces + G_N_ELEMENTS(pieces); piece++) {
            if (piece->from_ns < piece->until_ns && piece->first < piece->end && !any_contains(near, *piece))
                offer(&plan->made, *piece);
        }
    }
    add_made(plan);
}

/* Two that meet make a longer hole on the PEs that they share, or a wider one in the time that they share. */
static void join_made(struct plan *plan, struct hole a, bool longer)
{
    plan->joined.length = 0;
    for (int32_t i = 0; i < plan->made.length; i++) {
        struct hole b = plan->made.at[i];
        if (!hole_touches(a, b))
            continue;
        if (longer && share_pes(a, b))
            holes_append(&plan->joined, (struct hole){MIN(a.from_ns, b.from_ns), MAX(a.until_ns, b.until_ns),
                                                      MAX(a.first, b.first), MIN(a.end, b.end)});
        else if (!longer && share_time(a, b))
            holes_append(&plan->joined, (struct hole){MAX(a.from_ns, b.from_ns), MIN(a.until_ns, b.until_ns),
                                                      MIN(a.first, b.first), MAX(a.end, b.end)});
    }
    for (int32_t i = 0; i < plan->joined.length; i++)
        offer(&plan->made, plan->joined.at[i]);
}

/* Works out in `made` the holes that there would be if the area were free: first as long as the holes before
 * and after it allow, then as wide as those beside it do. `near` must hold those. */
static void imagine_free(struct plan *plan, struct hole area)
{
    plan->made.length = 0;
    holes_append(&plan->made, area);
    for (int32_t i = 0; i < plan->near.length; i++) {
        if (share_pes(plan->near.at[i], area))
            join_made(plan, from_now(plan, plan->near.at[i]), true);
    }
    for (int32_t i = 0; i < plan->near.length; i++) {
        if (share_time(plan->near.at[i], area))
            join_made(plan, from_now(plan, plan->near.at[i]), false);
    }
}

/* Makes that so. */
static void make_free(struct plan *plan)
{
    for (int32_t i = 0; i < plan->near.length; i++) {
        if (any_contains(&plan->made, from_now(plan, plan->near.at[i])))
            hole_index_remove(&plan->index, plan->near.at[i]);
    }
    add_made(plan);
}

static struct hole area_of(const struct booking *booking, time_ns from)
{
    return (struct hole){from, booking->end_ns, booking->place.runs->first, range_end(*booking->place.runs)};
}

static void change(void *state, const struct app *app, time_ns from, bool take)
{
    struct plan *plan = state;
    struct hole area = area_of(app->booking, from);
    if (from >= area.until_ns)
        return;
    if (take) {
        take_area(plan, area);
        app->booking->seen = plan->index.serial;
        app->booking->wedged = false;
        return;
    }
    hole_index_touching(&plan->index, area, &plan->near);
    imagine_free(plan, area);
    make_free(plan);
}

static inline bool is_large_enough(struct hole hole, const struct app *app)
{
    return (hole.end - hole.first >= app->size) & (due_from(app, hole.from_ns) <= hole.until_ns);
}

/* Replaces `best` with its place in that hole if that is earlier, or as early and lower. */
static void try_hole(struct plan *plan, struct hole hole, const struct app *app, struct hole *best)
{
    hole = from_now(plan, hole);
    if (hole.from_ns > best->from_ns || !is_large_enough(hole, app) ||
        !placement_pick(plan->grm, app, RANGES_OF(hole.first, hole.end - hole.first), &plan->place))
        return;
    struct range pes = *plan->place.runs;
    if (hole.from_ns < best->from_ns || pes.first < best->first)
        *best = (struct hole){hole.from_ns, due_from(app, hole.from_ns), pes.first, range_end(pes)};
}

/* Tries those of the block's holes that are newer than `seen`. */
static inline void try_block(struct plan *plan, const struct hole_block *block, const struct app *app,
                             int64_t seen, struct hole *best)
{
    if (block->pe_ns < (double)app->size * (double)app->estimate_ns || block->from_ns > best->from_ns)
        return;
    for (int32_t i = block->holes.length - 1; i >= 0 && block->holes.at[i].serial > seen; i--) {
        if (is_large_enough(block->holes.at[i], app))
            try_hole(plan, block->holes.at[i], app, best);
    }
}

static void set_booking(struct booking *booking, struct hole area)
{
    booking->start_ns = area.from_ns;
    booking->end_ns = area.until_ns;
    ranges_copy(&booking->place, RANGES_OF(area.first, area.end - area.first));
}

static bool find(void *state, const struct app *app, time_ns before, struct booking *found)
{
    struct plan *plan = state;
    struct hole best = {before, .first = -1};
    for (unsigned i = 0; i < plan->index.blocks->len; i++)
        try_block(plan, &g_array_index(plan->index.blocks, struct hole_block, i), app, 0, &best);
    if (best.first >= 0)
        set_booking(found, best);
    return best.first >= 0;
}

/* An earlier place that overlaps its own must start in such a hole. */
static inline bool leads_into(struct hole hole, struct hole own)
{
    return hole.until_ns == own.from_ns && share_pes(hole, own) &&
           hole.end - hole.first >= own.end - own.first;
}

/* Whether any of the block's holes that the booking has not seen could let it slide. */
static inline bool has_news(const struct hole_block *block, const struct booking *booking, struct hole own)
{
    if (block->until_ns < own.from_ns)
        return false;
    for (int32_t i = block->holes.length - 1; i >= 0 && block->holes.at[i].serial > booking->seen; i--) {
        if (booking->wedged ? leads_into(block->holes.at[i], own) : hole_touches(block->holes.at[i], own))
            return true;
    }
    return false;
}

/* It was at its earliest when it last looked, so an earlier place must use a hole that is newer: one that
 * holds it, or one that would join its own area. */
static bool improve(void *state, const struct app *app)
{
    struct plan *plan = state;
    struct booking *booking = app->booking;
    if (booking->start_ns <= plan->now)
        return false;
    struct hole own = area_of(booking, booking->start_ns), best = {own.from_ns, .first = -1};
    bool news = false;
    const struct hole_block *block = (const struct hole_block *)plan->index.blocks->data,
                            *end = block + plan->index.blocks->len;
    for (time_ns last = booking->wedged ? own.from_ns : own.until_ns; block < end && block->from_ns <= last;
         block++) {
        if (block->serial > booking->seen) {
            try_block(plan, block, app, booking->seen, &best);
            news = news || has_news(block, booking, own);
        }
    }
    booking->seen = plan->index.serial;
    if (!news && best.first < 0)
        return false;
    hole_index_touching(&plan->index, own, &plan->near);
    booking->wedged = true;
    for (int32_t i = 0; i < plan->near.length; i++)
        booking->wedged &= !leads_into(plan->near.at[i], own);
    if (booking->wedged && best.first < 0)
        return false;
    imagine_free(plan, own);
    for (int32_t i = 0; i < plan->made.length; i++)
        try_hole(plan, plan->made.at[i], app, &best);
    if (best.first < 0)
        return false;
    make_free(plan);
    set_booking(booking, best);
    change(plan, app, booking->start_ns, true);
    return true;
}

const struct plan_kind plan_of_holes = {create, destroy, advance, change, find, improve};
