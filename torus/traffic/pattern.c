#include "torus/traffic/pattern.h"

#include "pe/names.h"

TABLE_DECLARE(patterns, struct pattern);

const struct pattern *pattern_find(const char *name)
{
    TABLE_EACH (patterns, struct pattern, row) {
        if (g_ascii_strcasecmp(name, (*row)->name) == 0)
            return *row;
    }
    return NULL;
}

const char **pattern_names(void)
{
    size_t count = patterns_end - patterns_begin;
    const char **names = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = patterns_begin[i]->name;
    qsort(names, count, sizeof *names, name_compare);
    return names;
}

bool has_power_of_two(const struct topology *topology)
{
    return !(topology->own_nodes & (topology->own_nodes - 1));
}

int address_bits(const struct topology *topology)
{
    return __builtin_ctz(topology->own_nodes);
}

/* Rings beside partial planes differ in length, so each is measured. */
static node_id shift_along_ring(const struct topology *topology, node_id node, int d,
                                int32_t (*steps)(int32_t length))
{
    if (grid_link(topology, node, d, false) == NO_LINK)
        return node;
    int32_t length = 0;
    for (router_id on = node; !length || on != node; length++)
        on = topology->links[grid_link(topology, on, d, false)].to;
    for (int32_t left = steps(length); left; left--)
        node = topology->links[grid_link(topology, node, d, false)].to;
    return node;
}

/* A block of the T3E is numbered in groups, so only its links say who is next. */
static bool counts_by_coordinates(const struct topology *topology, node_id node)
{
    int64_t number = 0;
    for (int d = topology->dimensions; d--;)
        number = number * topology->size[d] + grid_coordinate(topology, node, d);
    return number == node;
}

static node_id shift_by_coordinates(const struct topology *topology, node_id node, int32_t (*steps)(int32_t))
{
    node_id number = 0;
    for (int d = topology->dimensions; d--;) {
        int32_t size = topology->size[d];
        number = number * size + (grid_coordinate(topology, node, d) + steps(size)) % size;
    }
    return number;
}

node_id shift_along_lines(const struct topology *topology, node_id node, int32_t (*steps)(int32_t length))
{
    if (!topology->dimensions)
        return (node + steps(topology->own_nodes)) % topology->own_nodes;
    if (topology->full) {
        node_id shifted = shift_by_coordinates(topology, node, steps);
        if (counts_by_coordinates(topology, shifted))
            return shifted;
    }
    for (int d = 0; d < topology->dimensions; d++)
        node = shift_along_ring(topology, node, d, steps);
    return node;
}
