/* EASY backfilling. The head of the queue has a reservation at the shadow time, when the estimates say that
 * it will fit. A later application starts if it ends by then, or keeps out of the reservation. That is a
 * count of PEs where counts suffice, and otherwise the very PEs. */
#include "kernel/sched/backlog.h"
#include "kernel/sched/box.h"
#include "kernel/sched/policy.h"

struct backfill {
    struct grm *grm;
    const struct app *head;
    bool by_count;
    time_ns shadow_ns;
    int32_t lane;             /* of the reservation, or -1 */
    int32_t extra;            /* by count: PEs of that lane that the head leaves over */
    struct ranges place;      /* otherwise: the head's PEs, */
    struct ranges aside;      /* and the lane's other free ones */
    int32_t room, room_aside; /* no larger application can start; nor one that outlasts the shadow */
};

/* One that has outrun its estimate may end at any moment. */
static time_ns due_at(const struct grm *grm, const struct due *due)
{
    return MAX(due->when, grm->machine->clock->now);
}

static void count_in_lane(struct backfill *fill, int32_t lane)
{
    const struct grm *grm = fill->grm;
    int32_t extra = grm->lanes[lane].free.total - fill->head->size;
    time_ns shadow = grm->machine->clock->now;
    for (unsigned i = 0; i < grm->due->len; i++) {
        const struct due *due = &g_array_index(grm->due, struct due, i);
        if (extra >= 0 && due_at(grm, due) > shadow)
            break;
        if (due->lane == lane) {
            extra += due->size;
            shadow = due_at(grm, due);
        }
    }
    if (extra >= 0 && shadow < fill->shadow_ns) {
        fill->shadow_ns = shadow;
        fill->lane = lane;
        fill->extra = extra;
    }
}

/* Of the places that will be open to it, one that takes few of the PEs that are free now. */
static void choose_place(struct backfill *fill, const struct ranges *open, const struct ranges *free)
{
    int32_t size = fill->head->size, least = INT32_MAX;
    if (app_box(fill->head)) {
        box_find(fill->grm, fill->head, open, &fill->place);
        return;
    }
    if (fill->grm->rules.scattered) {
        AUTO_RANGES part = {0};
        ranges_copy(&part, open);
        ranges_remove_all(&part, free);
        ranges_reset(&fill->place);
        ranges_fill(&fill->place, &part, size);
        ranges_intersect(&part, open, free);
        ranges_fill(&fill->place, &part, size);
        return;
    }
    for (int32_t i = 0; i < 2 * open->length; i++) {
        struct range run = open->runs[i / 2];
        const struct ranges *place = RANGES_OF(i % 2 ? range_end(run) - size : run.first, size);
        int32_t taken = run.count >= size ? ranges_overlap(place, free) : INT32_MAX;
        if (taken < least) {
            least = taken;
            ranges_copy(&fill->place, place);
        }
    }
}

/* Returns the room that its PEs are then part of. Unless they may be scattered, they are one run. */
static int32_t give_back(const struct grm *grm, struct ranges *free, const struct app *app)
{
    if (!grm->rules.scattered)
        return ranges_add(free, app->place.runs[0]).count;
    ranges_add_all(free, &app->place);
    return free->total;
}

/* It may first fit when an application is due, or when a reservation for maintenance ends. */
static void place_in_lane(struct backfill *fill, int32_t lane)
{
    const struct grm *grm = fill->grm;
    const struct due *due = (const struct due *)grm->due->data;
    AUTO_RANGES then = {0};
    AUTO_RANGES unreserved = {0};
    AUTO_RANGES scratch = {0};
    ranges_copy(&then, &grm->lanes[lane].free);
    int32_t room = placement_largest(grm, &then);
    time_ns when = grm->machine->clock->now;
    for (unsigned i = 0;;) {
        time_ns opening = grm->site.reservations->len ? site_next_opening(&grm->site, when) : TIME_NEVER;
        when = i < grm->due->len ? MIN(opening, due_at(grm, &due[i])) : opening;
        if (when >= fill->shadow_ns)
            return;
        for (; i < grm->due->len && due_at(grm, &due[i]) == when; i++) {
            if (due[i].lane != lane)
                continue;
            int32_t freed = give_back(grm, &then, due[i].app);
            room = MAX(room, freed);
        }
        if (room < fill->head->size)
            continue;
        const struct ranges *open =
            site_unreserved(&grm->site, &then, when, due_from(fill->head, when), &unreserved);
        if (placement_room(grm, fill->head, open) < fill->head->size)
            continue;
        fill->shadow_ns = when;
        fill->lane = lane;
        choose_place(fill, placement_allowed(grm, fill->head, open, &scratch), &grm->lanes[lane].free);
    }
}

