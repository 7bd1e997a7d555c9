/* The T3E's torus, "t3e:XxYxZ", with any partial planes added as "+XxYxZ@X,Y,Z". Within each part, nodes are
 * numbered in groups of 8 (2 in X by 4 in Y), along X, then Z, then Y. */
#include "torus/topologies/t3e.h"

#include "torus/distances.h"
#include "torus/topologies/build.h"

enum { GROUP_X = 2, GROUP_Y = 4, GROUP = GROUP_X * GROUP_Y, LONGEST_SIDE = 1024 };

static bool add_part(GArray *coordinates, const char *part)
{
    g_auto(GStrv) words = g_strsplit_set(part, "xX@,", -1);
    int64_t number[6] = {0}, *size = number, *origin = number + 3;
    unsigned count = g_strv_length(words);
    if (count != 3 && count != 6)
        return false;
    for (unsigned i = 0; i < count; i++) {
        if (!parse_integer(g_strstrip(words[i]), i < 3, LONGEST_SIDE, &number[i], NULL))
            return false;
    }
    int64_t nodes = size[0] * size[1] * size[2], across = size[0] / GROUP_X;
    if (size[0] % GROUP_X || size[1] % GROUP_Y || coordinates->len / 3 + nodes > MOST_NODES)
        return false;
    for (int64_t p = 0; p < nodes; p++) {
        int64_t group = p / GROUP;
        int32_t position[3] = {
            (int32_t)(origin[0] + p % GROUP_X + GROUP_X * (group % across)),
            (int32_t)(origin[1] + p / GROUP_X % GROUP_Y + GROUP_Y * (group / across / size[2])),
            (int32_t)(origin[2] + group / across % size[2]),
        };
        g_array_append_vals(coordinates, position, 3);
    }
    return true;
}

static bool check_joined(const struct topology *topology, GError **error)
{
    g_autofree int32_t *hops = g_new(int32_t, topology->router_count);
    g_autofree router_id *order = g_new(router_id, topology->router_count);
    return topology->full || distances_search(topology, 0, hops, order) == topology->router_count ||
           fail(error, "the parts of %.60s are not joined: each must share a line with another",
                topology->name);
}

static bool build(struct topology *topology, const char *shape, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(shape, "+", -1);
    GArray *coordinates = g_array_new(false, false, sizeof(int32_t));
    bool valid = *parts != NULL;
    for (char **part = parts; valid && *part; part++)
        valid = add_part(coordinates, *part);
    topology->dimensions = 3;
    topology->node_count = (int32_t)coordinates->len / 3;
    topology->coordinates = (int32_t *)(void *)g_array_free(coordinates, false);
    if (!valid)
        return fail(
            error,
            "'%.60s' is not a shape such as 8x12x8+8x4x2@0,12,0, with X a multiple of 2, Y a multiple of 4 "
            "and at most %d nodes",
            shape, MOST_NODES);
    return grid_connect(topology, true, error) && check_joined(topology, error);
}

TOPOLOGY_KIND(t3e, "t3e", "t3e:8x8x4", "direction", .build = build);

char *t3e_topology_for(int32_t nodes)
{
    int64_t best[3] = {0}, least = INT64_MAX;
    for (int64_t x = GROUP_X; x * x * x <= INT64_C(8) * nodes + 8; x += GROUP_X) {
        for (int64_t y = GROUP_Y; y <= 2 * x; y += GROUP_Y) {
            int64_t z = (nodes + x * y - 1) / (x * y), longest = MAX(MAX(x, y), z),
                    shortest = MIN(MIN(x, y), z);
            /* The fewest positions left over, among shapes no more than twice as long as they are wide. */
            int64_t cost = MAX(0, longest - 2 * shortest) * (INT64_C(1) << 40) + x * y * z * 4096 + longest;
            if (cost < least) {
                least = cost;
                best[0] = x, best[1] = y, best[2] = z;
            }
        }
    }
    return g_strdup_printf("t3e:%dx%dx%d", (int)best[0], (int)best[1], (int)best[2]);
}
