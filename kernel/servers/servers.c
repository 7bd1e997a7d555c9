#include "kernel/servers/servers.h"

#include "pe/units.h"

#include <string.h>

PARAM(restart, "boot.server_restart", PARAM_DURATION, "100ms",
      "What it takes to restart a server that has crashed", .least = 1, .most = HOUR);

struct stay {
    const struct port *port;
    time_ns since_ns, until_ns, busy_ns;
};

static struct node *find_home(struct machine *machine, const char *place, GError **error)
{
    int64_t number, first = machine_first_os(machine);
    if (g_ascii_strncasecmp(place, "os:", strlen("os:")) == 0 &&
        parse_integer(place + strlen("os:"), 0, INT32_MAX, &number, NULL))
        return &machine->nodes[first + number % machine->layout.os];
    if (parse_integer(place, first, machine->count - 1, &number, NULL))
        return &machine->nodes[number];
    (void)fail(error, "'%s' is neither os:N nor an OS PE, which are %d-%d", place, (int)first,
               machine->count - 1);
    return NULL;
}

static struct stay current_stay(const struct instance *instance, time_ns now)
{
    return (struct stay){instance->server.port, instance->since_ns, now,
                         instance->server.busy_ns - instance->busy_before_ns};
}

static void settle(struct instance *instance, struct node *home)
{
    instance->home = home;
    if (instance->server.port == &home->stand_in->port)
        return;
    struct stay stay = current_stay(instance, home->pe->clock->now);
    if (stay.busy_ns)
        g_array_append_val(instance->service->stays, stay);
    instance->since_ns = stay.until_ns;
    instance->busy_before_ns = instance->server.busy_ns;
    instance->server.port = &home->stand_in->port;
}

static struct instance *instance_at(const struct service *service, int32_t index)
{
    return service->instances->pdata[index];
}

static void activate(struct service *service, const char *name, void *state, struct node *home)
{
    if (service->active == (int32_t)service->instances->len) {
        struct instance instance = {{.name = name, .state = state}, home, service->active + 1, service};
        g_ptr_array_add(service->instances, g_memdup2(&instance, sizeof instance));
    }
    settle(instance_at(service, service->active++), home);
}

static bool place_instances(struct machine *machine, struct service *service, const char *name, void *state,
                            const char *text, GError **error)
{
    g_auto(GStrv) places = g_strsplit(*text ? text : " ", ",", -1);
    if (places[1] && !service->can_split)
        return fail(error, "this server cannot be split, so it takes one PE");
    for (char **place = places; *place; place++) {
        struct node *home = find_home(machine, g_strstrip(*place), error);
        if (!home)
            return false;
        activate(service, name, state, home);
    }
    return true;
}

static struct service *new_service(struct machine *machine, bool can_split)
{
    struct service *service = g_new(struct service, 1);
    *service = (struct service){g_ptr_array_new_with_free_func(g_free), 0, can_split,
                                g_array_new(false, false, sizeof(struct stay))};
    g_ptr_array_add(machine->servers, service);
    return service;
}

static struct server *start(struct machine *machine, const char *name, void *state, bool can_split,
                            GError **error)
{
    struct service *service = new_service(machine, can_split);
    g_autofree char *key = g_strconcat("servers.", name, NULL);
    if (place_instances(machine, service, name, state, params_text(machine->params, key), error))
        return &instance_at(service, 0)->server;
    params_blame(machine->params, key, error);
    return NULL;
}

struct server *server_start(struct machine *machine, const char *name, void *state, GError **error)
{
    return start(machine, name, state, false, error);
}

struct server *server_start_splittable(struct machine *machine, const char *name, void *state, GError **error)
{
    return start(machine, name, state, true, error);
}

void operations_load(struct operation *loaded, const struct operation *table, size_t count,
                     const struct params *params)
{
    for (size_t i = 0; i < count; i++) {
        loaded[i] = table[i];
        loaded[i].cost_ns = params_integer(params, table[i].cost_key);
    }
}