static int32_t room_in(const struct backfill *fill, const struct ranges *free)
{
    return fill->by_count ? free->total : placement_largest(fill->grm, free);
}

static void measure(struct backfill *fill)
{
    fill->room = fill->room_aside = 0;
    for (int32_t lane = 0; lane < fill->grm->lane_count; lane++) {
        const struct ranges *free = &fill->grm->lanes[lane].free;
        int32_t room = room_in(fill, free);
        fill->room = MAX(fill->room, room);
        if (lane == fill->lane && fill->by_count) {
            room = MIN(room, fill->extra);
        } else if (lane == fill->lane) {
            ranges_copy(&fill->aside, free);
            ranges_remove_all(&fill->aside, &fill->place);
            room = room_in(fill, &fill->aside);
        }
        fill->room_aside = MAX(fill->room_aside, room);
    }
}

static void reserve(struct backfill *fill)
{
    for (int32_t lane = 0; lane < fill->grm->lane_count; lane++)
        (fill->by_count ? count_in_lane : place_in_lane)(fill, lane);
    measure(fill);
}

static bool start_in_lane(struct backfill *fill, struct app *app, int32_t lane, bool in_time)
{
    struct grm *grm = fill->grm;
    bool aside = lane == fill->lane && !in_time;
    if (!fill->by_count)
        return grm_start_among(grm, app, lane, aside ? &fill->aside : &grm->lanes[lane].free);
    if ((aside && app->size > fill->extra) || !grm_start_in(grm, app, lane))
        return false;
    fill->extra -= aside ? app->size : 0;
    return true;
}

static void try_start(struct backfill *fill, struct app *app)
{
    time_ns due = due_from(app, fill->grm->machine->clock->now);
    for (int32_t lane = 0; lane < fill->grm->lane_count; lane++) {
        if (start_in_lane(fill, app, lane, due <= fill->shadow_ns && due < FOREVER)) {
            measure(fill);
            return;
        }
    }
}

/* What could not start at the last pass cannot now, unless PEs were freed, the order has changed or the
 * reservation may have: one of the very PEs follows what is free, and any follows an overdue application. */
static bool is_worth_a_look(const struct backfill *fill)
{
    const struct grm *grm = fill->grm;
    if (grm->freed || grm_is_reordered(grm) || !fill->head->considered || !fill->by_count ||
        grm_has_overdue(grm))
        return grm->backlog->len &&
               backlog_next(grm, fill->head, (struct backlog_filter){fill->room, fill->room});
    for (unsigned i = 0; i < grm->arrivals->len; i++) {
        if (((const struct app *)grm->arrivals->pdata[i])->size <= fill->room)
            return true;
    }
    return false;
}

static struct app *next_candidate(const struct backfill *fill, const struct app *after)
{
    time_ns left = MIN(fill->shadow_ns, FOREVER) - fill->grm->machine->clock->now;
    return backlog_next(fill->grm, after, (struct backlog_filter){fill->room, fill->room_aside, left});
}

void easy_pass(struct grm *grm)
{
    struct app *app = fcfs_start(grm);
    if (!app || grm->waiting.length < 2)
        return;
    for (unsigned i = 0; i < grm->arrivals->len; i++)
        backlog_add(grm, grm->arrivals->pdata[i]);
    struct backfill fill = {grm, app, grm_counts_suffice(grm), .shadow_ns = TIME_NEVER, .lane = -1};
    measure(&fill);
    if (!is_worth_a_look(&fill))
        return;
    reserve(&fill);
    while ((app = next_candidate(&fill, app)))
        try_start(&fill, app);
    ranges_clear(&fill.place);
    ranges_clear(&fill.aside);
}

POLICY(easy, "easy", easy_pass);
