/* Checkpoints need no events: what a run has saved follows from how long it was active. */
#include "kernel/proc/timed_app.h"

#include "pe/cpu.h"
#include "pe/pages.h"

struct shared_burst {
    struct burst burst;
    struct app *app;
};

static struct timed_app *timed_of(struct app *app)
{
    return OWNER(app, struct timed_app, app);
}

time_ns checkpoints_stretch(struct checkpoints checkpoints, time_ns work_ns)
{
    if (!checkpoints.every_ns || work_ns <= 0)
        return work_ns;
    __int128 total = work_ns + (__int128)((work_ns - 1) / checkpoints.every_ns) * checkpoints.cost_ns;
    return (time_ns)MIN(total, TIME_LIMIT);
}

static time_ns time_left(const struct timed_app *timed)
{
    return checkpoints_stretch(timed->checkpoints, timed->run_ns - timed->saved_ns) - timed->active_ns;
}

/* Logical neighbours are physical ones too, unless a reboot has mapped in a spare. */
static void hold_cpus(struct timed_app *timed, int32_t change)
{
    struct machine *machine = timed->app.machine;
    for (int32_t i = 0; i < timed->held.length; i++) {
        struct node **map = machine->map + timed->held.runs[i].first, **end = map + timed->held.runs[i].count;
        for (int32_t count; map < end; map += count) {
            count = MIN(map[0]->in_order, (int32_t)(end - map));
            cpu_hold(&machine->hardware, map[0]->pe->number, count, change);
        }
    }
}

static void pause_work(struct app *app)
{
    struct timed_app *timed = timed_of(app);
    if (timed->since_ns < 0)
        return;
    timed->active_ns += app->machine->clock->now - timed->since_ns;
    timed->since_ns = -1;
    clock_cancel(app->machine->clock, &timed->timer);
    hold_cpus(timed, -1);
    ranges_clear(&timed->held);
}

static void resume_work(struct app *app)
{
    struct timed_app *timed = timed_of(app);
    if (app->finishing)
        return;
    timed->since_ns = app->machine->clock->now;
    clock_schedule(app->machine->clock, &timed->timer, timed->since_ns + time_left(timed));
    if (app->ideal)
        return;
    ranges_copy(&timed->held, &app->place);
    hold_cpus(timed, 1);
}

static void time_is_up(struct event *event)
{
    struct app *app = &OWNER(event, struct timed_app, timer)->app;
    pause_work(app);
    app_tasks_exited(app);
}

static void burst_done(struct burst *burst)
{
    app_tasks_exited(OWNER(burst, struct shared_burst, burst)->app);
}

static void start(struct app *app)
{
    struct timed_app *timed = timed_of(app);
    timed->active_ns = 0;
    if (!app->on_command_pe) {
        resume_work(app);
        return;
    }
    struct shared_burst *shared = g_new(struct shared_burst, 1);
    *shared = (struct shared_burst){
        {.left_ns = timed->run_ns, .weight = cpu_weight(app->nice), .done = burst_done}, app};
    timed->burst = &shared->burst;
    burst_start(timed->burst, app->machine->map[app->place.runs->first]->pe);
}

static void settle_run(struct timed_app *timed)
{
    struct checkpoints checkpoints = timed->checkpoints;
    time_ns kept = timed->run_ns - timed->saved_ns, saving = timed->active_ns - kept;
    if (time_left(timed) > 0 || saving < 0) {
        int64_t taken =
            checkpoints.every_ns ? timed->active_ns / (checkpoints.every_ns + checkpoints.cost_ns) : 0;
        kept = taken * checkpoints.every_ns;
        saving = taken * checkpoints.cost_ns;
    }
    timed->saved_ns += kept;
    timed->checkpointing_ns += saving;
    timed->lost_ns += timed->active_ns - kept - saving;
    timed->fruitless_runs = kept ? 0 : timed->fruitless_runs + 1;
}

static void stop(struct app *app)
{
    struct timed_app *timed = timed_of(app);
    if (timed->burst) {
        burst_stop(timed->burst);
        g_clear_pointer(&timed->burst, g_free);
        return;
    }
    pause_work(app);
    settle_run(timed);
}

struct timed_batch {
    size_t users, taken;
    struct timed_app apps[];
};

static void destroy(struct app *app)
{
    if (timed_of(app)->batch)
        timed_batch_release(timed_of(app)->batch);
    else
        g_free(timed_of(app));
}

static struct timed_app *init(struct timed_app *timed, int32_t size, time_ns run_ns,
                              struct timed_batch *batch)
{
    static const struct body body = {ACTIVITY_REPLAYING, start, stop, destroy, pause_work, resume_work};
    *timed = (struct timed_app){
        .app = {.body = &body, .size = size, .wanted_base = -1, .nice = NICE_DEFAULT, .in_step = true},
        .run_ns = run_ns,
        .since_ns = -1,
        .timer.fire = time_is_up,
        .batch = batch};
    return timed;
}

struct timed_app *timed_app_new(int32_t size, time_ns run_ns)
{
    return init(g_new(struct timed_app, 1), size, run_ns, NULL);
}

struct timed_batch *timed_batch_new(size_t count)
{
    struct timed_batch *batch = g_malloc(sizeof *batch + count * sizeof *batch->apps);
    pages_prefer_huge(batch->apps, count * sizeof *batch->apps);
    *batch = (struct timed_batch){.users = 1};
    return batch;
}

void timed_batch_release(struct timed_batch *batch)
{
    if (--batch->users == 0)
        g_free(batch);
}

struct timed_app *timed_batch_take(struct timed_batch *batch, int32_t size, time_ns run_ns)
{
    batch->users++;
    return init(&batch->apps[batch->taken++], size, run_ns, batch);
}
