/* A measurement as JSON. */
#include "shell/netsim/netsim.h"

enum { MOST_SOURCES_LISTED = 4096 }; /* unless they are asked for */

static void set_number(json_t *object, const char *key, double value, bool known)
{
    json_object_set_new(object, key, known ? json_real(round(value * 1e8) / 1e8) : json_null());
}

static json_t *link_json(const struct topology *topology, link_id id)
{
    const struct link *link = &topology->links[id];
    struct short_text from = topology_router_name(topology, link->from),
                      port = topology_port_name(topology, id), to = topology_router_name(topology, link->to);
    json_t *name = topology->dimensions ? json_sprintf("%s > %s", from.text, to.text)
                                        : json_sprintf("%s port %s > %s", from.text, port.text, to.text);
    return json_pack("{s:o, s:i, s:s, s:i}", "name", name, "from", link->from, "port", port.text, "to",
                     link->to);
}

static json_t *node_json(const struct topology *topology, node_id node)
{
    json_t *name = topology->dimensions ? json_string(topology_router_name(topology, node).text)
                                        : json_sprintf("node %d", node);
    return json_pack("{s:o, s:i}", "name", name, "node", node);
}

static json_t *blocked_json(const struct topology *topology, const struct blocked_channel *blocked)
{
    static const char *const kinds[] = {[PORT_LINK] = "link",
                                        [PORT_INJECTION] = "injection",
                                        [PORT_EJECTION] = "inbox",
                                        [PORT_SOURCE] = "outbox"};
    g_autofree char *class = choice_name(CLASS_CHOICES, blocked->class);
    json_t *channel = (blocked->kind == PORT_LINK ? link_json : node_json)(topology, blocked->place);
    json_object_update_new(channel, json_pack("{s:s, s:s, s:s}", "kind", kinds[blocked->kind], "channel",
                                              blocked->name, "class", class));
    return channel;
}

static void add_links(json_t *point, const struct topology *topology, const struct measurement *measurement)
{
    json_t *busiest = json_array();
    for (int i = 0; i < measurement->busiest_count; i++) {
        json_t *link = link_json(topology, measurement->busiest[i].link);
        set_number(link, "utilization", measurement->busiest[i].utilization, true);
        json_array_append_new(busiest, link);
    }
    json_object_set_new(point, "busiest_links", busiest);
    if (!measurement->deadlock)
        return;
    json_t *cycle = json_array();
    for (unsigned i = 0; i < measurement->deadlock->len; i++)
        json_array_append_new(
            cycle, blocked_json(topology, &g_array_index(measurement->deadlock, struct blocked_channel, i)));
    json_object_set_new(point, "deadlock_cycle", cycle);
}

/* A channel's use is its flits in a cycle, on the average link. */
static void add_channels(json_t *point, const struct experiment *experiment,
                         const struct measurement *measurement)
{
    struct channel_plan plan;
    router_plan(&experiment->design, &plan, NULL);
    double link_cycles = (double)measurement->measured_cycles * experiment->endpoints.topology->link_count;
    json_t *channels = json_array();
    for (int lane = 0; lane < plan.count; lane++) {
        json_t *channel = json_pack("{s:s, s:I}", "name", plan.name[lane], "flits",
                                    (json_int_t)measurement->channel_flits[lane]);
        set_number(channel, "utilization", (double)measurement->channel_flits[lane] / MAX(1, link_cycles),
                   true);
        json_array_append_new(channels, channel);
    }
    json_object_set_new(point, "channels", channels);
}

static void add_sources(json_t *point, const struct endpoints *endpoints,
                        const struct measurement *measurement)
{
    json_t *sources = json_array();
    for (int32_t i = 0; i < endpoints->count; i++) {
        const struct source_tally *tally = &measurement->sources[endpoints->nodes[i]];
        json_t *source = node_json(endpoints->topology, endpoints->nodes[i]);
        set_integer(source, "packets", tally->packets);
        set_number(source, "latency_cycles", (double)tally->cycles / (double)MAX(1, tally->packets),
                   tally->packets);
        json_array_append_new(sources, source);
    }
    json_object_set_new(point, "sources", sources);
}

static void add_coherence(json_t *point, const struct measurement *measurement)
{
    const struct summary *misses = &measurement->miss_latency;
    set_integer(point, "misses", misses->count);
    set_number(point, "miss_latency_cycles", misses->mean, misses->count);
    set_number(point, "p99_miss_latency_cycles", (double)misses->p99, misses->count);
    set_integer(point, "io_reads", measurement->io_reads);
    set_integer(point, "io_writes", measurement->io_writes);
    set_integer(point, "forwards", measurement->forwards);
    set_integer(point, "invalidations", measurement->invalidations);
    set_integer(point, "coherence_checks", measurement->checks);
    set_integer(point, "coherence_violations", measurement->violations);
}

json_t *point_json(const struct study *study, const struct measurement *measurement)
{
    static const char *const states[] = {
        [OUTCOME_STABLE] = "stable", [OUTCOME_SATURATED] = "saturated", [OUTCOME_DEADLOCK] = "deadlock"};
    const struct summary *latency = &measurement->latency;
    json_t *point = json_object();
    set_number(point, "offered", measurement->offered, true);
    set_number(point, "accepted", measurement->accepted, true);
    set_number(point, "latency_cycles", latency->mean, latency->count);
    set_number(point, "p99_latency_cycles", (double)latency->p99, latency->count);
    set_number(point, "hops", measurement->hops, latency->count);
    set_integer(point, "packets", latency->count);
    json_object_set_new(point, "state", json_string(states[measurement->outcome]));
    set_integer(point, "created", measurement->created);
    set_integer(point, "delivered", measurement->delivered);
    set_integer(point, "last_arrival_cycle", measurement->last_arrival);
    if (study->experiment.driver == &coherence_driver)
        add_coherence(point, measurement);
    add_links(point, study->experiment.endpoints.topology, measurement);
    add_channels(point, &study->experiment, measurement);
    if (study->experiment.endpoints.count <= MOST_SOURCES_LISTED || option_given(study->call, "detail"))
        add_sources(point, &study->experiment.endpoints, measurement);
    return point;
}
