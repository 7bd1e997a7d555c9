#include "kernel/sched/grm.h"

#include "kernel/sched/placement.h"
#include "kernel/servers/servers.h"

PARAM(place, "servers.grm", PARAM_TEXT, "os:2", "Where the global resource manager runs");
PARAM(policy, "sched.policy", PARAM_CHOICE, "fcfs", "The order in which applications start",
      .choices = "fcfs");

TABLE_DECLARE(policies, struct policy);

bool grm_set_policy(struct grm *grm, const char *name, GError **error)
{
    TABLE_EACH (policies, struct policy, row) {
        if (g_ascii_strcasecmp(name, (*row)->name) == 0) {
            grm->policy = *row;
            grm_reconsider(grm);
            return true;
        }
    }
    return fail_usage(error, "'%s' is not one of the policies %s", name, policy.choices);
}

struct app *grm_find(const struct grm *grm, int64_t apid)
{
    return apid >= 1 && apid <= grm->apps->len ? grm->apps->pdata[apid - 1] : NULL;
}

void grm_reconsider(struct grm *grm)
{
    if (!event_scheduled(&grm->pass.event) && grm->waiting.length)
        work_schedule(&grm->pass, server_node(grm->server)->pe, grm->machine->clock->now);
}

void grm_accept(struct grm *grm, struct app *app)
{
    GList *before = grm->waiting.tail;
    while (before && ((struct app *)before->data)->apid > app->apid)
        before = before->prev;
    g_queue_insert_after_link(&grm->waiting, before, &app->link);
    app->accepted = true;
    g_ptr_array_add(grm->arrivals, app);
    grm_reconsider(grm);
}

void grm_withdraw(struct grm *grm, struct app *app)
{
    if (!app->accepted)
        return;
    app->accepted = false;
    g_queue_unlink(app->state == APP_RUNNING ? &grm->running : &grm->waiting, &app->link);
    if (app->state == APP_RUNNING && app->on_command_pe) {
        grm->machine->map[app->place.runs->first]->processes--;
    } else if (app->state == APP_RUNNING) {
        AUTO_RANGES up = {0};
        ranges_intersect(&up, &app->place, &grm->up);
        ranges_add_all(&grm->free, &up);
    }
    grm_reconsider(grm);
}

bool grm_try_start(struct grm *grm, struct app *app)
{
    logical_pe base = placement_find(grm, app, &grm->free);
    if (base < 0)
        return false;
    ranges_clear(&app->place);
    ranges_add(&app->place, (struct range){base, app->size});
    ranges_remove_all(&grm->free, &app->place);
    grm->machine->map[base]->processes += app->on_command_pe;
    g_queue_unlink(&grm->waiting, &app->link);
    g_queue_push_tail_link(&grm->running, &app->link);
    app_launch(app);
    return true;
}

static void pass(struct work *work)
{
    struct grm *grm = OWNER(work, struct grm, pass);
    bool up = grm->machine->state == MACHINE_UP;
    for (unsigned i = 0; up && i < grm->arrivals->len; i++) {
        struct app *app = grm->arrivals->pdata[i];
        if (app->on_command_pe && app->state == APP_QUEUED)
            grm_try_start(grm, app);
    }
    if (up)
        grm->policy->pass(grm);
    for (unsigned i = 0; i < grm->arrivals->len; i++) {
        struct app *app = grm->arrivals->pdata[i];
        app->considered = true;
        if (app->state == APP_QUEUED)
            machine_notify(grm->machine, (struct notice){.kind = NOTICE_APP_QUEUED, .app = app});
    }
    g_ptr_array_set_size(grm->arrivals, 0);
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
    static const struct operation submit = {"grm submit", 100 * MICROSECOND, serve_submit};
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
    *submission = (struct submission){
        .rpc = {.server = grm->server, .operation = &submit, .queue = QUEUE_RPC, .done = submitted},
        .app = app};
    rpc_call(&machine_console(grm->machine)->port, &submission->rpc);
}

static void lose_pe(struct grm *grm, const struct node *node)
{
    ranges_remove(&grm->up, (struct range){node->logical, 1});
    ranges_remove(&grm->free, (struct range){node->logical, 1});
    for (GList *next, *link = grm->running.head; link; link = next) {
        struct app *app = link->data;
        next = link->next;
        if (ranges_contain(&app->place, node->logical))
            app_interrupt(app, APP_PE_FAULT, STATUS_PE_FAULT,
                          g_strdup_printf("%s went down", node_name(grm->machine, node).text));
    }
    grm_reconsider(grm);
}

static void stop_running(struct grm *grm)
{
    const struct machine *machine = grm->machine;
    while (grm->running.length) {
        struct app *app = grm->running.head->data;
        if (machine->halted_by)
            app_interrupt(app, APP_PE_FAULT, STATUS_PE_FAULT,
                          g_strdup_printf("OS %s went down", node_name(machine, machine->halted_by).text));
        else
            app_interrupt(app, APP_KILLED, STATUS_KILLED, g_strdup("the system was rebooted"));
    }
}

static void reset_pool(struct grm *grm)
{
    ranges_clear(&grm->up);
    ranges_clear(&grm->free);
    ranges_add(&grm->up, (struct range){0, grm->machine->pool_size});
    ranges_add_all(&grm->free, &grm->up);
}

static void end_waiting(struct grm *grm)
{
    for (unsigned i = 0; i < grm->apps->len; i++) {
        if (!app_has_ended(grm->apps->pdata[i]))
            app_end(grm->apps->pdata[i], APP_KILLED, STATUS_KILLED, NULL);
    }
}

static void hear(G_GNUC_UNUSED struct machine *machine, void *state, const struct notice *notice)
{
    struct grm *grm = state;
    if (notice->kind == NOTICE_PE_DOWN)
        lose_pe(grm, notice->node);
    else if (notice->kind == NOTICE_STOPPING)
        stop_running(grm);
    else if (notice->kind == NOTICE_MAPPED)
        reset_pool(grm);
    else if (notice->kind == NOTICE_BOOTED)
        grm_reconsider(grm);
    else if (notice->kind == NOTICE_SHUTDOWN)
        end_waiting(grm);
}

static void destroy_app(void *data)
{
    struct app *app = data;
    ranges_clear(&app->place);
    g_free(app->why);
    app->body->destroy(app);
}

static bool create(struct machine *machine, void *state, GError **error)
{
    struct grm *grm = machine->grm = state;
    grm->machine = machine;
    grm->server = server_start(machine, "grm", grm, error);
    grm->labels = grm->server ? labels_new(machine->params, machine->count, error) : NULL;
    if (!grm->labels)
        return false;
    grm->apps = g_ptr_array_new_with_free_func(destroy_app);
    grm->arrivals = g_ptr_array_new();
    grm->pass.run = pass;
    reset_pool(grm);
    return grm_set_policy(grm, params_text(machine->params, "sched.policy"), error);
}

static void destroy(G_GNUC_UNUSED struct machine *machine, void *state)
{
    struct grm *grm = state;
    g_ptr_array_unref(grm->apps);
    g_ptr_array_unref(grm->arrivals);
    g_array_unref(grm->labels);
    ranges_clear(&grm->up);
    ranges_clear(&grm->free);
}

MACHINE_PART(grm_part, "grm", 0, sizeof(struct grm), create, hear, destroy);
