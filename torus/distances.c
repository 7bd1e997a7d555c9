#include "torus/distances.h"

enum { MOST_CACHED_HOPS = 1 << 23 };

struct distances {
    const struct topology *topology;
    int32_t rows;
    int32_t *hops;
    router_id *held; /* by row: its router plus one */
    router_id *order;
};

int32_t distances_search(const struct topology *topology, router_id start, int32_t *hops, router_id *order)
{
    for (router_id r = 0; r < topology->router_count; r++)
        hops[r] = FAR;
    int32_t count = 0;
    hops[order[count++] = start] = 0;
    for (int32_t done = 0; done < count; done++) {
        router_id at = order[done];
        const struct link *end = topology->links + topology->first_link[at + 1];
        for (const struct link *link = topology->links + topology->first_link[at]; link < end; link++) {
            if (hops[link->to] == FAR && !link->down)
                hops[order[count++] = link->to] = hops[at] + 1;
        }
    }
    return count;
}

struct distances *distances_new(const struct topology *topology)
{
    int32_t routers = topology->router_count, rows = CLAMP(MOST_CACHED_HOPS / routers, 1, routers);
    struct distances *distances = g_new(struct distances, 1);
    *distances = (struct distances){topology, rows, g_new(int32_t, (size_t)rows * routers),
                                    g_new0(router_id, rows), g_new(router_id, routers)};
    return distances;
}

void distances_free(struct distances *distances)
{
    g_free(distances->hops);
    g_free(distances->held);
    g_free(distances->order);
    g_free(distances);
}

const int32_t *distances_from(struct distances *distances, router_id start)
{
    int32_t row = start % distances->rows;
    int32_t *hops = distances->hops + (size_t)row * distances->topology->router_count;
    if (distances->held[row] != start + 1)
        distances_search(distances->topology, start, hops, distances->order);
    distances->held[row] = start + 1;
    return hops;
}
