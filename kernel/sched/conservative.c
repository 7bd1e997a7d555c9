/* Conservative backfilling. Every application books its earliest slot when it arrives, and after any end one
 * sweep in queue order moves each booking forward. Where a promise cannot be kept, because a PE has died or a
 * run has outlasted its estimate, all are made again in the order in which they stood. */
#include "kernel/sched/plan.h"

struct bookings {
    const struct plan_kind *kind;
    GPtrArray *plans; /* by lane */
    bool broken;      /* a promise */
    bool loose;       /* a sweep might move something */
};

static void drop_booking(struct app *app)
{
    if (app->booking)
        ranges_clear(&app->booking->place);
    g_clear_pointer(&app->booking, g_free);
}

static void change(struct bookings *bookings, const struct app *app, time_ns from, bool take)
{
    bookings->kind->change(bookings->plans->pdata[app->booking->lane], app, from, take);
}

/* Moves its booking, if it has one, to any other lane that is earlier. */
static bool book(struct bookings *bookings, struct app *app)
{
    struct booking best = {.start_ns = app->booking ? app->booking->start_ns : TIME_NEVER, .lane = -1};
    for (int32_t lane = 0; lane < (int32_t)bookings->plans->len; lane++) {
        if ((!app->booking || lane != app->booking->lane) &&
            bookings->kind->find(bookings->plans->pdata[lane], app, best.start_ns, &best))
            best.lane = lane;
    }
    if (best.lane < 0)
        return false;
    if (app->booking)
        change(bookings, app, app->booking->start_ns, false);
    drop_booking(app);
    app->booking = g_memdup2(&best, sizeof best);
    change(bookings, app, best.start_ns, true);
    return true;
}

static void plan_running(struct grm *grm, struct bookings *bookings)
{
    time_ns now = grm->machine->clock->now;
    g_clear_pointer(&bookings->plans, g_ptr_array_unref);
    bookings->plans = g_ptr_array_new_with_free_func(bookings->kind->destroy);
    const struct due *due = (const struct due *)grm->due->data;
    for (int32_t lane = 0; lane < grm->lane_count; lane++) {
        AUTO_RANGES pes = {0};
        ranges_copy(&pes, &grm->lanes[lane].free);
        for (unsigned i = 0; i < grm->due->len; i++) {
            if (due[i].lane == lane)
                ranges_add_all(&pes, &due[i].app->place);
        }
        g_ptr_array_add(bookings->plans, bookings->kind->create(grm, &pes, now));
    }
    for (GList *link = grm->running.head; link; link = link->next)
        drop_booking(link->data);
    for (unsigned i = 0; i < grm->due->len; i++) {
        struct app *app = due[i].app;
        app->booking =
            g_memdup2(&(struct booking){now, MAX(app->due_ns, now + 1), app->lane}, sizeof *app->booking);
        if (bookings->kind != &plan_of_counts)
            ranges_copy(&app->booking->place, &app->place);
        change(bookings, app, now, true);
    }
}

static void plan_reservations(const struct grm *grm, struct bookings *bookings)
{
    for (unsigned i = 0; i < grm->site.reservations->len; i++) {
        struct reservation each = g_array_index(grm->site.reservations, struct reservation, i);
        struct booking booking = {each.from_ns, each.until_ns, .place = {&each.pes, 1, 1, each.pes.count}};
        for (; booking.lane < grm->lane_count; booking.lane++)
            change(bookings, &(struct app){.booking = &booking}, MAX(each.from_ns, grm->machine->clock->now),
                   true);
    }
}

static int compare_bookings(const void *a, const void *b)
{
    const struct booking *x = (*(struct app *const *)a)->booking, *y = (*(struct app *const *)b)->booking;
    time_ns first = x ? x->start_ns : TIME_NEVER, second = y ? y->start_ns : TIME_NEVER;
    return (first > second) - (first < second);
}

static const struct plan_kind *kind_needed(const struct grm *grm)
{
    if (grm_counts_suffice(grm))
        return &plan_of_counts;
    return grm->rules.scattered || grm->boxes ? &plan_of_places : &plan_of_holes;
}

static void plan_afresh(struct grm *grm, struct bookings *bookings)
{
    bookings->kind = kind_needed(grm);
    bookings->broken = false;
    bookings->loose = true;
    plan_running(grm, bookings);
    plan_reservations(grm, bookings);
    g_autoptr(GPtrArray) order = g_ptr_array_sized_new(grm->waiting.length);
    for (GList *link = grm->waiting.head; link; link = link->next)
        g_ptr_array_add(order, link->data);
    g_ptr_array_sort(order, compare_bookings);
    for (unsigned i = 0; i < order->len; i++) {
        struct app *app = order->pdata[i];
        drop_booking(app);
        if (!app->stranded)
            book(bookings, app);
    }
}

