/* migrate: moves a running application. */
#include "kernel/sched/psched.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"

struct move {
    struct call *call;
    struct app *app;
    time_ns began_ns;
    struct listener listener;
};

/* The session does not wake for replayed jobs. */
static void hear(struct listener *listener, const struct notice *notice)
{
    struct move *move = OWNER(listener, struct move, listener);
    if (notice->app == move->app)
        session_wake(move->call->session);
}

static bool run(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    struct app *app = parse_apid(machine, call->operands[0], error);
    const struct node *base = app ? parse_pe(machine, call->operands[1], error) : NULL;
    if (!base || !psched_migrate(machine->grm, app, base->logical, error))
        return false;
    struct move *move = call->state = g_new(struct move, 1);
    *move = (struct move){call, app, machine->clock->now, {hear}};
    machine_listen(machine, &move->listener);
    return call->pending = true;
}

static bool ready(const struct call *call)
{
    return !((const struct move *)call->state)->app->moving;
}

static bool finish(struct call *call, G_GNUC_UNUSED GError **error)
{
    const struct move *move = call->state;
    set_integer(add_app(call->result, move->app), "paused_ns", call->session->clock.now - move->began_ns);
    return true;
}

static void release(struct call *call)
{
    struct move *move = call->state;
    machine_unlisten(call->session->machine, &move->listener);
    g_free(move);
}

static void show(G_GNUC_UNUSED const struct call *call, const json_t *app)
{
    printf("apid %lld (%s) ", get_integer(app, "apid"), get_text(app, "name"));
    if (g_str_equal(get_text(app, "state"), "running"))
        printf("is on PE %s, after a pause of %s\n", get_text(app, "place"),
               duration_text(get_integer(app, "paused_ns")).text);
    else
        printf("ended its run before it could go on, and is now %s\n", get_text(app, "state"));
}

COMMAND(migrate, "migrate", "APID BASE", "Programs", "Move a running application to start at another PE",
        "Its tasks pause while their memory is copied. Every PE of the new range must be up, and free or its "
        "own. With sched.migrate=on, psched does this by itself to close holes.",
        .run = run, .ready = ready, .finish = finish, .release = release, .show = show);
