/* An omega network, "omega:N[,radix=K]": one-way stages of K x K switches, each behind a perfect shuffle.
 * Where N is no power of K, the ports left over stay unused. */
#include "torus/topologies/omega.h"

#include "torus/topologies/build.h"

/* The switch that a line meets after the shuffle. */
static int32_t shuffle(const struct omega *omega, int32_t line)
{
    return line % omega->width;
}

static void connect_stages(struct topology *topology, const struct omega *omega)
{
    router_id last = (omega->stages - 1) * omega->width;
    for (router_id r = 0; r < last; r++) {
        for (int32_t port = 0; port < omega->radix; port++)
            graph_add_link(topology, r,
                           (r / omega->width + 1) * omega->width +
                               shuffle(omega, r % omega->width * omega->radix + port));
    }
    graph_finish(topology);
    topology->entry_of = g_new(router_id, topology->node_count);
    for (node_id node = 0; node < topology->node_count; node++) {
        topology->entry_of[node] = shuffle(omega, node);
        topology->router_of[node] += last;
    }
}

static bool build(struct topology *topology, const char *shape, GError **error)
{
    struct shape_option options[] = {{"radix", 2, 1024, 2, true}, {0}};
    if (!parse_count(topology, shape, options, error))
        return false;
    struct omega *omega = topology->plan = g_new(struct omega, 1);
    *omega = (struct omega){.radix = (int32_t)options[0].value, .stages = 1, .width = 1};
    for (; omega->width * omega->radix < topology->node_count; omega->stages++)
        omega->width *= omega->radix;
    for (int32_t stage = 0, value = omega->width; stage < omega->stages; stage++)
        omega->digit_value[stage] = value /= omega->radix;
    int64_t routers = (int64_t)omega->stages * omega->width;
    if (!graph_start(topology, routers, omega->radix, (routers - omega->width) * omega->radix, error))
        return false;
    connect_stages(topology, omega);
    return true;
}

TOPOLOGY_KIND(omega, "omega", "omega:64", "destination-tag", .build = build);
