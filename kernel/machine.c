#include "kernel/machine.h"

#include "kernel/boot.h"
#include "kernel/map.h"

#include <string.h>

TABLE_DECLARE(parts, struct part);

const char *const role_names[] = {[ROLE_APP] = "app", [ROLE_CMD] = "cmd", [ROLE_OS] = "os"};

struct live_part {
    const struct part *part;
    void *state;
};

struct hearer {
    void (*hear)(struct machine *machine, void *state, const struct notice *notice);
    void *state;
};

static int compare_parts(const void *a, const void *b)
{
    const struct part *x = *(const struct part *const *)a, *y = *(const struct part *const *)b;
    return x->order != y->order ? x->order - y->order : strcmp(x->name, y->name);
}

static bool create_parts(struct machine *machine, GError **error)
{
    size_t count = parts_end - parts_begin;
    g_autofree const struct part **parts = g_memdup2(parts_begin, count * sizeof(void *));
    qsort(parts, count, sizeof(void *), compare_parts);
    for (size_t i = 0; i < count; i++) {
        struct live_part live = {parts[i], g_malloc0(parts[i]->size)};
        if (live.part->create && !live.part->create(machine, live.state, error)) {
            g_free(live.state);
            return false;
        }
        g_ptr_array_add(machine->parts, g_memdup2(&live, sizeof live));
        struct hearer hearer = {live.part->hear, live.state};
        if (hearer.hear)
            g_array_append_val(machine->hearers, hearer);
    }
    return true;
}

static bool build_hardware(struct machine *machine, int32_t most_loops, GError **error)
{
    struct topology *topology = layout_plan(&machine->layout, machine->params, error);
    if (!topology)
        return false;
    machine->count = topology->node_count;
    machine->network = network_new(machine->clock, topology, machine->params, machine->seed, error);
    if (!machine->network || !pe_array_init(&machine->hardware, machine->clock, machine->params,
                                            machine->count, most_loops, error))
        return false;
    machine->transport = transport_new(machine->network);
    machine->nodes = g_new0(struct node, machine->count);
    machine->map = g_new(struct node *, machine->count);
    struct port port;
    port_init(&port, machine->transport, NULL, machine->params);
    for (node_id i = 0; i < machine->count; i++) {
        struct node *node = &machine->nodes[i];
        node->port = port;
        node->port.endpoint.pe = node->pe = &machine->hardware.pes[i];
    }
    map_compute(machine);
    return true;
}

static void take_apart(struct machine *machine)
{
    g_array_set_size(machine->hearers, 0);
    while (machine->parts->len) {
        g_autofree struct live_part *live = g_ptr_array_steal_index(machine->parts, machine->parts->len - 1);
        if (live->part->destroy)
            live->part->destroy(machine, live->state);
        g_free(live->state);
    }
    g_clear_pointer(&machine->transport, transport_free);
    g_clear_pointer(&machine->network, network_free);
    pe_array_destroy(&machine->hardware);
    for (unsigned i = 0; i < machine->log->len; i++)
        g_free(g_array_index(machine->log, struct log_entry, i).text);
    g_array_unref(machine->log);
    g_array_unref(machine->hearers);
    g_ptr_array_unref(machine->parts);
    g_ptr_array_unref(machine->listeners);
    params_free(machine->params);
    g_free(machine->nodes);
    g_free(machine->map);
    g_free(machine->name);
    g_free(machine);
}

struct machine *machine_new(struct machine_setup setup, GError **error)
{
    struct machine *machine = g_new(struct machine, 1);
    *machine = (struct machine){.clock = setup.clock,
                                .params = setup.params,
                                .name = g_strdup(setup.name),
                                .seed = setup.seed,
                                .parts = g_ptr_array_new(),
                                .hearers = g_array_new(false, false, sizeof(struct hearer)),
                                .listeners = g_ptr_array_new(),
                                .log = g_array_new(false, false, sizeof(struct log_entry))};
    if (!build_hardware(machine, setup.most_loops, error) || !create_parts(machine, error)) {
        take_apart(machine);
        return NULL;
    }
    machine_boot(machine);
    return machine;
}

void machine_free(struct machine *machine)
{
    g_ptr_array_set_size(machine->listeners, 0);
    machine_stop(machine, MACHINE_HALTED);
    machine_notify(machine, (struct notice){.kind = NOTICE_SHUTDOWN});
    while (!clock_idle(machine->clock)) {
        machine->clock->stop = false;
        clock_run(machine->clock, INT64_MAX);
    }
    take_apart(machine);
}

void *machine_part(const struct machine *machine, const char *name)
{
    for (unsigned i = 0; i < machine->parts->len; i++) {
        const struct live_part *live = machine->parts->pdata[i];
        if (g_str_equal(live->part->name, name))
            return live->state;
    }
    g_error("the machine has no part called %s", name);
}

void machine_listen(struct machine *machine, struct listener *listener)
{
    unsigned vacant;
    if (g_ptr_array_find(machine->listeners, NULL, &vacant))
        machine->listeners->pdata[vacant] = listener;
    else
        g_ptr_array_add(machine->listeners, listener);
}

void machine_unlisten(struct machine *machine, struct listener *listener)
{
    unsigned at;
    if (g_ptr_array_find(machine->listeners, listener, &at))
        machine->listeners->pdata[at] = NULL;
}

void machine_notify(struct machine *machine, struct notice notice)
{
    for (unsigned i = 0; i < machine->hearers->len; i++) {
        const struct hearer *hearer = &g_array_index(machine->hearers, struct hearer, i);
        hearer->hear(machine, hearer->state, &notice);
    }
    for (unsigned i = 0; i < machine->listeners->len; i++) {
        struct listener *listener = machine->listeners->pdata[i];
        if (listener)
            listener->hear(listener, &notice);
    }
}

void machine_log(struct machine *machine, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct log_entry entry = {machine->clock->now, kind, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(machine->log, entry);
    machine_notify(machine, (struct notice){.kind = NOTICE_LOGGED});
}

struct pe_name node_name(const struct machine *machine, const struct node *node)
{
    struct pe_name name;
    int32_t at[3];
    topology_position(machine->network->topology, node->pe->number, at);
    g_snprintf(name.text, sizeof name.text, "PE %d (%d,%d,%d)", node->logical, at[0], at[1], at[2]);
    return name;
}

struct node *machine_console(const struct machine *machine)
{
    for (int32_t i = 0; i < machine->count; i++) {
        struct node *node = machine->map[(machine->pool_size + i) % machine->count];
        if (!node->down)
            return node;
    }
    return machine->map[0];
}
