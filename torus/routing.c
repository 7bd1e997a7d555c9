#include "torus/routing.h"

#include "pe/names.h"
#include "torus/distances.h"
#include "torus/relays.h"

TABLE_DECLARE(routings, struct routing_kind);

static bool is_for(const struct routing_kind *kind, const struct topology *topology)
{
    return !kind->topology || g_str_equal(kind->topology, topology->kind->name);
}

/* NULL if it does not suit the topology. */
static struct routing *try_kind(const struct routing_kind *kind, const struct topology *topology,
                                uint64_t seed, GError **error)
{
    struct routing *routing = g_new(struct routing, 1);
    *routing = (struct routing){.kind = kind,
                                .topology = topology,
                                .random = random_stream(seed, "routing"),
                                .channels = topology->wraps ? 2 : 1};
    if (!kind->prepare(routing, error))
        g_clear_pointer(&routing, routing_free);
    return routing;
}

/* Those that suit the topology, between commas. */
static char *suitable_names(const struct topology *topology)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, "minimal");
    TABLE_EACH (routings, struct routing_kind, row) {
        struct routing *routing = (*row)->topology ? NULL : try_kind(*row, topology, 0, NULL);
        if (routing)
            g_ptr_array_add(names, (char *)(*row)->name);
        g_clear_pointer(&routing, routing_free);
    }
    g_ptr_array_sort(names, name_compare);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(", ", (char **)names->pdata);
}

struct routing *routing_new(const char *name, const struct topology *topology, uint64_t seed, GError **error)
{
    bool is_own = g_ascii_strcasecmp(name, "auto") == 0 || g_ascii_strcasecmp(name, "minimal") == 0;
    TABLE_EACH (routings, struct routing_kind, row) {
        if (g_ascii_strcasecmp(is_own ? topology->kind->routing : name, (*row)->name) == 0 &&
            is_for(*row, topology))
            return try_kind(*row, topology, seed, error);
    }
    g_autofree char *names = suitable_names(topology);
    (void)fail(error, "there is no routing function '%.60s'; %s takes %s", name, topology->name, names);
    return NULL;
}

static void forget(struct routing *routing)
{
    if (routing->data)
        (routing->kind->free_data ? routing->kind->free_data : g_free)(g_steal_pointer(&routing->data));
    g_clear_pointer(&routing->relays, g_free);
    g_clear_pointer(&routing->distances, distances_free);
    g_clear_pointer(&routing->minimal, routing_free);
}

void routing_free(struct routing *routing)
{
    forget(routing);
    g_free(routing);
}

void routing_rebuild(struct routing *routing)
{
    forget(routing);
    bool suits = routing->kind->prepare(routing, NULL);
    g_assert(suits);
}

const int32_t *routing_distances(struct routing *routing, router_id start)
{
    if (!routing->distances)
        routing->distances = distances_new(routing->topology);
    return distances_from(routing->distances, start);
}

bool routing_begin(struct routing *routing, router_id at, struct route *route)
{
    const struct topology *topology = routing->topology;
    if (topology->faults &&
        (topology->router_down[at] || topology->router_down[topology->router_of[route->destination]]))
        return false;
    if (routing->kind->begin(routing, at, route))
        return true;
    node_id relay = relay_towards(routing, at, route->destination);
    if (relay < 0)
        return false;
    route->destination = relay;
    return routing->kind->begin(routing, at, route);
}

int32_t routing_walk(const struct routing *routing, router_id at, struct route route, link_id *links)
{
    if (links && routing->kind->walk)
        return routing->kind->walk(routing, at, route, links);
    for (int32_t count = 0;; count++) {
        struct hop hop = routing->kind->next(routing, at, route);
        if (hop.link == NO_LINK)
            return count;
        if (links)
            links[count] = hop.link;
        route_advance(&route, hop);
        at = routing->topology->links[hop.link].to;
    }
}

int32_t routing_path(struct routing *routing, node_id from, node_id to, link_id *links)
{
    const struct topology *topology = routing->topology;
    for (int32_t count = 0;;) {
        struct route route = {.destination = to};
        router_id at = topology->entry_of[from];
        if (!routing_begin(routing, at, &route) ||
            (count && count + routing_walk(routing, at, route, NULL) > routing_most_hops(routing)))
            return -1;
        count += routing_walk(routing, at, route, links + count);
        if (route.destination == to)
            return count;
        from = route.destination;
    }
}

static int32_t productive_in_full_grid(const struct topology *topology, router_id at, struct route route,
                                       link_id *links)
{
    router_id to = topology->router_of[route.destination];
    int32_t count = 0;
    for (int d = 0; d < topology->dimensions; d++) {
        int32_t ahead = grid_coordinate(topology, to, d) - grid_coordinate(topology, at, d);
        if (!ahead)
            continue;
        int32_t beyond_half = topology->wraps ? 2 * ABS(ahead) - topology->size[d] : -1;
        bool negative = beyond_half ? (ahead < 0) != (beyond_half > 0) : route.state >> d & 1;
        links[count] = grid_link(topology, at, d, negative);
        count += !topology->faults || !topology->links[links[count]].down;
    }
    return count;
}

int32_t routing_productive(struct routing *routing, router_id at, struct route route, link_id *links)
{
    const struct topology *topology = routing->topology;
    if (topology->full)
        return productive_in_full_grid(topology, at, route, links);
    if (routing->kind->productive)
        return routing->kind->productive(routing, at, route, links);
    if (!topology->dimensions) {
        link_id only = routing->kind->next(routing, at, route).link;
        if (only == NO_LINK || topology->links[only].down)
            return 0;
        *links = only;
        return 1;
    }
    return routing_nearer_links(routing, at, route, links);
}

int32_t routing_nearer_links(struct routing *routing, router_id at, struct route route, link_id *links)
{
    const struct topology *topology = routing->topology;
    const int32_t *left = routing_distances(routing, topology->router_of[route.destination]);
    int32_t count = 0;
    for (link_id link = topology->first_link[at]; link < topology->first_link[at + 1]; link++) {
        if (!topology->links[link].down && left[topology->links[link].to] < left[at])
            links[count++] = link;
    }
    return count;
}

bool routing_is_live(const struct routing *routing, router_id at, struct route route)
{
    const struct topology *topology = routing->topology;
    for (struct hop hop; topology->faults; route_advance(&route, hop)) {
        hop = routing->kind->next(routing, at, route);
        if (hop.link == NO_LINK)
            return at == topology->router_of[route.destination];
        if (topology->links[hop.link].down)
            return false;
        at = topology->links[hop.link].to;
    }
    return true;
}

bool routing_is_own(struct routing *routing, GError **error)
{
    const struct topology *topology = routing->topology;
    return g_str_equal(routing->kind->name, topology->kind->routing) ||
           fail(error, "'%s' routing does not suit %s; use '%s'", routing->kind->name, topology->name,
                topology->kind->routing);
}

bool routing_begin_fixed(struct routing *routing, router_id at, struct route *route)
{
    route->state = 0;
    return routing_is_live(routing, at, *route);
}
