/* Turns netsim's options into an experiment. */
#include "shell/netsim/netsim.h"

#include "pe/units.h"
#include "shell/netsim/trace_file.h"

enum {
    REFERENCE_FLITS = 8,
    REFERENCE_BUFFER = 32,
    OUTSTANDING_MISSES = 16,
    MOST_OUTSTANDING = 256,
    MOST_MISS_REGISTERS = 1 << 24,
    MOST_COHERENT_NODES = 1 << 17,
    MOST_CYCLES = 1000000000,
};

static bool refuse_options(const struct call *call, const char *const *names, const char *reason,
                           GError **error)
{
    for (; *names; names++) {
        if (option_given(call, *names))
            return fail_usage(error, "--%s %s", *names, reason);
    }
    return true;
}

#define REFUSE(call, error, reason, ...)                                                                     \
    refuse_options(call, (const char *[]){__VA_ARGS__, NULL}, reason, error)

static bool choose_network(struct study *study, GError **error)
{
    struct call *call = study->call;
    struct experiment *experiment = &study->experiment;
    if (call->operand_count) {
        experiment->endpoints.topology = study->own_topology = topology_new(call->operands[0], error);
        experiment->design = router_reference();
        experiment->packet_flits = REFERENCE_FLITS;
        return study->own_topology != NULL;
    }
    if (!session_boot(call->session, 0, error))
        return false;
    study->machine = call->session->machine;
    struct wire wire = wire_read(study->machine->params);
    experiment->endpoints.topology = study->machine->network->topology;
    experiment->design = router_read(study->machine->params, study->machine->network->routing);
    experiment->packet_flits = wire.data_flits + wire.header_flits;
    return true;
}

/* The adaptive routings are the network's own function with adaptive channels beside it. */
static bool choose_routing(struct study *study, GError **error)
{
    struct experiment *experiment = &study->experiment;
    struct router_design *design = &experiment->design;
    const char *given = option_text(study->call, "routing");
    const char *function = study->machine ? study->machine->network->routing->kind->name : "auto";
    int adaptive = given ? choice_index("adaptive|adaptive-sticky", given) : -1;
    if (given) {
        design->adaptivity = adaptive + 1;
        design->adaptive_channels = adaptive >= 0;
        function = adaptive < 0                                                  ? given
                   : study->machine && study->machine->network->routing->minimal ? "auto"
                                                                                 : function;
    }
    experiment->routing = routing_new(function, experiment->endpoints.topology, experiment->seed, error);
    if (!experiment->routing) {
        g_autoptr(GError) cause = error ? g_steal_pointer(error) : NULL;
        return fail(error, "%s; netsim also has adaptive and adaptive-sticky", cause ? cause->message : "");
    }
    design->escapes_needed = experiment->routing->channels;
    design->escape_channels = MAX(2, design->escapes_needed);
    study->routing_name = design->adaptivity == ADAPTIVE_OFF  ? experiment->routing->kind->name
                          : design->adaptivity == ADAPTIVE_ON ? "adaptive"
                                                              : "adaptive-sticky";
    return true;
}

static void shuffle_endpoints(struct endpoints *endpoints, uint64_t seed)
{
    struct random random = random_stream(seed, "permutation");
    node_id *shuffled = endpoints->shuffled = g_new0(node_id, endpoints->topology->own_nodes);
    for (int32_t i = 0; i < endpoints->count; i++) {
        node_id node = endpoints->nodes[i], other = endpoints->nodes[random_below(&random, i + 1)];
        shuffled[node] = shuffled[other];
        shuffled[other] = node;
    }
}

static bool gather_endpoints(struct study *study, GError **error)
{
    struct endpoints *endpoints = &study->experiment.endpoints;
    const struct topology *topology = endpoints->topology;
    study->absent = g_new0(bool, topology->node_count);
    if (topology->faults)
        routing_find_cut_off(study->experiment.routing, study->absent);
    endpoints->nodes = g_new0(node_id, topology->own_nodes);
    for (node_id node = 0; node < topology->own_nodes; node++) {
        if (!study->absent[node])
            endpoints->nodes[endpoints->count++] = node;
    }
    shuffle_endpoints(endpoints, study->experiment.seed);
    return endpoints->count || fail(error, "faults have cut off every node");
}

