/* Gang scheduling. The rows take turns, and an application of another row runs too if its PEs are idle. An
 * application is suspended on all its PEs at once, and goes on when all their process managers have answered.
 */
#include "kernel/sched/psched.h"

static void release(struct app *app, G_GNUC_UNUSED int32_t tag)
{
    app_release(app);
}

static void set_suspended(const struct psched *psched, struct app *app, bool suspended)
{
    if (app->suspended == suspended)
        return;
    app->suspended = suspended;
    meter_note(app);
    if (suspended)
        app_hold(app);
    else if (app->ideal)
        app_release(app);
    else
        app_call_managers(app, psched->server, &psched->grm->operations[PM_RESUME], release, 0);
}

static unsigned occupied_rows(const struct grm *grm)
{
    unsigned rows = 0;
    for (const GList *link = grm->running.head; link; link = link->next) {
        const struct app *app = link->data;
        rows |= (unsigned)!app->on_command_pe << app->row;
    }
    return rows;
}

/* Returns whether any must wait. */
static bool run_row(const struct psched *psched, int32_t row, struct ranges *busy)
{
    bool waits = false;
    for (GList *link = psched->grm->running.head; link; link = link->next) {
        struct app *app = link->data;
        if (app->row != row || app->on_command_pe)
            continue;
        set_suspended(psched, app, ranges_overlap(busy, &app->place) > 0);
        waits |= app->suspended;
        if (!app->suspended)
            ranges_add_all(busy, &app->place);
    }
    return waits;
}

void gang_review(struct grm *grm)
{
    struct psched *psched = grm->psched;
    struct clock *clock = grm->machine->clock;
    if (grm->rules.gang == 1 && !psched->sharing)
        return;
    unsigned rows = occupied_rows(grm);
    while (rows && !(rows >> psched->row & 1)) {
        psched->row = (psched->row + 1) % MOST_GANG;
        clock_cancel(clock, &psched->slice);
    }
    AUTO_RANGES busy = {0};
    bool waits = false;
    for (int32_t i = 0; i < MOST_GANG; i++) {
        int32_t row = (psched->row + i) % MOST_GANG;
        waits |= rows >> row & 1 && run_row(psched, row, &busy);
    }
    psched->sharing = rows > 1;
    if (!waits)
        clock_cancel(clock, &psched->slice);
    else if (!event_scheduled(&psched->slice))
        clock_schedule(clock, &psched->slice, clock->now + grm->rules.slice_ns);
}

void gang_next_turn(struct event *slice)
{
    struct psched *psched = OWNER(slice, struct psched, slice);
    psched->row = (psched->row + 1) % MOST_GANG;
    gang_review(psched->grm);
}
