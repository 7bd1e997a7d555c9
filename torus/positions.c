/* An X,Y,Z for every node of every topology, to draw it and to name it by, and the names of routers and
 * ports. */
#include "torus/positions.h"

#include <string.h>

enum { LONGEST_ROW = 64, SHORTEST_FOLD = 8 };

/* Beyond three dimensions, each axis counts through a third of them. */
static void place_in_grid(const struct topology *topology, node_id node, int32_t position[3])
{
    int dimensions = MAX(3, topology->dimensions);
    for (int d = topology->dimensions; d--;) {
        int32_t *axis = &position[d * 3 / dimensions];
        *axis = *axis * topology->size[d] + grid_coordinate(topology, node, d);
    }
}

static void place_in_rows(int32_t index, int32_t width, int32_t height, int32_t position[3])
{
    position[0] = index % width;
    position[1] = index / width % height;
    position[2] += index / width / height;
}

void positions_assign(struct topology *topology)
{
    g_free(topology->positions);
    topology->positions = g_malloc0_n(topology->node_count, sizeof *topology->positions);
    int32_t side = SHORTEST_FOLD, *extent = memset(topology->extent, 0, sizeof topology->extent), planes = 0;
    while (side * side * side < topology->own_nodes)
        side *= 2;
    bool as_grid = topology->dimensions > 1 || (topology->dimensions && topology->own_nodes <= LONGEST_ROW);
    for (node_id node = 0; node < topology->node_count; node++) {
        int32_t *position = topology->positions[node];
        if (node >= topology->own_nodes) {
            position[2] = planes;
            place_in_rows(node - topology->own_nodes, extent[0], extent[1], position);
        } else if (as_grid) {
            place_in_grid(topology, node, position);
        } else {
            place_in_rows(node, side, side, position);
        }
        for (int axis = 0; axis < 3; axis++)
            extent[axis] = MAX(extent[axis], position[axis] + 1);
        if (node < topology->own_nodes)
            planes = extent[2];
    }
}

void topology_position(const struct topology *topology, node_id node, int32_t position[3])
{
    memcpy(position, topology->positions[node], sizeof *topology->positions);
}

node_id topology_node_at(const struct topology *topology, const int32_t position[3])
{
    for (node_id node = 0; node < topology->node_count; node++) {
        if (memcmp(topology->positions[node], position, sizeof *topology->positions) == 0)
            return node;
    }
    return -1;
}

struct short_text topology_router_name(const struct topology *topology, router_id router)
{
    struct short_text name;
    if (topology->dimensions) {
        const int32_t *at = topology->positions[router];
        g_snprintf(name.text, sizeof name.text, "%d,%d,%d", at[0], at[1], at[2]);
    } else if (topology->router_names) {
        const char *end;
        g_snprintf(name.text, sizeof name.text, "switch %s", topology->router_names[router]);
        if (!g_utf8_validate(name.text, -1, &end))
            name.text[end - name.text] = '\0';
    } else {
        g_snprintf(name.text, sizeof name.text, "switch %d", router);
    }
    return name;
}

struct short_text topology_port_name(const struct topology *topology, link_id link)
{
    const struct link *port = &topology->links[link];
    char sign = port->negative ? '-' : '+';
    struct short_text name;
    if (!topology->dimensions)
        g_snprintf(name.text, sizeof name.text, "%d", link - topology->first_link[port->from]);
    else if (port->dimension < 3)
        g_snprintf(name.text, sizeof name.text, "%c%c", sign, "xyz"[port->dimension]);
    else
        g_snprintf(name.text, sizeof name.text, "%cd%d", sign, port->dimension + 1);
    return name;
}