struct server *server_find(const struct machine *machine, const char *name)
{
    g_auto(GStrv) halves = g_strsplit(name, ".", 2);
    for (unsigned i = 0; *halves && i < machine->servers->len; i++) {
        const struct service *service = machine->servers->pdata[i];
        int64_t number = 1;
        if (service->active && g_ascii_strcasecmp(instance_at(service, 0)->server.name, halves[0]) == 0 &&
            (!halves[1] || parse_integer(halves[1], 1, service->active, &number, NULL)))
            return &instance_at(service, (int32_t)number - 1)->server;
    }
    return NULL;
}

static int compare_instances(const void *a, const void *b)
{
    const struct instance *x = *(struct instance *const *)a, *y = *(struct instance *const *)b;
    return x->service == y->service ? x->number - y->number : strcmp(x->server.name, y->server.name);
}

GPtrArray *servers_list(const struct machine *machine)
{
    GPtrArray *list = g_ptr_array_new();
    for (unsigned i = 0; i < machine->servers->len; i++) {
        const struct service *service = machine->servers->pdata[i];
        for (int32_t j = 0; j < service->active; j++)
            g_ptr_array_add(list, instance_at(service, j));
    }
    g_ptr_array_sort(list, compare_instances);
    return list;
}

bool server_move(struct machine *machine, struct server *server, struct node *to, GError **error)
{
    if (to->down)
        return fail(error, "%s is down", node_name(machine, to).text);
    for (node_id i = machine_first_os(machine); i < machine->count; i++) {
        if (machine->nodes[i].stand_in != to)
            continue;
        settle(server_instance(server), &machine->nodes[i]);
        machine_log(machine, "server", "the %s server moves to %s", server->name,
                    node_name(machine, to).text);
        machine_notify(machine, (struct notice){.kind = NOTICE_SERVERS_CHANGED});
        return true;
    }
    return fail(error, "%s is no OS PE, and servers run only on those; 'pools' lists them",
                node_name(machine, to).text);
}

/* The next OS PE after the service's first that has the fewest servers, and none of this service. */
static struct node *emptiest_home(const struct machine *machine, const struct service *service)
{
    int32_t os = machine->layout.os, first = machine_first_os(machine);
    g_autofree int32_t *loads = g_new0(int32_t, os);
    g_autoptr(GPtrArray) all = servers_list(machine);
    for (unsigned i = 0; i < all->len; i++) {
        const struct instance *other = all->pdata[i];
        loads[other->home->pe->number - first] += other->service == service ? (int32_t)all->len : 1;
    }
    int32_t from = service->active ? instance_at(service, 0)->home->pe->number - first : 0, best = from;
    for (int32_t i = 1; i < os; i++) {
        if (loads[(from + i) % os] < loads[best])
            best = (from + i) % os;
    }
    return &machine->nodes[first + best];
}

struct server *server_add(struct machine *machine, struct server *former, const char *name, void *state)
{
    struct service *service = former ? server_instance(former)->service : new_service(machine, false);
    activate(service, name, state, emptiest_home(machine, service));
    struct server *server = &instance_at(service, 0)->server;
    machine_log(machine, "server", "the %s server starts on %s", name,
                node_name(machine, server_node(server)).text);
    machine_notify(machine, (struct notice){.kind = NOTICE_SERVERS_CHANGED});
    return server;
}

void server_withdraw(struct machine *machine, struct server *server)
{
    server_instance(server)->service->active = 0;
    machine_notify(machine, (struct notice){.kind = NOTICE_SERVERS_CHANGED});
}

time_ns server_crash(struct machine *machine, struct server *server)
{
    time_ns restart_ns = params_integer(machine->params, "boot.server_restart");
    server->back_ns = machine->clock->now + restart_ns;
    machine_log(machine, "fault", "the %s server crashes, and is back in %s", server->name,
                duration_text(restart_ns).text);
    return restart_ns;
}

