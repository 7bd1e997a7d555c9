/* topo: networks side by side. */
#include "shell/output.h"
#include "shell/progress.h"
#include "torus/measures.h"

#include <string.h>

enum { MOST_TOPOLOGIES = 64, WIDEST_NAME = 16 };

static json_t *describe(const struct topology *topology, const char *name)
{
    struct measures measures = measures_take(topology);
    struct bisection bisection = bisection_find(topology);
    return json_pack("{s:o, s:o, s:i, s:I, s:I, s:i, s:I, s:I, s:b, s:i, s:f, s:b, s:I}", "name",
                     json_text(name), "topology", json_text(topology->name), "nodes", topology->own_nodes,
                     "switches", (json_int_t)measures.switches, "links", (json_int_t)measures.links,
                     "links_per_switch", measures.links_per_switch, "network_bandwidth",
                     (json_int_t)measures.network_bandwidth, "bisection_bandwidth",
                     (json_int_t)bisection.links, "bisection_exact", bisection.exact, "diameter",
                     measures.diameter, "mean_hops", measures.mean_hops, "hops_exact", !measures.hops_sampled,
                     "dead_links", (json_int_t)measures.dead_links);
}

static bool run(struct call *call, GError **error)
{
    if (call->operand_count > MOST_TOPOLOGIES)
        return fail_usage(error, "topo compares at most %d topologies at once", MOST_TOPOLOGIES);
    json_auto_t *list = json_array();
    if (!call->operand_count) {
        if (!session_boot(call->session, 0, error))
            return false;
        const struct machine *machine = call->session->machine;
        json_array_append_new(list, describe(machine->network->topology, machine->name));
    }
    for (char **name = call->operands; *name; name++) {
        struct topology *topology = topology_new(*name, error);
        if (!topology)
            return false;
        json_array_append_new(list, describe(topology, *name));
        topology_free(topology);
        if (!progress_goes_on("measuring networks", (double)json_array_size(list) / call->operand_count,
                              error))
            return false;
    }
    json_object_set(call->result, "topologies", list);
    return true;
}

static bool is_exact(const json_t *row, const char *key)
{
    return json_is_true(json_object_get(row, key));
}

static struct short_text count(const json_t *row, const char *key)
{
    return count_text(get_integer(row, key));
}

static void show_row(const json_t *row)
{
    const char *name = get_text(row, "name");
    if (strlen(name) > WIDEST_NAME)
        puts(name);
    printf("%-16s %6s %8s %8s %6s %9s %8s%s %4lld %5.*f%s\n", strlen(name) > WIDEST_NAME ? "" : name,
           count(row, "nodes").text, count(row, "switches").text, count(row, "links").text,
           count(row, "links_per_switch").text, count(row, "network_bandwidth").text,
           count(row, "bisection_bandwidth").text, is_exact(row, "bisection_exact") ? " " : "*",
           get_integer(row, "diameter"), get_number(row, "mean_hops") < 99 ? 2 : 0,
           get_number(row, "mean_hops"), is_exact(row, "hops_exact") ? "" : "~");
}

static void show(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    printf("%s%48s %9s %9s %10s\n", STYLE("1"), "LINKS/", "NETWORK", "", "HOPS");
    printf("%-16s %6s %8s %8s %6s %9s %9s %4s %5s%s\n", "TOPOLOGY", "NODES", "SWITCHES", "LINKS", "SWITCH",
           "BANDWIDTH", "BISECTION", "MOST", "MEAN", STYLE("0"));
    bool has_torus = false, estimated = false, sampled = false;
    long long dead = 0;
    const json_t *row;
    size_t i;
    json_array_foreach (json_object_get(result, "topologies"), i, row) {
        show_row(row);
        estimated |= !is_exact(row, "bisection_exact");
        has_torus |= g_ascii_strncasecmp(get_text(row, "topology"), "torus:", strlen("torus:")) == 0;
        sampled |= !is_exact(row, "hops_exact");
        dead += get_integer(row, "dead_links");
    }
    if (estimated)
        puts("* The best cut found; a smaller one may exist.");
    if (sampled)
        puts("~ Hops are from a sample of the nodes.");
    if (has_torus)
        puts("A cable is one link. Irwin's lecture counts a torus's twice, as 4N and 6N.");
    if (dead)
        printf("%lld link%s down, and left out.\n", dead, dead == 1 ? " is" : "s are");
}

COMMAND(
    topo, "topo", "[TOPOLOGY...]", "Networks", "Compare networks: size, bandwidth, bisection and distance",
    "A TOPOLOGY is torus:8x8x8 or mesh:8x8, of any shape, or one of ring, hypercube, crossbar, full, bus, "
    "omega, tree and fattree with a node count, as in ring:64; or dragonfly:p=2,a=4,h=2, hyperx:4x4,nodes=4 "
    "or file:PATH. omega and tree also take ,radix=N and fattree ,edge=PORTS "
    ",core=PORTS and ,blocking=B. Without one, it is the machine's own network, faults included. "
    "Bandwidth and bisection are in links.",
    .needs_no_machine = true, .run = run, .show = show);
