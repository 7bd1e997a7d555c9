/* The server, and migration. The GRM's books change at once; the application then stands still while psched
 * calls the process managers of its new PEs, and each of those copies one task's memory. */
#include "kernel/sched/psched.h"

#include "kernel/boot.h"
#include "kernel/proc/rank_map.h"
#include "kernel/sched/placement.h"
#include "kernel/servers/servers.h"

PARAM(place, "servers.psched", PARAM_TEXT, "os:3", "Where psched, which migrates and gang-schedules, runs");
PARAM(job_memory, "sched.job_memory", PARAM_SIZE, "64M",
      "What migration copies for each PE of a replayed job");
PARAM(bandwidth, "sched.copy_rate", PARAM_SIZE, "300M", "Bytes a second that migration copies to each PE",
      .least = 1 << 20);

static time_ns copy_time(const struct app *app)
{
    const struct psched *psched = app->machine->grm->psched;
    if (!app->body_started || app->ideal)
        return 0;
    int64_t bytes = app->body->task_bytes ? app->body->task_bytes(app) : psched->job_bytes;
    return (time_ns)((__int128)bytes * SECOND / psched->bytes_a_second);
}

static void arrive(struct app *app)
{
    app->moving = false;
    app_release(app);
}

static void copied(struct event *event)
{
    struct app *app = OWNER(event, struct app, copy);
    arrive(app);
    if (!app->unlogged)
        machine_log(app->machine, "migrate", "apid %d (%s) goes on at PE %d", app->apid, app->name,
                    app->place.runs->first);
    machine_notify(app->machine, (struct notice){.kind = NOTICE_APP_SETTLED, .app = app});
}

static void depart(struct app *app)
{
    clock_cancel(app->machine->clock, &app->copy);
    app->copy.fire = copied;
    if (app->moving)
        return;
    app->moving = true;
    app_hold(app);
}

static void copy(struct app *app, int32_t move)
{
    if (app->moves == move)
        clock_schedule(app->machine->clock, &app->copy, app->machine->clock->now + copy_time(app));
}

struct migration {
    struct rpc rpc;
    struct app *app;
    int32_t run, move;
};

void psched_serve_migrate(struct server *server, struct rpc *rpc)
{
    const struct migration *request = OWNER(rpc, struct migration, rpc);
    struct app *app = request->app;
    if (app->state == APP_RUNNING && app->runs == request->run && app->moves == request->move)
        app_call_managers(app, server, &app->machine->grm->operations[PM_MIGRATE], copy, request->move);
    rpc_reply(rpc);
}

/* It fails only when the system stops, which ends the run. */
static void requested(struct rpc *rpc, G_GNUC_UNUSED enum rpc_status status)
{
    g_free(OWNER(rpc, struct migration, rpc));
}

static void ask_psched(struct grm *grm, struct app *app)
{
    struct migration *request = g_new(struct migration, 1);
    *request = (struct migration){{.server = grm->psched->server,
                                   .operation = &grm->operations[PSCHED_MIGRATE],
                                   .queue = QUEUE_SERVER,
                                   .done = requested},
                                  app,
                                  app->runs,
                                  app->moves};
    rpc_call(grm->server->port, &request->rpc);
}

time_ns psched_move(struct app *app, logical_pe base)
{
    struct machine *machine = app->machine;
    if (!app->unlogged)
        machine_log(machine, "migrate", "apid %d (%s) moves from PE %d to PE %d", app->apid, app->name,
                    app->place.runs->first, base);
    machine->grm->psched->migrations++;
    app->moves++;
    if (!app->ideal)
        depart(app);
    AUTO_RANGES from = app->place;
    app->place = (struct ranges){0};
    ranges_add(&app->place, (struct range){base, app->size});
    if (app->body_started && app->body->move)
        app->body->move(app);
    if (!app->ideal)
        ask_psched(machine->grm, app);
    machine_notify(machine, (struct notice){.kind = NOTICE_APP_MOVED, .app = app, .from = &from});
    return copy_time(app);
}

void psched_delay(struct app *app, time_ns copying_ns)
{
    if (!copying_ns || app->ideal)
        return;
    depart(app);
    clock_schedule(app->machine->clock, &app->copy, app->machine->clock->now + copying_ns);
}

static bool check_target(const struct grm *grm, const struct app *app, logical_pe base, GError **error)
{
    const struct machine *machine = grm->machine;
    const struct ranges *target = RANGES_OF(base, app->size);
    struct app request = *app;
    request.wanted_base = base;
    if (!placement_check_healthy(grm, &request, error))
        return false;
    if (base + app->size > machine->pool_size)
        return fail(error, "the application pool ends at PE %d, since the hot spares ran out",
                    machine->pool_size - 1);
    RANGES_EACH (target, pe) {
        if (machine->map[pe]->down)
            return fail(error, "%s is down", node_name(machine, machine->map[pe]).text);
    }
    return true;
}

/* Its own row if that has room, else any other. */
static bool find_row(const struct grm *grm, const struct app *app, logical_pe base, int32_t *row,
                     GError **error)
{
    const struct app *in_the_way[MOST_GANG] = {0};
    for (const GList *link = grm->running.tail; link; link = link->prev) {
        const struct app *other = link->data;
        if (other != app && ranges_overlap(&other->place, RANGES_OF(base, app->size)))
            in_the_way[other->row] = other;
    }
    *row = app->row;
    for (int32_t other = 0; in_the_way[*row] && other < grm->rules.gang; other++)
        *row = other;
    return !in_the_way[*row] || fail(error, "PEs %d-%d are not free: apid %d (%s) has some of them", base,
                                     base + app->size - 1, in_the_way[*row]->apid, in_the_way[*row]->name);
}

bool psched_migrate(struct grm *grm, struct app *app, logical_pe base, GError **error)
{
    int32_t row;
    if (app->state != APP_RUNNING)
        return fail(error, "apid %d is not running, but %s", app->apid, app_state_names[app->state]);
    if (app->on_command_pe)
        return fail(error, "apid %d is on a command PE, and only work on application PEs migrates",
                    app->apid);
    if (app_box(app))
        return fail(error, "apid %d runs in a box, and migration moves work only to consecutive PEs",
                    app->apid);
    if (!check_target(grm, app, base, error) || !find_row(grm, app, base, &row, error))
        return false;
    if (ranges_equal(&app->place, RANGES_OF(base, app->size)))
        return true;
    app->row = row;
    app->wanted_base = app->wanted_base < 0 ? -1 : base;
    psched_move(app, base);
    grm_reconsider(grm);
    gang_review(grm);
    return true;
}

static bool create(struct machine *machine, void *state, GError **error)
{
    struct psched *psched = state;
    *psched = (struct psched){.grm = machine->grm,
                              .server = server_start(machine, "psched", psched, error),
                              .job_bytes = params_integer(machine->params, "sched.job_memory"),
                              .bytes_a_second = params_integer(machine->params, "sched.copy_rate"),
                              .slice.fire = gang_next_turn};
    machine->grm->psched = psched->server ? psched : NULL;
    return psched->server;
}

static void hear(struct machine *machine, void *state, const struct notice *notice)
{
    if (notice->kind == NOTICE_STOPPING)
        clock_cancel(machine->clock, &((struct psched *)state)->slice);
}

MACHINE_PART(psched_part, "psched", 1, sizeof(struct psched), create, hear);
