#include "kernel/proc/priority.h"

#include "kernel/proc/family.h"

static void set_weights(struct program_app *own, int nice)
{
    own->app.nice = (int8_t)nice;
    for (int32_t i = 0; i < own->world.size; i++) {
        struct burst *burst = &own->world.ranks[i].task.burst;
        struct pe *pe = burst->pe;
        burst_stop(burst);
        burst->weight = cpu_weight(nice);
        if (pe)
            burst_start(burst, pe);
    }
}

void app_set_nice(struct app *app, int nice)
{
    app->nice = (int8_t)nice;
    machine_log(app->machine, "set", "apid %d (%s) has nice value %d", app->apid, app->name, nice);
    if (app->body->activity != ACTIVITY_COMPUTING || !app->body_started)
        return;
    struct program_app *own = OWNER(app, struct program_app, app);
    set_weights(own, nice);
    for (unsigned i = 0; own->family && i < own->family->procs->len; i++) {
        const struct proc *proc = own->family->procs->pdata[i];
        if (proc->rank)
            set_weights(program_app_of(proc->rank), nice);
    }
}
