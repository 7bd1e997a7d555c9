#include "torus/routing.h"

TABLE_DECLARE(routings, struct routing_kind);

struct routing *routing_new(const char *name, const struct topology *topology, uint64_t seed, GError **error)
{
    TABLE_EACH (routings, struct routing_kind, row) {
        if (!g_str_equal(name, (*row)->name))
            continue;
        struct routing *routing = g_new(struct routing, 1);
        *routing =
            (struct routing){.kind = *row, .topology = topology, .random = random_stream(seed, "routing")};
        if ((*row)->prepare(routing, error))
            return routing;
        routing_free(routing);
        return NULL;
    }
    (void)fail(error, "there is no routing function '%s'", name);
    return NULL;
}

void routing_free(struct routing *routing)
{
    g_free(routing->data);
    g_free(routing);
}

int32_t routing_path(struct routing *routing, node_id from, node_id to, link_id *links)
{
    const struct topology *topology = routing->topology;
    router_id at = topology->router_of[from];
    struct route route = {.destination = to};
    if (!routing->kind->begin(routing, at, &route))
        return -1;
    for (int32_t count = 0;; count++) {
        struct hop hop = routing->kind->next(routing, at, route);
        if (hop.link == NO_LINK)
            return count;
        links[count] = hop.link;
        route.state = hop.state;
        at = topology->links[hop.link].to;
    }
}
