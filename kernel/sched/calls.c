/* The calls between the GRM or psched and the process managers. A call that fails counts as answered: either
 * the dead PE has ended the run already, or the application has moved away from it. */
#include "kernel/sched/psched.h"
#include "kernel/servers/servers.h"
#include "kernel/syscalls/strace.h"

COST(grm_submit, "100us", "at the GRM to take a request for PEs");
COST(grm_exit, "5us", "at the GRM to note the exit of one task");
COST(psched_migrate, "100us", "at psched to start a migration");
COST(pm_launch, "200us", "at a PE's process manager to start a task");
COST(pm_end, "50us", "at a PE's process manager to end a task that has not exited");
COST(pm_resume, "50us", "at a PE's process manager to give a gang its turn");
COST(pm_migrate, "200us", "at a PE's process manager to receive a task");

static bool is_current(const struct app *app, int32_t run)
{
    return app->state == APP_RUNNING && app->runs == run;
}

void serve_at_once(G_GNUC_UNUSED struct server *server, struct rpc *rpc)
{
    rpc_reply(rpc);
}

struct round {
    struct app *app;
    int32_t run, tag, unanswered;
    void (*then)(struct app *app, int32_t tag);
    struct round_call {
        struct rpc rpc;
        struct round *round;
    } calls[];
};

static void answered(struct rpc *rpc, G_GNUC_UNUSED enum rpc_status status)
{
    struct round *round = OWNER(rpc, struct round_call, rpc)->round;
    if (--round->unanswered)
        return;
    if (round->then && is_current(round->app, round->run))
        round->then(round->app, round->tag);
    g_free(round);
}

void app_call_managers(struct app *app, const struct server *from, const struct operation *operation,
                       void (*then)(struct app *app, int32_t tag), int32_t tag)
{
    const struct ranges *pes = app->in_step ? RANGES_OF(app->place.runs->first, 1) : &app->place;
    struct round *round = g_malloc(sizeof *round + pes->total * sizeof *round->calls);
    *round = (struct round){app, app->runs, tag, pes->total, then};
    struct round_call *call = round->calls;
    RANGES_EACH (pes, pe) {
        *call = (struct round_call){
            {.server = &app->machine->map[pe]->manager,
             .operation = operation,
             .queue = QUEUE_RPC,
             .done = answered,
             .replies = app->size / pes->total,
             .trail = app->body_started ? NULL : strace_trail(app, app->machine->map[pe])},
            round};
        rpc_call(from->port, &call++->rpc);
    }
}

struct exit_call {
    struct rpc rpc;
    struct app *app;
    int32_t run, tasks;
};

static void count_exits(struct exit_call *call)
{
    struct app *app = call->app;
    int32_t tasks = call->tasks;
    call->tasks = 0;
    if (tasks && is_current(app, call->run) && (app->tasks_left -= tasks) == 0)
        app_end(app, APP_EXITED, app->exit_status, NULL);
}

static void serve_exit(G_GNUC_UNUSED struct server *server, struct rpc *rpc)
{
    rpc_reply(rpc);
    count_exits(OWNER(rpc, struct exit_call, rpc));
}

static void exit_done(struct rpc *rpc, G_GNUC_UNUSED enum rpc_status status)
{
    g_autofree struct exit_call *call = OWNER(rpc, struct exit_call, rpc);
    count_exits(call);
}

static void report_exits(struct app *app, struct node *node, int32_t tasks)
{
    struct exit_call *call = g_new(struct exit_call, 1);
    *call = (struct exit_call){{.server = app->machine->grm->server,
                                .operation = &app->machine->grm->operations[GRM_EXIT],
                                .queue = QUEUE_SERVER,
                                .done = exit_done,
                                .count = tasks,
                                .replies = 1,
                                .trail = strace_trail(app, node)},
                               app,
                               app->runs,
                               tasks};
    rpc_call(&node->port, &call->rpc);
}

void app_task_exited(struct app *app, struct node *node)
{
    report_exits(app, node, 1);
}

void app_tasks_exited(struct app *app)
{
    if (app->ideal) {
        app_end(app, APP_EXITED, 0, NULL);
        return;
    }
    app->finishing = true;
    meter_note(app);
    if (app->in_step) {
        report_exits(app, app->machine->map[app->place.runs->first], app->size);
        return;
    }
    RANGES_EACH (&app->place, pe)
        report_exits(app, app->machine->map[pe], 1);
}

struct submission {
    struct rpc rpc;
    struct app *app;
    bool served;
};

static void take_submission(struct submission *submission)
{
    if (!submission->served && !app_has_ended(submission->app))
        grm_accept(submission->app->machine->grm, submission->app);
    submission->served = true;
}

static void serve_submit(G_GNUC_UNUSED struct server *server, struct rpc *rpc)
{
    take_submission(OWNER(rpc, struct submission, rpc));
    rpc_reply(rpc);
}

/* The queue is kept on disk, so a request that finds the GRM down is there when it is back. */
static void submitted(struct rpc *rpc, G_GNUC_UNUSED enum rpc_status status)
{
    g_autofree struct submission *submission = OWNER(rpc, struct submission, rpc);
    take_submission(submission);
}

void grm_submit(struct grm *grm, struct app *app)
{
    g_ptr_array_add(grm->apps, app);
    app->apid = (int32_t)grm->apps->len;
    app->machine = grm->machine;
    app->submit_ns = grm->machine->clock->now;
    app->link.data = app;
    if (app->ideal) {
        grm_accept(grm, app);
        return;
    }
    struct submission *submission = g_new(struct submission, 1);
    *submission = (struct submission){.rpc = {.server = grm->server,
                                              .operation = &grm->operations[GRM_SUBMIT],
                                              .queue = QUEUE_RPC,
                                              .done = submitted,
                                              .trail = strace_trail(app, NULL)},
                                      .app = app};
    rpc_call(&machine_console(grm->machine)->port, &submission->rpc);
}

void grm_load_operations(struct grm *grm)
{
    static const struct operation operations[GRM_OPERATIONS] = {
        [GRM_SUBMIT] = {"grm submit", 0, serve_submit, "costs.grm_submit"},
        [GRM_EXIT] = {"grm exit", 0, serve_exit, "costs.grm_exit"},
        [PSCHED_MIGRATE] = {"psched migrate", 0, psched_serve_migrate, "costs.psched_migrate"},
        [PM_LAUNCH] = {"pm launch", 0, serve_at_once, "costs.pm_launch"},
        [PM_END] = {"pm end", 0, serve_at_once, "costs.pm_end"},
        [PM_RESUME] = {"pm resume", 0, serve_at_once, "costs.pm_resume"},
        [PM_MIGRATE] = {"pm migrate", 0, serve_at_once, "costs.pm_migrate"},
    };
    operations_load(grm->operations, operations, GRM_OPERATIONS, grm->machine->params);
}
