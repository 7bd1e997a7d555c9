/* servers, servers move and servers split. */
#include "kernel/servers/servers.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"

/* The text shows only the instances of `only`, unless that is NULL. */
static void add_instances(struct call *call, const struct server *only)
{
    g_autoptr(GPtrArray) instances = servers_list(call->session->machine);
    json_t *list = json_array();
    for (unsigned i = 0; i < instances->len; i++) {
        const struct instance *instance = instances->pdata[i];
        const struct server *server = &instance->server;
        json_array_append_new(list, json_pack("{s:s, s:i, s:i, s:i, s:I, s:I}", "name", server->name,
                                              "instance", instance->number, "instances",
                                              instance->service->active, "pe", server_node(server)->logical,
                                              "requests", (json_int_t)server->requests, "busy_ns",
                                              (json_int_t)server->busy_ns));
    }
    json_object_set_new(call->result, "servers", list);
    if (only)
        json_object_set_new(call->result, "server", json_string(only->name));
}

static bool run_servers(struct call *call, G_GNUC_UNUSED GError **error)
{
    add_instances(call, NULL);
    return true;
}

static void show_servers(const struct call *call, const json_t *result)
{
    const char *only = get_text(result, "server");
    const json_t *server;
    size_t i;
    puts("SERVER           PE      HEX       REQUESTS   CPU TIME    BUSY");
    json_array_foreach (json_object_get(result, "servers"), i, server) {
        if (*only && !g_str_equal(only, get_text(server, "name")))
            continue;
        int width = printf("%s", get_text(server, "name"));
        if (get_integer(server, "instances") > 1)
            width += printf(".%lld", get_integer(server, "instance"));
        printf("%*lld  %#7llx  %13s  %9s  %5.1f%%\n", 19 - width, get_integer(server, "pe"),
               get_integer(server, "pe"), count_text(get_integer(server, "requests")).text,
               duration_text(get_integer(server, "busy_ns")).text,
               100 * get_number(server, "busy_ns") / (double)MAX(1, call->session->clock.now));
    }
}

COMMAND(servers, "servers", NULL, "System", "The servers on the OS PEs, and their work so far",
        "Each PE also has a process manager and a file server assistant of its own, which cannot move.",
        .run = run_servers, .show = show_servers);

static struct server *parse_server(const struct machine *machine, const char *name, GError **error)
{
    struct server *server = server_find(machine, name);
    if (!server)
        (void)fail(error, "there is no server '%s'; 'servers' lists them", name);
    return server;
}

static bool run_move(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    struct server *server = parse_server(machine, call->operands[0], error);
    struct node *to = server ? parse_pe(machine, call->operands[1], error) : NULL;
    if (!to || !server_move(machine, server, to, error))
        return false;
    add_instances(call, server);
    return true;
}

COMMAND(
    servers_move, "servers move", "SERVER PE", "System", "Move a server to another OS PE",
    "Requests that were sent already are served where it was. The instances of a split server are NAME.1, "
    "NAME.2 and so on; NAME alone is the first.",
    .run = run_move, .show = show_servers);

static bool run_split(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    struct server *server = parse_server(machine, call->operands[0], error);
    int64_t count;
    if (!server || !parse_integer(call->operands[1], 1, INT32_MAX, &count, error) ||
        !server_split(machine, server, (int32_t)count, error))
        return false;
    add_instances(call, server);
    return true;
}

COMMAND(servers_split, "servers split", "SERVER N", "System", "Spread a server over N OS PEs",
        "The servers file, disk, packet and gpm can be split. New instances go to the OS PEs that have the "
        "fewest servers, and an N of 1 joins them again.",
        .run = run_split, .show = show_servers);
