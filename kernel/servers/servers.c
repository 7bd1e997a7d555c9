#include "kernel/servers/servers.h"

#include "pe/units.h"

#include <string.h>

static struct node *find_home(struct machine *machine, const char *place, GError **error)
{
    int64_t number, os = machine->layout.os, first = machine->count - os;
    if (g_str_has_prefix(place, "os:") && parse_integer(place + strlen("os:"), 0, INT32_MAX, &number, NULL))
        return &machine->nodes[first + number % os];
    if (parse_integer(place, first, machine->count - 1, &number, NULL))
        return &machine->nodes[number];
    (void)fail(error, "'%s' is neither os:N nor an OS PE, which are %d-%d", place, (int)first,
               machine->count - 1);
    return NULL;
}

struct server *server_start(struct machine *machine, const char *name, void *state, GError **error)
{
    g_autofree char *key = g_strconcat("servers.", name, NULL);
    struct node *home = find_home(machine, params_text(machine->params, key), error);
    if (!home) {
        params_blame(machine->params, key, error);
        return NULL;
    }
    struct instance *instance = g_new(struct instance, 1);
    *instance = (struct instance){{.name = name, .port = &home->port, .state = state}, home};
    g_ptr_array_add(machine->servers, instance);
    return &instance->server;
}

struct server *server_find(const struct machine *machine, const char *name)
{
    for (unsigned i = 0; i < machine->servers->len; i++) {
        struct instance *instance = machine->servers->pdata[i];
        if (g_ascii_strcasecmp(instance->server.name, name) == 0)
            return &instance->server;
    }
    return NULL;
}

static bool create(struct machine *machine, G_GNUC_UNUSED void *state, G_GNUC_UNUSED GError **error)
{
    machine->servers = g_ptr_array_new_with_free_func(g_free);
    for (node_id i = 0; i < machine->count; i++)
        machine->nodes[i].manager =
            (struct server){.name = "pm", .port = &machine->nodes[i].port, .state = machine};
    return true;
}

static void hear(struct machine *machine, G_GNUC_UNUSED void *state, const struct notice *notice)
{
    for (unsigned i = 0; notice->kind == NOTICE_MAPPED && i < machine->servers->len; i++) {
        struct instance *instance = machine->servers->pdata[i];
        instance->server.port = &instance->home->stand_in->port;
    }
}

static void destroy(struct machine *machine, G_GNUC_UNUSED void *state)
{
    g_ptr_array_unref(machine->servers);
}

MACHINE_PART(servers, "servers", -100, 0, create, hear, destroy);