static bool choose_hot_spot(struct study *study, GError **error)
{
    struct endpoints *endpoints = &study->experiment.endpoints;
    int64_t node = endpoints->nodes[0];
    endpoints->hot_fraction = 0.1;
    if (!option_integer(study->call, "hot-node", 0, endpoints->topology->own_nodes - 1, &node, error) ||
        !option_number(study->call, "hot-fraction", 0, 1, &endpoints->hot_fraction, error))
        return false;
    endpoints->hot_node = (node_id)node;
    return !study->absent[node] ||
           fail(error, "--hot-node: faults have cut off node %d", endpoints->hot_node);
}

static bool choose_pattern(struct study *study, const char *name, GError **error)
{
    struct experiment *experiment = &study->experiment;
    const struct topology *topology = experiment->endpoints.topology;
    const struct pattern *pattern = experiment->pattern = pattern_find(name);
    if (!pattern) {
        g_autofree const char **names = pattern_names();
        g_autofree char *list = g_strjoinv(", ", (char **)names);
        return fail_usage(error, "--traffic: '%.40s' is not one of coherence, %s", name, list);
    }
    if (pattern->suits && !pattern->suits(topology))
        return fail(error, "%s traffic needs a node count that is %s, and this network has %d", pattern->name,
                    pattern->needs, topology->own_nodes);
    experiment->driver = &synthetic_driver;
    study->traffic_name = pattern->name;
    return choose_hot_spot(study, error);
}

static bool choose_coherence(struct study *study, GError **error)
{
    struct experiment *experiment = &study->experiment;
    int64_t outstanding = OUTSTANDING_MISSES;
    if (!REFUSE(study->call, error, "does not apply to coherence, whose packets have 2, 3 or 19 flits",
                "packet") ||
        !option_number(study->call, "io-share", 0, 1, &experiment->io_share, error) ||
        !option_integer(study->call, "outstanding", 1, MOST_OUTSTANDING, &outstanding, error))
        return false;
    if (experiment->endpoints.count > MOST_COHERENT_NODES ||
        experiment->endpoints.count * outstanding > MOST_MISS_REGISTERS)
        return fail(error, "coherence traffic is limited to %s nodes, and %s outstanding misses in all",
                    count_text(MOST_COHERENT_NODES).text, count_text(MOST_MISS_REGISTERS).text);
    experiment->driver = &coherence_driver;
    experiment->outstanding = (int32_t)outstanding;
    experiment->packet_flits = BLOCK_FLITS;
    if (!study->machine)
        experiment->design.split = CLASSES_COHERENCE;
    study->traffic_name = "coherence";
    return true;
}

static bool choose_trace(struct study *study, const char *path, GError **error)
{
    struct experiment *experiment = &study->experiment;
    if (!REFUSE(study->call, error, "does not go with --input, which is run once and measured whole",
                "traffic", "load", "warmup", "cycles"))
        return false;
    struct trace_limits limits = {experiment->endpoints.topology->own_nodes, study->absent,
                                  experiment->packet_flits};
    experiment->trace = trace_file_read(path, &limits, error);
    experiment->driver = &trace_driver;
    study->traffic_name = "trace";
    for (unsigned i = 0; experiment->trace && i < experiment->trace->len; i++) {
        int32_t flits = g_array_index(experiment->trace, struct traced_packet, i).flits;
        experiment->packet_flits = i ? MAX(experiment->packet_flits, flits) : flits;
    }
    return experiment->trace != NULL;
}

static bool choose_traffic(struct study *study, GError **error)
{
    const struct call *call = study->call;
    const char *input = option_text(call, "input"), *name = option_text(call, "traffic");
    int64_t flits = study->experiment.packet_flits;
    name = name ? name : "uniform";
    bool coherence = g_ascii_strcasecmp(name, "coherence") == 0;
    if (!option_integer(call, "packet", 1, MOST_PACKET_FLITS, &flits, error) ||
        (!input && !REFUSE(call, error, "lists the packets of a trace, so it needs --input", "output")) ||
        (!coherence && !REFUSE(call, error, "needs --traffic coherence", "outstanding", "io-share")) ||
        (g_ascii_strcasecmp(name, "hotspot") != 0 &&
         !REFUSE(call, error, "needs --traffic hotspot", "hot-node", "hot-fraction")))
        return false;
    study->experiment.packet_flits = (int32_t)flits;
    return input       ? choose_trace(study, input, error)
           : coherence ? choose_coherence(study, error)
                       : choose_pattern(study, name, error);
}

