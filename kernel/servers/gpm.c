#include "kernel/servers/gpm.h"

#include "kernel/proc/app.h"
#include "kernel/servers/servers.h"

PARAM(place, "servers.gpm", PARAM_TEXT, "os:1", "Where the global process manager runs; a list splits it");
COST(gpm_fork, "120us", "at the GPM to create a process");
COST(gpm_exec, "100us", "at the GPM to start a program in one");
COST(gpm_exit, "70us", "at the GPM to end one");
COST(gpm_signal, "30us", "at the GPM to pass on a signal");
COST(gpm_wait, "40us", "at the GPM to hand a parent its child's status");

enum { APP_STARTS = GPM_REQUESTS, APP_ENDS, OPERATIONS };

struct gpm {
    struct server *server;
    struct operation operations[OPERATIONS];
};

static const struct operation operations[OPERATIONS] = {
    [GPM_FORK] = {"gpm fork", 0, serve_at_once, "costs.gpm_fork"},
    [GPM_EXEC] = {"gpm exec", 0, serve_at_once, "costs.gpm_exec"},
    [GPM_EXIT] = {"gpm exit", 0, serve_at_once, "costs.gpm_exit"},
    [GPM_SIGNAL] = {"gpm signal", 0, serve_at_once, "costs.gpm_signal"},
    [GPM_WAIT] = {"gpm wait", 0, serve_at_once, "costs.gpm_wait"},
    [APP_STARTS] = {"gpm application starts", 0, serve_notice, "costs.gpm_fork"},
    [APP_ENDS] = {"gpm application ends", 0, serve_notice, "costs.gpm_exit"},
};

void gpm_call(struct gpm *gpm, struct port *from, struct rpc *rpc, enum gpm_request request, uint32_t family)
{
    rpc->server = server_pick(gpm->server, family);
    rpc->operation = &gpm->operations[request];
    rpc_call(from, rpc);
}

static bool create(struct machine *machine, void *state, GError **error)
{
    struct gpm *gpm = state;
    operations_load(gpm->operations, operations, OPERATIONS, machine->params);
    gpm->server = server_start_splittable(machine, "gpm", gpm, error);
    return gpm->server != NULL;
}

/* The process manager of an application's first PE reports for all. */
static void hear(struct machine *machine, void *state, const struct notice *notice)
{
    struct gpm *gpm = state;
    const struct app *app = notice->app;
    if (notice->kind == NOTICE_SETTINGS_CHANGED)
        operations_load(gpm->operations, operations, OPERATIONS, machine->params);
    bool starts = notice->kind == NOTICE_APP_STARTED;
    if ((!starts && notice->kind != NOTICE_APP_ENDED) || app->ideal || !app->place.length)
        return;
    server_notify(machine->map[app->place.runs->first], server_pick(gpm->server, app->apid),
                  &gpm->operations[starts ? APP_STARTS : APP_ENDS]);
}

MACHINE_PART(gpm_part, "gpm", 0, sizeof(struct gpm), create, hear);
