#include "shell/queue_view.h"

#include "kernel/servers/servers.h"
#include "pe/units.h"
#include "shell/output.h"

static json_t *describe(const struct port *port, enum queue_kind kind)
{
    const struct queue *queue = &port->queues[kind];
    return json_pack("{s:s, s:i, s:i, s:I, s:I, s:b}", "name", queue_names[kind], "depth",
                     queue->calls.length, "held_back", queue->held_back.length, "handled",
                     (json_int_t)queue->handled, "mean_wait_ns",
                     (json_int_t)llround(queue->waited_ns / (double)MAX(1, queue->handled)), "stalled",
                     port_is_stalled(port, kind));
}

static void list_messages(json_t *list, const struct machine *machine, const GQueue *calls, int kind,
                          bool is_held_back)
{
    for (const GList *link = calls->head; link; link = link->next) {
        const struct rpc *rpc = link->data;
        time_ns waited_ns = machine->clock->now - rpc->since_ns + (is_held_back ? 0 : rpc->waited_ns);
        json_array_append_new(list, json_pack("{s:s, s:i, s:s, s:s, s:I, s:I, s:b}", "queue",
                                              queue_names[kind], "from", machine->nodes[rpc->sender].logical,
                                              "server", rpc->server->name, "work", rpc->operation->name,
                                              "count", (json_int_t)rpc_count(rpc), "waited_ns",
                                              (json_int_t)waited_ns, "at_sender", is_held_back));
    }
}

void add_queues(json_t *result, const struct machine *machine, const struct node *node, bool lists)
{
    const struct port *port = &node->port;
    json_t *queues = json_array(), *messages = lists ? json_array() : NULL;
    for (int kind = 0; kind < QUEUE_KINDS; kind++) {
        if (node_has_queue(machine, node, kind) || port->queues[kind].calls.length)
            json_array_append_new(queues, describe(port, kind));
        if (lists) {
            list_messages(messages, machine, &port->queues[kind].calls, kind, false);
            list_messages(messages, machine, &port->queues[kind].held_back, kind, true);
        }
    }
    int64_t free_bytes = MAX(0, pe_memory_free(node->pe));
    g_autofree char *heading =
        g_strdup_printf("%s%s: %d interrupt thread%s, %s of %s free%s", node_name(machine, node).text,
                        port_is_open(port) ? "" : " is down", port->threads, port->threads == 1 ? "" : "s",
                        size_text(free_bytes).text, size_text(node->pe->memory_bytes).text,
                        node->pe->memory_withheld ? " (a fault)" : "");
    json_object_update_new(result, json_pack("{s:i, s:s, s:i, s:I, s:o, s:s, s:o*}", "pe", node->logical,
                                             "role", role_names[node->role], "threads", port->threads,
                                             "memory_free", (json_int_t)free_bytes, "queues", queues,
                                             "message", heading, "messages", messages));
}

static void draw_messages(GString *text, const json_t *messages, size_t most_listed)
{
    size_t count = json_array_size(messages);
    g_string_append(text, count ? "\nQUEUE    FROM PE     WAITED  MESSAGE\n" : "\nNo message is waiting.\n");
    for (size_t i = 0; i < MIN(count, most_listed); i++) {
        const json_t *message = json_array_get(messages, i);
        g_string_append_printf(
            text, "%-8s %7lld  %9s  %s", get_text(message, "queue"), get_integer(message, "from"),
            duration_text(get_integer(message, "waited_ns")).text, get_text(message, "work"));
        if (get_integer(message, "count") > 1)
            g_string_append_printf(text, " x %s", count_text(get_integer(message, "count")).text);
        g_string_append(text,
                        json_is_true(json_object_get(message, "at_sender")) ? ", at its sender\n" : "\n");
    }
    if (count > most_listed)
        g_string_append_printf(text, "and %zu more\n", count - most_listed);
}

void queues_draw(GString *text, const json_t *result, size_t most_listed)
{
    const json_t *queue;
    size_t i;
    g_string_append_printf(text, "%s\nQUEUE     DEPTH  AT SENDERS        HANDLED  MEAN WAIT  STATE\n",
                           get_text(result, "message"));
    json_array_foreach (json_object_get(result, "queues"), i, queue)
        g_string_append_printf(
            text, "%-8s %6lld  %10lld  %13s  %9s  %s\n", get_text(queue, "name"), get_integer(queue, "depth"),
            get_integer(queue, "held_back"), count_text(get_integer(queue, "handled")).text,
            duration_text(get_integer(queue, "mean_wait_ns")).text,
            json_is_true(json_object_get(queue, "stalled")) ? "stalled: memory is low" : "served");
    if (json_object_get(result, "messages"))
        draw_messages(text, json_object_get(result, "messages"), most_listed);
}
