#include "torus/topology.h"

#include "pe/units.h"

#include <string.h>

TABLE_DECLARE(topologies, struct topology_kind);

static const struct topology_kind *find_kind(const char *name, GError **error)
{
    g_autofree char *wanted = g_strndup(name, strcspn(name, ":"));
    g_autoptr(GString) examples = g_string_new(NULL);
    TABLE_EACH (topologies, struct topology_kind, row) {
        if (g_ascii_strcasecmp(wanted, (*row)->name) == 0 && strchr(name, ':'))
            return *row;
        g_string_append_printf(examples, "%s%s", examples->len ? ", " : "", (*row)->example);
    }
    (void)fail(error, "'%s' is not a topology such as %s", name, examples->str);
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
    if (kind->build(topology, strchr(name, ':') + 1, error))
        return topology;
    topology_free(topology);
    return NULL;
}

void topology_free(struct topology *topology)
{
    g_free(topology->name);
    g_free(topology->router_of);
    g_free(topology->first_link);
    g_free(topology->links);
    g_free(topology->coordinates);
    g_free(topology->grid_links);
    g_free(topology);
}

void topology_position(const struct topology *topology, node_id node, int32_t position[3])
{
    for (int d = 0; d < 3; d++)
        position[d] = d < topology->dimensions ? grid_coordinate(topology, node, d) : 0;
}

node_id topology_node_at(const struct topology *topology, const int32_t position[3])
{
    for (node_id node = 0; node < topology->node_count; node++) {
        int32_t here[3];
        topology_position(topology, node, here);
        if (memcmp(here, position, sizeof here) == 0)
            return node;
    }
    return -1;
}