static bool choose_channels(struct study *study, GError **error)
{
    struct router_design *design = &study->experiment.design;
    int64_t count = design->escape_channels + design->adaptive_channels;
    if (!option_integer(study->call, "vcs", 1, MOST_CHANNELS, &count, error))
        return false;
    if (study->machine && !option_given(study->call, "vcs"))
        return true;
    design->escape_channels = design->adaptivity ? study->experiment.routing->channels : (int32_t)count;
    design->adaptive_channels = (int32_t)count - design->escape_channels;
    return !design->adaptivity || design->adaptive_channels > 0 ||
           fail(error, "--vcs: %s routing needs at least %d virtual channels on this network",
                study->routing_name, design->escape_channels + 1);
}

/* A buffer is counted in packets, and each takes the room of the longest. */
static bool choose_buffers(struct study *study, GError **error)
{
    struct experiment *experiment = &study->experiment;
    int64_t flits =
        !study->machine && experiment->pattern ? MAX(REFERENCE_BUFFER, experiment->packet_flits) : 0;
    if (!option_integer(study->call, "buffer", 1, MOST_BUFFER, &flits, error))
        return false;
    if (!flits)
        return true;
    experiment->design.escape_buffer = experiment->design.adaptive_buffer =
        (int32_t)flits / experiment->packet_flits;
    return flits >= experiment->packet_flits ||
           fail(error, "--buffer: cut-through needs room for a whole packet, which is %d flits",
                experiment->packet_flits);
}

static bool choose_policies(struct study *study, GError **error)
{
    struct router_design *design = &study->experiment.design;
    int split = design->split, priority = design->priority;
    int64_t starvation = design->starvation_cycles;
    if (!option_choice(study->call, "classes", SPLIT_CHOICES, &split, error) ||
        !option_choice(study->call, "priority", PRIORITY_CHOICES, &priority, error) ||
        !option_integer(study->call, "starvation", 0, MOST_STARVATION_CYCLES, &starvation, error))
        return false;
    design->split = split;
    design->priority = priority;
    design->starvation_cycles = (int32_t)starvation;
    return true;
}

static bool choose_loads(struct study *study, GError **error)
{
    study->loads = g_array_new(false, false, sizeof(double));
    const char *text = option_text(study->call, "load");
    g_auto(GStrv) words = g_strsplit(text ? text : "", ",", MOST_LOADS + 1);
    if (g_strv_length(words) > MOST_LOADS || (text && !*words))
        return fail_usage(error, "--load takes from 1 to %d loads", MOST_LOADS);
    for (char **word = words; *word; word++) {
        double load = 0;
        if (!parse_number(g_strstrip(*word), 1e-6, 1, &load, NULL))
            return fail_usage(
                error, "--load: '%.40s' is not a load from 0.000001 to 1 flit a node a cycle, such as 0.25",
                *word);
        g_array_append_val(study->loads, load);
    }
    return true;
}

/* A larger network gives as many samples in fewer cycles; one with slower hops needs more to settle. */
static bool choose_cycles(struct study *study, GError **error)
{
    struct experiment *experiment = &study->experiment;
    int64_t slowness = 1 + MAX(experiment->design.hop_cycles, experiment->packet_flits) / 24;
    experiment->cycles = slowness * CLAMP(12000 * 512 / experiment->endpoints.count, 1000, 24000);
    experiment->warmup = slowness * CLAMP(experiment->cycles / slowness / 4, 1000, 3000);
    experiment->drains = option_given(study->call, "drain");
    return option_integer(study->call, "warmup", 0, MOST_CYCLES, &experiment->warmup, error) &&
           option_integer(study->call, "cycles", 1, MOST_CYCLES, &experiment->cycles, error);
}

bool study_prepare(struct study *study, struct call *call, GError **error)
{
    study->call = call;
    study->experiment.seed = call->session->seed;
    return choose_loads(study, error) && choose_network(study, error) && choose_routing(study, error) &&
           gather_endpoints(study, error) && choose_traffic(study, error) && choose_channels(study, error) &&
           choose_buffers(study, error) && choose_policies(study, error) && choose_cycles(study, error);
}

void study_clear(struct study *study)
{
    g_clear_pointer(&study->experiment.routing, routing_free);
    g_clear_pointer(&study->experiment.trace, g_array_unref);
    g_clear_pointer(&study->own_topology, topology_free);
    g_clear_pointer(&study->loads, g_array_unref);
    g_free(study->experiment.endpoints.nodes);
    g_free(study->experiment.endpoints.shuffled);
    g_free(study->absent);
}
