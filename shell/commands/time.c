/* wait, run and at: the commands that let time pass. */
#include "kernel/sched/placement.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"

struct waiter {
    struct listener listener;
    struct session *session;
    struct app *app; /* NULL for all */
};

/* Launched applications wake the session anyway; this is for a replayed one. */
static void hear(struct listener *listener, const struct notice *notice)
{
    struct waiter *waiter = OWNER(listener, struct waiter, listener);
    if (notice->app && notice->app == waiter->app)
        session_wake(waiter->session);
}

static bool run_wait(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    struct waiter waiter = {{hear}, call->session, NULL};
    if (call->operand_count && !(waiter.app = parse_apid(machine, call->operands[0], error)))
        return false;
    call->state = g_memdup2(&waiter, sizeof waiter);
    machine_listen(machine, call->state);
    call->pending = true;
    return true;
}

static void release_wait(struct call *call)
{
    machine_unlisten(call->session->machine, call->state);
    g_free(call->state);
}

/* The oldest application that is waited for and has not ended. */
static struct app *unfinished(const struct call *call)
{
    struct app *app = ((const struct waiter *)call->state)->app;
    if (app)
        return app_has_ended(app) ? NULL : app;
    const GPtrArray *apps = call->session->machine->grm->apps;
    for (unsigned i = 0; i < apps->len; i++) {
        if (!app_has_ended(apps->pdata[i]))
            return apps->pdata[i];
    }
    return NULL;
}

static bool wait_is_over(const struct call *call)
{
    if (call->operand_count)
        return !unfinished(call);
    for (GList *link = call->session->pending.head; link; link = link->next) {
        const struct call *other = link->data;
        if (other->detached && other->command != call->command)
            return false;
    }
    return !call->session->deferred.length && !unfinished(call);
}

static bool finish_wait(struct call *call, GError **error)
{
    const struct app *app = unfinished(call), *named = ((const struct waiter *)call->state)->app;
    if (named)
        add_app(call->result, named);
    if (!app || call->session->quitting)
        return true;
    g_autofree char *reason = app->state == APP_QUEUED ? placement_explain(app->machine->grm, app)
                                                       : g_strdup("it waits for an answer that cannot come");
    return fail(error, "apid %d (%s) would wait for ever: %s", app->apid, app->name, reason);
}

COMMAND(
    wait_command, "wait", "[APID]", "Time", "Run until an application, or all background work, has ended",
    "It succeeds however the work ended, and fails only if what is left can never run. Commands deferred by "
    "'at' count as background work.",
    .run = run_wait, .ready = wait_is_over, .finish = finish_wait, .release = release_wait,
    .only_waits = true);

static bool run_run(struct call *call, GError **error)
{
    struct clock *clock = &call->session->clock;
    time_ns duration;
    if (!parse_duration(call->operands[0], &duration, error) || !check_time(clock->now + duration, error))
        return false;
    session_wake_at(call, clock->now + duration);
    set_integer(call->result, "from_ns", clock->now);
    set_integer(call->result, "duration_ns", duration);
    call->pending = true;
    return true;
}

static bool run_is_over(const struct call *call)
{
    return !event_scheduled(&call->timer);
}

static double run_progress(const struct call *call)
{
    time_ns passed = call->session->clock.now - get_integer(call->result, "from_ns");
    return (double)passed / MAX(1, get_number(call->result, "duration_ns"));
}

COMMAND(run_command, "run", "DURATION", "Time", "Let time pass",
        "A duration is 40ns, 250us, 3ms, 1.5s, 10m, 2h or 7d. Time stands still at the prompt.",
        .run = run_run, .ready = run_is_over, .progress = run_progress, .only_waits = true);

static bool run_at(struct call *call, GError **error)
{
    struct session *session = call->session;
    bool relative = *call->operands[0] == '+';
    time_ns when;
    if (!parse_duration(call->operands[0] + relative, &when, error))
        return false;
    when += relative ? session->clock.now : 0;
    if (when < session->clock.now)
        return fail(error, "%s is past, since it is %s now; +%s counts from now", call->operands[0],
                    duration_text(session->clock.now).text, call->operands[0]);
    if (!check_time(when, error))
        return false;
    struct call *later = call_new(session, call->operands + 1, call->background, call->origin);
    if (later->error) {
        g_propagate_error(error, g_steal_pointer(&later->error));
        call_free(later);
        return false;
    }
    session_defer(session, later, when);
    set_integer(call->result, "at_ns", when);
    return true;
}

COMMAND(at, "at", "[+]TIME COMMAND [ARGS...]", "Time", "Run a command at a virtual time, or after one",
        "Its result is printed when it runs. Its failure does not stop a script.", .needs_no_machine = true,
        .run = run_at);
