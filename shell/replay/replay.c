/* Submits a log's jobs as their times come. */
#include "shell/replay/replay.h"

#include "kernel/sched/grm.h"

static void submit_due(struct event *event)
{
    struct replay *replay = OWNER(event, struct replay, arrival);
    struct machine *machine = replay->machine;
    for (; replay->submitted < replay->order->len; replay->submitted++) {
        struct job *job = replay->order->pdata[replay->submitted];
        if (job->submit_ns + replay->offset_ns > machine->clock->now) {
            clock_schedule(machine->clock, event, job->submit_ns + replay->offset_ns);
            return;
        }
        struct app *app = job->app = &timed_app_new(job->size, job->run_ns)->app;
        app->name = "job";
        app->limit_ns = job->estimate_ns;
        app->ideal = replay->ideal;
        app->replayed = app->restart = true;
        app->owner = replay;
        grm_submit(machine->grm, app);
    }
}

static void hear(struct listener *listener, const struct notice *notice)
{
    struct replay *replay = OWNER(listener, struct replay, listener);
    if (notice->kind == NOTICE_APP_ENDED && notice->app->owner == replay && app_has_ended(notice->app) &&
        ++replay->ended == replay->order->len)
        replay->done(replay);
}

static int compare_submits(const void *a, const void *b)
{
    time_ns x = (*(struct job *const *)a)->submit_ns, y = (*(struct job *const *)b)->submit_ns;
    return (x > y) - (x < y);
}

bool replay_start(struct replay *replay, struct machine *machine, GError **error)
{
    GArray *jobs = replay->log->jobs;
    unsigned kept = 0;
    for (unsigned i = 0; i < jobs->len; i++) {
        if (g_array_index(jobs, struct job, i).size <= machine->layout.apps)
            g_array_index(jobs, struct job, kept++) = g_array_index(jobs, struct job, i);
    }
    replay->log->skipped += jobs->len - kept;
    g_array_set_size(jobs, kept);
    if (!kept)
        return fail(error, "every job is larger than the %d application PEs of %s", machine->layout.apps,
                    machine->name);
    replay->machine = machine;
    replay->order = g_ptr_array_sized_new(kept);
    for (unsigned i = 0; i < kept; i++)
        g_ptr_array_add(replay->order, &g_array_index(jobs, struct job, i));
    g_ptr_array_sort(replay->order, compare_submits);
    replay->offset_ns = machine->clock->now - ((struct job *)replay->order->pdata[0])->submit_ns;
    replay->listener.hear = hear;
    machine_listen(machine, &replay->listener);
    replay->arrival.fire = submit_due;
    clock_schedule(machine->clock, &replay->arrival, machine->clock->now);
    return true;
}

void replay_stop(struct replay *replay)
{
    if (!replay->machine)
        return;
    clock_cancel(replay->machine->clock, &replay->arrival);
    machine_unlisten(replay->machine, &replay->listener);
    g_ptr_array_unref(replay->order);
}
