/* The configuration server, which is told of each change in the PEs that are up and in the servers' places.
 */
#include "kernel/servers/servers.h"

PARAM(place, "servers.config", PARAM_TEXT, "os:0", "Where the configuration server runs");
COST(config_update, "100us", "to record a change in the configuration");

static const struct operation update = {"config update", 0, serve_notice, "costs.config_update"};

struct config_server {
    struct server *server;
    struct operation update;
};

static bool create(struct machine *machine, void *state, GError **error)
{
    struct config_server *config = state;
    operations_load(&config->update, &update, 1, machine->params);
    config->server = server_start(machine, "config", config, error);
    return config->server != NULL;
}

static void hear(struct machine *machine, void *state, const struct notice *notice)
{
    struct config_server *config = state;
    if (notice->kind == NOTICE_SETTINGS_CHANGED)
        operations_load(&config->update, &update, 1, machine->params);
    if (notice->kind == NOTICE_PE_DOWN || notice->kind == NOTICE_SERVERS_CHANGED)
        server_notify(machine_console(machine), config->server, &config->update);
}

MACHINE_PART(config, "config", 0, sizeof(struct config_server), create, hear);