bool server_split(struct machine *machine, struct server *server, int32_t count, GError **error)
{
    struct service *service = server_instance(server)->service;
    if (count > 1 && !service->can_split)
        return fail(error, "the %s server keeps one table for the whole machine, so it cannot be split",
                    server->name);
    if (count > machine->layout.os)
        return fail(error, "%s has only %d OS PEs; pools.os sets their number", machine->name,
                    machine->layout.os);
    service->active = MIN(service->active, count);
    while (service->active < count)
        activate(service, server->name, server->state, emptiest_home(machine, service));
    machine_log(machine, "server", "the %s server runs on %d PE%s", server->name, count,
                count == 1 ? "" : "s");
    machine_notify(machine, (struct notice){.kind = NOTICE_SERVERS_CHANGED});
    return true;
}

static time_ns busy_within(struct stay stay, const struct node *node, time_ns from, time_ns until)
{
    return stay.port == &node->port && stay.since_ns < until && stay.until_ns > from ? stay.busy_ns : 0;
}

const char *server_busiest_at(const struct machine *machine, const struct node *node, time_ns from,
                              time_ns until)
{
    const char *name = NULL;
    time_ns most = 0;
    for (unsigned i = 0; i < machine->servers->len; i++) {
        const struct service *service = machine->servers->pdata[i];
        time_ns busy = 0;
        for (unsigned j = 0; j < service->stays->len; j++)
            busy += busy_within(g_array_index(service->stays, struct stay, j), node, from, until);
        for (int32_t j = 0; j < (int32_t)service->instances->len; j++)
            busy +=
                busy_within(current_stay(instance_at(service, j), machine->clock->now), node, from, until);
        name = busy > most ? instance_at(service, 0)->server.name : name;
        most = MAX(most, busy);
    }
    return name;
}

bool node_has_queue(const struct machine *machine, const struct node *node, enum queue_kind kind)
{
    if (kind == QUEUE_RPC || kind == QUEUE_EXPRESS)
        return true;
    if (kind != QUEUE_PACKET)
        return node->role == ROLE_OS && !node->port.folded;
    const struct service *service = server_instance(server_find(machine, "packet"))->service;
    for (int32_t i = 0; i < service->active; i++) {
        if (instance_at(service, i)->server.port == &node->port)
            return true;
    }
    return false;
}

void serve_notice(G_GNUC_UNUSED struct server *server, struct rpc *rpc)
{
    g_free(rpc);
}

static void notice_lost(struct rpc *rpc, G_GNUC_UNUSED enum rpc_status status)
{
    g_free(rpc);
}

void server_notify(struct node *from, struct server *server, const struct operation *operation)
{
    struct rpc rpc = {.server = server, .operation = operation, .queue = QUEUE_SERVER, .done = notice_lost};
    rpc_post(&from->port, server->port, g_memdup2(&rpc, sizeof rpc));
}

static void free_service(void *data)
{
    struct service *service = data;
    g_ptr_array_unref(service->instances);
    g_array_unref(service->stays);
    g_free(service);
}

static bool create(struct machine *machine, G_GNUC_UNUSED void *state, G_GNUC_UNUSED GError **error)
{
    machine->servers = g_ptr_array_new_with_free_func(free_service);
    for (node_id i = 0; i < machine->count; i++)
        machine->nodes[i].manager =
            (struct server){.name = "pm", .port = &machine->nodes[i].port, .state = machine};
    return true;
}

static void hear(struct machine *machine, G_GNUC_UNUSED void *state, const struct notice *notice)
{
    for (unsigned i = 0; notice->kind == NOTICE_MAPPED && i < machine->servers->len; i++) {
        const struct service *service = machine->servers->pdata[i];
        for (int32_t j = 0; j < service->active; j++)
            settle(instance_at(service, j), instance_at(service, j)->home);
    }
}

static void destroy(struct machine *machine, G_GNUC_UNUSED void *state)
{
    g_ptr_array_unref(machine->servers);
}

MACHINE_PART(servers, "servers", -100, 0, create, hear, destroy);