static void sweep(struct grm *grm, struct bookings *bookings)
{
    bookings->loose = false;
    for (GList *link = grm->waiting.head; link; link = link->next) {
        struct app *app = link->data;
        if (!app->booking)
            continue;
        bookings->loose |= bookings->kind->improve(bookings->plans->pdata[app->booking->lane], app);
        bookings->loose |= bookings->plans->len > 1 && book(bookings, app);
    }
}

static void update(struct grm *grm, struct bookings *bookings)
{
    for (unsigned lane = 0; lane < bookings->plans->len; lane++)
        bookings->kind->advance(bookings->plans->pdata[lane], grm->machine->clock->now);
    if (grm->freed && bookings->loose)
        sweep(grm, bookings);
    for (unsigned i = 0; i < grm->arrivals->len; i++) {
        struct app *app = grm->arrivals->pdata[i];
        if (app->state == APP_QUEUED && !app->stranded && !app->booking)
            book(bookings, app);
    }
}

static void start_if_due(struct grm *grm, struct bookings *bookings, struct app *app)
{
    const struct booking *booking = app->booking;
    if (app->state != APP_QUEUED || app->stranded || !booking || booking->start_ns > grm->machine->clock->now)
        return;
    bool started = bookings->kind == &plan_of_counts
                       ? grm_start_in(grm, app, booking->lane)
                       : grm_start_among(grm, app, booking->lane, &booking->place);
    g_assert(started || grm->site.reservations->len); /* one that starts late may now run into them */
    grm->site.changed |= !started;
}

/* Bookings of the very PEs cannot foresee migration, so only the head of the queue gains from it. */
static void migrate_for_head(struct grm *grm, struct bookings *bookings)
{
    unsigned waiting = grm->waiting.length;
    fcfs_start(grm);
    bookings->broken |= grm->waiting.length != waiting;
}

static void pass(struct grm *grm)
{
    struct bookings *bookings = grm->policy_state;
    bool by_count = grm_counts_suffice(grm);
    if (grm->rules.migrate && !grm->rules.scattered && !by_count)
        migrate_for_head(grm, bookings);
    bool afresh =
        grm->upset || bookings->broken || grm_has_overdue(grm) || bookings->kind != kind_needed(grm);
    (afresh ? plan_afresh : update)(grm, bookings);
    for (GList *next, *link = afresh || grm->freed ? grm->waiting.head : NULL; link; link = next) {
        next = link->next;
        start_if_due(grm, bookings, link->data);
    }
    for (unsigned i = 0; i < grm->arrivals->len; i++)
        start_if_due(grm, bookings, grm->arrivals->pdata[i]);
}

/* One that ran before the reservation was made must not give those PEs back to the plan. */
static bool is_on_reserved_pes(const struct grm *grm, const struct app *app)
{
    AUTO_RANGES scratch = {0};
    return app->state == APP_RUNNING &&
           placement_unreserved(grm, app, &app->place, &scratch)->total < app->place.total;
}

static void leaving(struct grm *grm, struct app *app)
{
    struct bookings *bookings = grm->policy_state;
    time_ns now = grm->machine->clock->now;
    bookings->broken |=
        grm->upset || (app->booking && app->booking->end_ns < now) || is_on_reserved_pes(grm, app);
    if (app->booking && !bookings->broken && app->booking->end_ns > now) {
        change(bookings, app, MAX(now, app->booking->start_ns), false);
        bookings->loose = true;
    }
    drop_booking(app);
}

static void *create(G_GNUC_UNUSED struct grm *grm)
{
    return g_memdup2(&(struct bookings){.broken = true}, sizeof(struct bookings));
}

static void destroy(struct grm *grm)
{
    struct bookings *bookings = grm->policy_state;
    for (GList *link = grm->waiting.head; link; link = link->next)
        drop_booking(link->data);
    for (GList *link = grm->running.head; link; link = link->next)
        drop_booking(link->data);
    g_clear_pointer(&bookings->plans, g_ptr_array_unref);
    g_free(bookings);
}

POLICY(conservative, "conservative", pass, .create = create, .destroy = destroy, .leaving = leaving,
       .sees_all_pools = true);
