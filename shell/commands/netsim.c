/* netsim: latency and throughput of a network under load, packet by packet. */
#include "shell/netsim/netsim.h"

#include "pe/crash.h"
#include "shell/netsim/trace_file.h"
#include "shell/outfile.h"
#include "shell/progress.h"

#define SEARCH_PRECISION 0.02
#define LEAST_SEARCHED_LOAD 1e-5

static bool goes_on(const struct experiment *experiment, double fraction)
{
    const struct study *study = OWNER(experiment, const struct study, experiment);
    if (progress_is_due()) {
        g_autofree char *text =
            experiment->trace ? g_strdup("trace") : g_strdup_printf("load %.4g", experiment->load);
        progress_show(text, fraction);
    }
    return !study->call->session->interrupted;
}

/* Adds a point to the result, and returns it; NULL on failure. */
static const json_t *measure(struct study *study, double load, GError **error)
{
    __attribute__((cleanup(measurement_clear))) struct measurement measurement = {0};
    study->experiment.load = load;
    if (!experiment_run(&study->experiment, &measurement, error))
        return NULL;
    if (measurement.outcome == OUTCOME_INTERRUPTED) {
        crash_watchdog_disarm();
        study->call->status = STATUS_INTERRUPTED;
        (void)fail(error, "netsim was interrupted");
        return NULL;
    }
    json_t *point = point_json(study, &measurement);
    json_array_append_new(json_object_get(study->call->result, "points"), point);
    if (!measurement.violations)
        return point;
    (void)fail(error, "the caches did not stay coherent at load %g, which is a fault in t3e", load);
    return NULL;
}

static bool measure_listed(struct study *study, GError **error)
{
    for (unsigned i = 0; i < study->loads->len; i++) {
        if (!measure(study, g_array_index(study->loads, double, i), error))
            return false;
    }
    return true;
}

static bool measure_trace(struct study *study, GError **error)
{
    const char *path = option_text(study->call, "output");
    __attribute__((cleanup(outfile_discard))) struct outfile file = {0};
    if ((path && !outfile_open(&file, path, option_text(study->call, "input"), error)) ||
        !measure(study, 0, error))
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

/* Moves the newest point to its place by load, or drops it if that load has one. */
static void keep_in_order(json_t *points)
{
    size_t last = json_array_size(points) - 1, place = 0;
    json_t *newest = json_array_get(points, last);
    while (get_number(json_array_get(points, place), "offered") < get_number(newest, "offered"))
        place++;
    if (place == last ||
        get_number(json_array_get(points, place), "offered") != get_number(newest, "offered"))
        json_array_insert(points, place, newest);
    json_array_remove(points, json_array_size(points) - 1);
}

struct search {
    double stable, unstable, peak;
};

static bool try_load(struct study *study, struct search *search, double load, GError **error)
{
    const json_t *point = measure(study, load, error);
    if (!point)
        return false;
    search->peak = MAX(search->peak, get_number(point, "accepted"));
    if (g_str_equal(get_text(point, "state"), "stable"))
        search->stable = MAX(search->stable, load);
    else
        search->unstable = MIN(search->unstable, load);
    keep_in_order(json_object_get(study->call->result, "points"));
    return true;
}

/* Bisects, starting near the throughput in overload, and then fills in the curve below. */
static bool find_saturation(struct study *study, GError **error)
{
    static const double fractions[] = {0.05, 0.25, 0.5, 0.7, 0.85};
    struct search search = {.unstable = 1};
    if (!try_load(study, &search, 1, error))
        return false;
    while (search.unstable - search.stable > SEARCH_PRECISION * search.unstable &&
           search.unstable > LEAST_SEARCHED_LOAD) {
        double middle = (search.stable + search.unstable) / 2;
        if (!try_load(
                study, &search,
                three_digits(search.peak > 0 ? MIN(middle, 1.25 * MAX(search.peak, search.stable)) : middle),
                error))
            return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(fractions) && search.stable > 0; i++) {
        if (!try_load(study, &search, three_digits(fractions[i] * search.stable), error))
            return false;
    }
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
    __attribute__((cleanup(study_clear))) struct study study = {.experiment.goes_on = goes_on};
    if (!study_prepare(&study, call, error) || !describe(&study, call->result, error))
        return false;
    return study.experiment.trace ? measure_trace(&study, error)
           : study.loads->len     ? measure_listed(&study, error)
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
