/* netsim: latency and throughput of a network under load, packet by packet. */
#include "shell/netsim/netsim.h"

#include "shell/netsim/trace_file.h"
#include "shell/outfile.h"

#define SEARCH_PRECISION 0.02
#define LEAST_SEARCHED_LOAD 1e-5

static bool measure(struct study *study, const double *loads, int count, GError **error)
{
    return study_measure(study, loads, count, json_object_get(study->call->result, "points"), error);
}

static bool measure_trace(struct study *study, GError **error)
{
    const char *path = option_text(study->call, "output");
    __attribute__((cleanup(outfile_discard))) struct outfile file = {0};
    if ((path && !outfile_open(&file, path, option_text(study->call, "input"), error)) ||
        !measure(study, &(double){0}, 1, error))
        return false;
    if (path)
        trace_file_write(file.stream, study->experiment.trace);
    return !path || outfile_commit(&file, error);
}

static double three_digits(double load)
{
    double scale = pow(10, 2 - floor(log10(load)));
    return round(load * scale) / scale;
}

/* Puts it in its place by load, unless that load has a point already. */
static void insert_in_order(json_t *points, json_t *point)
{
    double load = get_number(point, "offered");
    size_t place = 0, count = json_array_size(points);
    while (place < count && get_number(json_array_get(points, place), "offered") < load)
        place++;
    if (place == count || get_number(json_array_get(points, place), "offered") != load)
        json_array_insert(points, place, point);
}

struct search {
    double stable, unstable, peak;
};

static bool try_loads(struct study *study, struct search *search, const double *loads, int count,
                      GError **error)
{
    json_auto_t *points = json_array();
    bool whole = study_measure(study, loads, count, points, error);
    json_t *point;
    size_t i;
    json_array_foreach (points, i, point) {
        search->peak = MAX(search->peak, get_number(point, "accepted"));
        if (g_str_equal(get_text(point, "state"), "stable"))
            search->stable = MAX(search->stable, loads[i]);
        else
            search->unstable = MIN(search->unstable, loads[i]);
        insert_in_order(json_object_get(study->call->result, "points"), point);
    }
    return whole;
}

/* Bisects, starting near the throughput in overload, and then fills in the curve below. */
static bool find_saturation(struct study *study, GError **error)
{
    struct search search = {.unstable = 1};
    if (!try_loads(study, &search, &(double){1}, 1, error))
        return false;
    while (search.unstable - search.stable > SEARCH_PRECISION * search.unstable &&
           search.unstable > LEAST_SEARCHED_LOAD) {
        double middle = (search.stable + search.unstable) / 2;
        double load =
            three_digits(search.peak > 0 ? MIN(middle, 1.25 * MAX(search.peak, search.stable)) : middle);
        if (!try_loads(study, &search, &load, 1, error))
            return false;
    }
    double below[] = {0.85, 0.7, 0.5, 0.25, 0.05}; /* as fractions of saturation, the slowest first */
    for (size_t i = 0; i < G_N_ELEMENTS(below); i++)
        below[i] = three_digits(below[i] * search.stable);
    if (search.stable > 0 && !try_loads(study, &search, below, G_N_ELEMENTS(below), error))
        return false;
    json_object_set_new(study->call->result, "saturation_load", json_real(search.stable));
    json_object_set_new(study->call->result, "peak_accepted", json_real(search.peak));
    return true;
}

static bool describe(const struct study *study, json_t *result, GError **error)
{
    const struct experiment *experiment = &study->experiment;
    struct channel_plan plan;
    if (!router_plan(&experiment->design, &plan, error))
        return false;
    g_autofree char *priority = choice_name(PRIORITY_CHOICES, experiment->design.priority);
    g_autofree char *classes = choice_name(SPLIT_CHOICES, experiment->design.split);
    json_object_update_new(result,
                           json_pack("{s:o, s:s, s:s, s:s, s:s, s:i, s:i, s:i}", "topology",
                                     json_text(experiment->endpoints.topology->name), "routing",
                                     study->routing_name, "traffic", study->traffic_name, "priority",
                                     priority, "classes", classes, "nodes", experiment->endpoints.count,
                                     "vcs", plan.count, "packet_flits", experiment->packet_flits));
    if (study->machine) {
        json_object_set_new(result, "machine", json_text(study->machine->name));
        json_object_set_new(result, "cycle_ns", json_real(wire_read(study->machine->params).cycle_ns));
    }
    if (!experiment->trace) {
        set_integer(result, "warmup", experiment->warmup);
        set_integer(result, "cycles", experiment->cycles);
    }
    json_object_set_new(result, "points", json_array());
    return true;
}

static bool run(struct call *call, GError **error)
{
    __attribute__((cleanup(study_clear))) struct study study = {0};
    if (!study_prepare(&study, call, error) || !describe(&study, call->result, error))
        return false;
    return study.experiment.trace ? measure_trace(&study, error)
           : study.loads->len
               ? measure(&study, (const double *)study.loads->data, (int)study.loads->len, error)
               : find_saturation(&study, error);
}

COMMAND(
    netsim, "netsim", "[TOPOLOGY]", "Networks", "Latency and throughput of a network under load",
    "With a TOPOLOGY, such as torus:8x8, it uses the reference router; without one, the machine's own "
    "network, "
    "routers and faults. Without --load it finds the saturation point. A load is in flits a node a cycle. "
    "The machine's clock stands still meanwhile.",
    OPTIONS({"routing", 0, "minimal|valiant|ugal|dimension|direction|adaptive|adaptive-sticky",
             "default: the network's own"},
            {"traffic", 0, "TRAFFIC",
             "uniform (default), transpose, tornado, bitcomp, bitrev, shuffle, neighbor, randperm, "
             "next-group, hotspot or coherence"},
            {"load", 0, "L,L,...", "the loads to offer, up to 1"},
            {"vcs", 0, "N",
             "virtual channels for each class; default 2, 3 if adaptive, or what the routing needs"},
            {"buffer", 0, "FLITS", "the buffer of each virtual channel; default 32"},
            {"packet", 0, "FLITS", "the length of a packet; default 8"},
            {"warmup", 0, "CYCLES", "cycles before measuring"}, {"cycles", 0, "CYCLES", "cycles to measure"},
            {"drain", 0, NULL, "then stop the traffic, and run until all has arrived"},
            {"classes", 0, SPLIT_CHOICES, "which classes have channels of their own"},
            {"priority", 0, PRIORITY_CHOICES, "favour packets already in the network, or later classes"},
            {"starvation", 0, "CYCLES", "a packet that has waited this long goes first; 0 for never"},
            {"outstanding", 0, "N", "misses that a node may have at once; default 16"},
            {"io-share", 0, "F", "the share of coherence accesses that read or write I/O; default 0"},
            {"detail", 0, NULL, "show each virtual channel's use, and the slowest sources"},
            {"hot-node", 0, "N", "the hot spot; default 0"},
            {"hot-fraction", 0, "F", "the share of packets sent there; default 0.1"},
            {"input", 'i', "FILE",
             "a CSV trace of packets: cycle, source, destination, and perhaps flits and class"},
            {"output", 'o', "FILE", "write the trace's packets with their arrivals, as CSV"}),
    .needs_no_machine = true, .run = run, .show = netsim_show);
