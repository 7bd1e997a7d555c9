#include "kernel/sched/grm.h"

const struct pool_usage *meter_read(struct grm *grm)
{
    struct meter *meter = &grm->meter;
    struct pool_usage *usage = &meter->usage;
    time_ns now = grm->machine->clock->now;
    if (now == meter->read_ns)
        return usage;
    time_ns span = now - meter->read_ns;
    int32_t idle = meter->up;
    meter->read_ns = now;
    for (int activity = ACTIVITY_NONE + 1; activity < ACTIVITIES; activity++) {
        usage->active[activity] += (pe_time)span * meter->active[activity];
        idle -= meter->active[activity];
    }
    usage->idle += (pe_time)span * idle;
    usage->down += (pe_time)span * (grm->machine->layout.apps - meter->up);
    usage->fragmented += (pe_time)span * meter->fragmented;
    usage->queued += (pe_time)span * (int32_t)grm->waiting.length;
    return usage;
}

static enum activity activity_of(const struct app *app)
{
    if (app->on_command_pe || app->suspended)
        return ACTIVITY_NONE;
    if (app->moving)
        return ACTIVITY_MIGRATING;
    if (!app->body_started || app->holds || app->finishing)
        return ACTIVITY_NONE;
    return app->body->activity;
}

void meter_note(struct app *app)
{
    struct grm *grm = app->machine->grm;
    meter_read(grm);
    grm->meter.active[app->activity] -= app->activity == ACTIVITY_NONE ? 0 : app->size;
    app->activity = activity_of(app);
    grm->meter.active[app->activity] += app->activity == ACTIVITY_NONE ? 0 : app->size;
}
