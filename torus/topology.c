#include "torus/topology.h"

#include "pe/names.h"
#include "torus/positions.h"
#include "torus/topologies/build.h"

#include <string.h>

TABLE_DECLARE(topologies, struct topology_kind);

static const struct topology_kind *find_kind(const char *name, GError **error)
{
    g_autofree char *wanted = g_strndup(name, strcspn(name, ":"));
    g_autofree const char **examples = g_new0(const char *, topologies_end - topologies_begin + 1);
    TABLE_EACH (topologies, struct topology_kind, row) {
        if (g_ascii_strcasecmp(wanted, (*row)->name) == 0 && strchr(name, ':'))
            return *row;
        examples[row - topologies_begin] = (*row)->example;
    }
    qsort(examples, topologies_end - topologies_begin, sizeof *examples, name_compare);
    g_autofree char *list = g_strjoinv(", ", (char **)examples);
    (void)fail(error, "'%.60s' is not a topology such as %s", name, list);
    return NULL;
}

struct topology *topology_new(const char *name, GError **error)
{
    const struct topology_kind *kind = find_kind(name, error);
    if (!kind)
        return NULL;
    struct topology *topology = g_new0(struct topology, 1);
    topology->name = g_strdup(name);
    topology->kind = kind;
    if (!kind->build(topology, strchr(name, ':') + 1, error)) {
        topology_free(topology);
        return NULL;
    }
    topology->own_nodes = topology->node_count;
    topology->router_down = g_new0(bool, topology->router_count);
    if (!topology->entry_of)
        topology->entry_of = g_memdup2(topology->router_of, topology->node_count * sizeof(router_id));
    positions_assign(topology);
    return topology;
}

void topology_free(struct topology *topology)
{
    g_free(topology->name);
    g_free(topology->router_of);
    g_free(topology->entry_of);
    g_free(topology->first_link);
    g_free(topology->links);
    g_free(topology->speeds);
    g_free(topology->port_extra_cycles);
    g_strfreev(topology->router_names);
    g_free(topology->router_down);
    g_free(topology->positions);
    g_free(topology->plan);
    g_free(topology->coordinates);
    g_free(topology->grid_links);
    for (int d = 0; d < topology->dimensions; d++)
        g_free(topology->terms[d]);
    g_free(topology);
}

void topology_add_service_nodes(struct topology *topology, int32_t count)
{
    node_id first = topology->node_count;
    topology->node_count += count;
    topology->router_of = g_renew(router_id, topology->router_of, topology->node_count);
    topology->entry_of = g_renew(router_id, topology->entry_of, topology->node_count);
    for (int64_t i = 0; i < count; i++) {
        node_id host = (node_id)((2 * i + 1) * topology->own_nodes / (INT64_C(2) * count));
        topology->router_of[first + i] = topology->router_of[host];
        topology->entry_of[first + i] = topology->entry_of[host];
    }
    positions_assign(topology);
}

static void update_down(struct topology *topology, struct link *link)
{
    link->down = link->cut || topology->router_down[link->from] || topology->router_down[link->to];
}

void topology_set_cut(struct topology *topology, link_id link, bool cut)
{
    topology->faults += cut - topology->links[link].cut;
    link_id ways[] = {link, topology->links[link].back};
    for (int i = 0; i < 2 && ways[i] != NO_LINK; i++) {
        topology->links[ways[i]].cut = cut;
        update_down(topology, &topology->links[ways[i]]);
    }
}

void topology_set_router_down(struct topology *topology, router_id router, bool down)
{
    topology->faults += down - topology->router_down[router];
    topology->router_down[router] = down;
    for (link_id link = 0; link < topology->link_count; link++)
        update_down(topology, &topology->links[link]);
}

void topology_set_slowdown(struct topology *topology, link_id link, double slowdown)
{
    graph_speed(topology, link)->slowdown = (float)slowdown;
    if (topology->links[link].back != NO_LINK)
        graph_speed(topology, topology->links[link].back)->slowdown = (float)slowdown;
}
