#include "kernel/timed_app.h"

#include "pe/cpu.h"

static void hold_cpus(const struct app *app, int32_t change)
{
    RANGES_EACH (&app->place, pe)
        cpu_hold(app->machine->map[pe]->pe, change);
}

static void time_is_up(struct event *event)
{
    struct app *app = &OWNER(event, struct timed_app, timer)->app;
    if (app->ideal) {
        app_end(app, APP_EXITED, 0, NULL);
        return;
    }
    RANGES_EACH (&app->place, pe)
        app_task_exited(app, app->machine->map[pe]);
}

static void start(struct app *app)
{
    struct timed_app *timed = OWNER(app, struct timed_app, app);
    clock_schedule(app->machine->clock, &timed->timer, app->machine->clock->now + timed->run_ns);
    hold_cpus(app, 1);
}

static void stop(struct app *app)
{
    clock_cancel(app->machine->clock, &OWNER(app, struct timed_app, app)->timer);
    hold_cpus(app, -1);
}

static void destroy(struct app *app)
{
    g_free(OWNER(app, struct timed_app, app));
}

struct timed_app *timed_app_new(int32_t size, time_ns run_ns)
{
    static const struct body body = {start, stop, destroy};
    struct timed_app *timed = g_new(struct timed_app, 1);
    *timed = (struct timed_app){.app = {.body = &body, .size = size, .wanted_base = -1, .nice = NICE_DEFAULT},
                                .run_ns = run_ns,
                                .timer.fire = time_is_up};
    return timed;
}
