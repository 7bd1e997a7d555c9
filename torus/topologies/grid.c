/* Joins a grid's positions into lines or rings. Positions may be missing: a line joins those that exist. */
#include "torus/topologies/build.h"

/* The routers by position, first dimension fastest, with -1 where there is none. */
static router_id *index_positions(struct topology *topology, int64_t *stride, GError **error)
{
    int dimensions = topology->dimensions;
    int64_t volume = 1;
    for (int d = 0; d < dimensions; d++) {
        for (router_id r = 0; r < topology->router_count; r++)
            topology->size[d] = MAX(topology->size[d], grid_coordinate(topology, r, d) + 1);
        stride[d] = volume;
        volume *= topology->size[d];
        if (volume > INT64_C(8) * MOST_NODES) {
            (void)fail(error, "the parts of %s lie too far apart", topology->name);
            return NULL;
        }
    }
    topology->full = volume == topology->router_count;
    router_id *at = g_new(router_id, volume);
    for (int64_t i = 0; i < volume; i++)
        at[i] = -1;
    for (router_id r = 0; r < topology->router_count; r++) {
        int64_t index = 0;
        for (int d = 0; d < dimensions; d++)
            index += grid_coordinate(topology, r, d) * stride[d];
        if (at[index] >= 0) {
            (void)fail(error, "the parts of %s overlap", topology->name);
            g_free(at);
            return NULL;
        }
        at[index] = r;
    }
    return at;
}

/* `line` is where the router's line starts in the index. */
static link_id add_link(struct topology *topology, const router_id *line, int64_t stride, struct link link,
                        bool wrap)
{
    int32_t size = topology->size[link.dimension],
            here = grid_coordinate(topology, link.from, link.dimension);
    for (int32_t step = 1; step < size; step++) {
        int32_t there = link.negative ? here - step : here + step;
        link.wraps = there < 0 || there >= size;
        link.to = line[(there + size) % size * stride];
        if (link.wraps && !wrap)
            break;
        if (link.to >= 0) {
            topology->links[topology->link_count] = link;
            return topology->link_count++;
        }
    }
    return NO_LINK;
}

/* Dimension order between all pairs loads no link more than the middle of the longest side, and any halving
 * must carry the pairs that it parts. */
static int64_t least_bisection(const struct topology *topology)
{
    int64_t nodes = topology->node_count, side = 1;
    for (int d = 0; d < topology->dimensions; d++)
        side = MAX(side, topology->size[d]);
    int64_t load = nodes / side * (side * side / 4), parted = nodes * nodes / 4 * (topology->wraps ? 2 : 1);
    return load ? (parted + load - 1) / load : 0;
}

static void find_terms(struct topology *topology, const router_id *at, const int64_t *stride)
{
    for (router_id r = 0; r < topology->router_count; r++) {
        for (int32_t d = 0, rest = r; d < topology->dimensions; d++) {
            rest -= at[grid_coordinate(topology, r, d) * stride[d]];
            if (rest && d == topology->dimensions - 1)
                return;
        }
    }
    for (int d = 0; d < topology->dimensions; d++) {
        topology->terms[d] = g_new(int32_t, topology->size[d]);
        for (int32_t i = 0; i < topology->size[d]; i++)
            topology->terms[d][i] = at[i * stride[d]];
    }
}

bool grid_connect(struct topology *topology, bool wrap, GError **error)
{
    int32_t count = topology->router_count = topology->node_count, ports = 2 * topology->dimensions;
    int64_t stride[MOST_DIMENSIONS] = {0};
    topology->wraps = wrap;
    g_autofree router_id *at = index_positions(topology, stride, error);
    if (!at)
        return false;
    topology->router_of = g_new(router_id, count);
    topology->first_link = g_new(link_id, count + 1);
    topology->grid_links = g_new0(link_id, (size_t)count * ports);
    topology->links = g_new0(struct link, (size_t)count * ports);
    for (router_id r = 0; r < count; r++) {
        int64_t index = 0;
        for (int d = 0; d < topology->dimensions; d++)
            index += grid_coordinate(topology, r, d) * stride[d];
        topology->router_of[r] = r;
        topology->first_link[r] = topology->link_count;
        for (int port = 0; port < ports; port++) {
            int d = port / 2;
            struct link link = {.from = r, .dimension = (int8_t)d, .negative = port % 2};
            const router_id *line = at + index - grid_coordinate(topology, r, d) * stride[d];
            topology->grid_links[r * ports + port] = add_link(topology, line, stride[d], link, wrap);
        }
    }
    topology->first_link[count] = topology->link_count;
    for (struct link *link = topology->links; link < topology->links + topology->link_count; link++)
        link->back = grid_link(topology, link->to, link->dimension, !link->negative);
    topology->all_ports = topology->link_count == count * ports;
    if (topology->full) {
        topology->least_bisection = least_bisection(topology);
        find_terms(topology, at, stride);
    }
    return true;
}

bool grid_build(struct topology *topology, const int32_t *size, int dimensions, bool wrap, GError **error)
{
    int64_t nodes = 1;
    for (int d = 0; d < dimensions && nodes <= MOST_NODES; d++)
        nodes *= size[d];
    if (!check_size(topology, nodes, nodes * dimensions * 2, error))
        return false;
    topology->node_count = (int32_t)nodes;
    topology->dimensions = dimensions;
    int32_t *coordinate = topology->coordinates = g_new0(int32_t, nodes * dimensions);
    for (node_id node = 0; node < nodes; node++) {
        for (int32_t d = 0, rest = node; d < dimensions; rest /= size[d++])
            *coordinate++ = rest % size[d];
    }
    return grid_connect(topology, wrap, error);
}

bool grid_parse(struct topology *topology, const char *shape, bool wrap, GError **error)
{
    int32_t size[MOST_DIMENSIONS];
    int dimensions = parse_sides(topology, shape, size, error);
    return dimensions && grid_build(topology, size, dimensions, wrap, error);
}
