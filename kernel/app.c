/* An application's life, from launch to end, and the calls between the GRM and the process managers. */
#include "kernel/app.h"

#include "kernel/sched/grm.h"
#include "pe/units.h"

const char *const app_state_names[] = {"queued",  "running",  "exited",  "killed",
                                       "crashed", "deadlock", "pe-fault"};

struct task_call {
    struct rpc rpc;
    struct app *app;
    int32_t run;
};

/* The application, unless the run that the call is about is over. */
static struct app *current_app(struct rpc *rpc)
{
    struct task_call *call = OWNER(rpc, struct task_call, rpc);
    return call->app->state == APP_RUNNING && call->app->runs == call->run ? call->app : NULL;
}

static void call(struct port *from, struct app *app, struct rpc rpc)
{
    struct task_call *call = g_new(struct task_call, 1);
    *call = (struct task_call){rpc, app, app->runs};
    rpc_call(from, &call->rpc);
}

/* A call fails only when a PE goes down, and then the GRM ends the application anyway. */
static void forget(struct rpc *rpc, G_GNUC_UNUSED enum rpc_status status)
{
    g_free(OWNER(rpc, struct task_call, rpc));
}

static void acknowledge(G_GNUC_UNUSED struct server *server, struct rpc *rpc)
{
    rpc_reply(rpc);
}

static void serve_exit(G_GNUC_UNUSED struct server *server, struct rpc *rpc)
{
    struct app *app = current_app(rpc);
    rpc_reply(rpc);
    if (app && --app->tasks_left == 0)
        app_end(app, APP_EXITED, app->exit_status, NULL);
}

static const struct operation launch_operation = {"pm launch", 200 * MICROSECOND, acknowledge};
static const struct operation end_operation = {"pm end", 50 * MICROSECOND, acknowledge};
static const struct operation exit_operation = {"grm exit", 5 * MICROSECOND, serve_exit};

static void call_managers(struct app *app, const struct operation *operation,
                          void (*done)(struct rpc *rpc, enum rpc_status status))
{
    struct machine *machine = app->machine;
    RANGES_EACH (&app->place, pe)
        call(machine->grm->server->port, app,
             (struct rpc){.server = &machine->map[pe]->manager,
                          .operation = operation,
                          .queue = QUEUE_RPC,
                          .done = done});
}

static void start_body(struct app *app)
{
    app->tasks_left = app->size;
    app->body_started = true;
    app->body->start(app);
}

static void launched(struct rpc *rpc, enum rpc_status status)
{
    struct app *app = current_app(rpc);
    forget(rpc, status);
    if (app && status == RPC_OK && --app->tasks_left == 0)
        start_body(app);
}

static void limit_reached(struct event *event)
{
    struct app *app = OWNER(event, struct app, limit);
    app_end(app, APP_KILLED, STATUS_KILLED,
            g_strdup_printf("it reached its time limit of %s", duration_text(app->limit_ns).text));
}

void app_launch(struct app *app)
{
    struct machine *machine = app->machine;
    app->state = APP_RUNNING;
    app->runs++;
    app->exit_status = 0;
    app->tasks_left = app->size;
    app->start_ns = machine->clock->now;
    g_clear_pointer(&app->why, g_free);
    if (!app->replayed) {
        g_autoptr(GString) place = g_string_new(NULL);
        ranges_append_text(&app->place, place);
        machine_log(machine, "launch", "apid %d (%s) starts on PE %s", app->apid, app->name, place->str);
        app->limit.fire = limit_reached;
        if (app->limit_ns)
            clock_schedule(machine->clock, &app->limit, app->start_ns + app->limit_ns);
    }
    machine_notify(machine, (struct notice){.kind = NOTICE_APP_STARTED, .app = app});
    if (app->ideal)
        start_body(app);
    else
        call_managers(app, &launch_operation, launched);
}

void app_task_exited(struct app *app, struct node *node)
{
    call(&node->port, app,
         (struct rpc){.server = app->machine->grm->server,
                      .operation = &exit_operation,
                      .queue = QUEUE_SERVER,
                      .done = forget});
}

static void finish(struct app *app, enum app_state state, int exit_status, char *why)
{
    struct machine *machine = app->machine;
    g_assert(!app_has_ended(app));
    if (app->body_started)
        app->body->stop(app);
    app->body_started = false;
    clock_cancel(machine->clock, &app->limit);
    if (app->state == APP_RUNNING && state != APP_EXITED && !app->ideal && machine->state == MACHINE_UP)
        call_managers(app, &end_operation, forget);
    if (app->state == APP_QUEUED) {
        app->start_ns = machine->clock->now;
        ranges_clear(&app->place);
    }
    grm_withdraw(machine->grm, app);
    g_free(app->why);
    app->why = why;
    app->state = state;
    app->exit_status = exit_status;
    app->end_ns = machine->clock->now;
    if (!app->replayed)
        machine_log(machine, "end", "apid %d (%s) %s, status %d%s%s", app->apid, app->name,
                    state == APP_QUEUED ? "is queued again" : app_state_names[state], exit_status,
                    why ? ": " : "", why ? why : "");
    machine_notify(machine, (struct notice){.kind = NOTICE_APP_ENDED, .app = app});
}

void app_end(struct app *app, enum app_state state, int exit_status, char *why)
{
    finish(app, state, exit_status, why);
}

void app_interrupt(struct app *app, enum app_state state, int exit_status, char *why)
{
    finish(app, app->restart ? APP_QUEUED : state, exit_status, why);
    if (app->state == APP_QUEUED)
        grm_accept(app->machine->grm, app);
}

time_ns app_elapsed(const struct app *app)
{
    if (app->state == APP_QUEUED)
        return 0;
    return (app->state == APP_RUNNING ? app->machine->clock->now : app->end_ns) - app->start_ns;
}
