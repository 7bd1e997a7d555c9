/* servers, with move, split, start and stop; and fault server. */
#include "kernel/servers/servers.h"
#include "kernel/servers/user_servers.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"
#include "shell/terminal.h"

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

static bool run_start(struct call *call, GError **error)
{
    struct program *program = program_open(call->operands[1], error);
    if (!program)
        return false;
    struct terminal *terminal = terminal_open(call->session, NULL, program->path, false, error);
    terminal->exclusive = false;
    const struct server *server = user_server_start(call->session->machine, call->operands[0], program,
                                                    call->operands + 1, terminal, error);
    if (server)
        add_instances(call, server);
    return server != NULL;
}

COMMAND(servers_start, "servers start", "NAME PROGRAM [ARGS...]", "System",
        "Run a server of your own on an OS PE",
        "PROGRAM is built by t3ecc, and calls t3e_receive and t3e_reply; other programs reach it with "
        "t3e_call. It "
        "goes to the OS PE that has the fewest servers, and starts afresh after a reboot.",
        .options_first = true, .run = run_start, .show = show_servers);

static bool run_stop(struct call *call, GError **error)
{
    struct server *server = parse_server(call->session->machine, call->operands[0], error);
    if (!server)
        return false;
    if (!user_server_stop(call->session->machine, server, "it was stopped"))
        return fail(error,
                    "the system needs its %s server; only one that 'servers start' started can be stopped",
                    server->name);
    set_message(call, "The %s server has stopped.", server->name);
    return true;
}

COMMAND(servers_stop, "servers stop", "SERVER", "System", "End a server of your own",
        "Calls that it has not answered fail with EIO.", .run = run_stop, .show = show_message);

static bool run_fault(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    struct server *server = parse_server(machine, call->operands[0], error);
    if (!server)
        return false;
    json_object_set_new(call->result, "server", json_text(server->name));
    set_integer(call->result, "pe", server_node(server)->logical);
    if (user_server_stop(machine, server, "a fault struck it"))
        set_message(call, "The %s server has crashed. Its callers get EIO; 'servers start' brings it back.",
                    server->name);
    else
        set_message(call, "The %s server has crashed. It restarts in %s, and its calls are then sent again.",
                    server->name, duration_text(server_crash(machine, server)).text);
    return true;
}

COMMAND(fault_server, "fault server", "SERVER", "Faults", "Crash a server",
        "One of the system's is restarted on its PE after boot.server_restart, and loses nothing but time. A "
        "user's stays down.",
        .run = run_fault, .show = show_message);
