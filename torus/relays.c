/* What faults leave of a network: which nodes can still reach each other, and by which relays. */
#include "torus/relays.h"

#include "torus/distances.h"

enum { CACHE_BITS = 14, QUICK_TRIES = 16 };

struct relays {
    struct relay_entry {
        router_id at;
        node_id to, relay; /* `to` plus one, so that zero is empty */
    } entries[1 << CACHE_BITS];
};

/* The length of the one route from a router to a node, or -1. */
static int32_t leg_hops(struct routing *routing, router_id at, node_id to)
{
    const struct topology *topology = routing->topology;
    struct route route = {.destination = to};
    if (topology->router_down[at] || topology->router_down[topology->router_of[to]] ||
        !routing->kind->begin(routing, at, &route))
        return -1;
    return routing_walk(routing, at, route, NULL);
}

/* In a grid: the farthest router on a shortest live path that one route reaches as directly. A neighbour
 * always will do, so every leg brings the packet nearer. */
static node_id relay_in_grid(struct routing *routing, router_id at, node_id to)
{
    const struct topology *topology = routing->topology;
    const int32_t *left = routing_distances(routing, topology->router_of[to]);
    node_id relay = -1;
    for (router_id on = at; left[on] != FAR && left[on] > 0;) {
        const struct link *link = &topology->links[topology->first_link[on]];
        while (link->down || left[link->to] >= left[on])
            link++;
        on = link->to;
        if (relay < 0 || leg_hops(routing, at, on) == left[at] - left[on])
            relay = on;
    }
    return relay;
}

/* A search by whole routes, for networks with switches that cannot relay. nodes[0] to nodes[reached - 1] have
 * been reached, in order of their distance in routes. */
struct search {
    struct routing *routing;
    node_id *nodes;
    int32_t count, reached;
    bool inwards; /* it finds those that reach the first node, not those that it reaches */
};

static bool share_routers(const struct topology *topology, node_id one, node_id other)
{
    return topology->router_of[one] == topology->router_of[other] &&
           topology->entry_of[one] == topology->entry_of[other];
}

/* Goes on from nodes[done]. Nodes on the same routers have the same ways, so only the first is tried. */
static void search_from(struct search *search, int32_t done)
{
    const struct topology *topology = search->routing->topology;
    node_id known = search->nodes[done], tried = -1;
    if (done && share_routers(topology, known, search->nodes[done - 1]))
        return;
    bool joined = false;
    for (int32_t i = search->reached; i < search->count; i++) {
        node_id other = search->nodes[i];
        if (tried < 0 || !share_routers(topology, tried, other))
            joined = leg_hops(search->routing, topology->entry_of[search->inwards ? other : known],
                              search->inwards ? known : other) >= 0;
        tried = other;
        if (!joined)
            continue;
        search->nodes[i] = search->nodes[search->reached];
        search->nodes[search->reached++] = other;
    }
}

/* All the nodes, from `first` round to the one before it, so that relays spread over the machine. */
static node_id *list_nodes(int32_t count, node_id first)
{
    node_id *nodes = g_new0(node_id, count);
    for (int32_t i = 0; i < count; i++)
        nodes[i] = (first + i) % count;
    return nodes;
}

static node_id relay_by_search(struct routing *routing, router_id at, node_id to)
{
    int32_t count = routing->topology->node_count;
    /* One relay nearly always does, so try a few that are scattered over the machine. */
    for (int64_t i = 1; i <= QUICK_TRIES; i++) {
        node_id relay = (node_id)((to + i * i * i * 7919) % count);
        if (leg_hops(routing, routing->topology->entry_of[relay], to) >= 0 &&
            leg_hops(routing, at, relay) >= 0)
            return relay;
    }
    g_autofree node_id *nodes = list_nodes(count, to);
    struct search search = {routing, nodes, count, .reached = 1, .inwards = true};
    for (int32_t done = 0, tried = 1; done < search.reached; done++) {
        search_from(&search, done);
        for (; tried < search.reached; tried++) {
            if (leg_hops(routing, at, nodes[tried]) >= 0)
                return nodes[tried];
        }
    }
    return -1;
}

node_id relay_towards(struct routing *routing, router_id at, node_id to)
{
    routing = routing->minimal ? routing->minimal : routing;
    if (!routing->relays)
        routing->relays = g_new0(struct relays, 1);
    uint32_t hash = ((uint32_t)at * 0x85ebca6bU + (uint32_t)to) * 0x9e3779b1U;
    struct relay_entry *entry = &routing->relays->entries[hash >> (32 - CACHE_BITS)];
    if (entry->at != at || entry->to != to + 1) {
        struct random coins = routing->random;
        node_id relay = (routing->topology->dimensions ? relay_in_grid : relay_by_search)(routing, at, to);
        *entry = (struct relay_entry){at, to + 1, relay};
        routing->random = coins;
    }
    return entry->relay;
}

/* Each of these gives the nodes of one part the number of one of them, and returns how many they are. */
static int32_t mark_grid_part(struct routing *routing, node_id root, node_id *part)
{
    const struct topology *topology = routing->topology;
    const int32_t *hops = routing_distances(routing, topology->router_of[root]);
    int32_t members = 0;
    for (node_id node = 0; node < topology->node_count; node++) {
        if (hops[topology->router_of[node]] != FAR) {
            part[node] = root;
            members++;
        }
    }
    return members;
}

static int32_t mark_searched_part(struct routing *routing, node_id root, node_id *part)
{
    int32_t members = routing->topology->node_count;
    g_autofree node_id *nodes = list_nodes(members, root);
    for (int inwards = 0; inwards < 2; inwards++) {
        struct search search = {routing, nodes, members, .reached = 1, .inwards = inwards};
        for (int32_t done = 0; done < search.reached; done++)
            search_from(&search, done);
        members = search.reached;
    }
    for (int32_t i = 0; i < members; i++)
        part[nodes[i]] = root;
    return members;
}

/* From the highest node down, so that the part with the OS PEs wins a tie. */
void routing_find_cut_off(struct routing *routing, bool *cut_off)
{
    routing = routing->minimal ? routing->minimal : routing; /* so that no random detour decides it */
    const struct topology *topology = routing->topology;
    g_autofree node_id *part = g_new(node_id, topology->node_count);
    for (node_id node = 0; node < topology->node_count; node++)
        part[node] = -1;
    node_id largest = topology->node_count;
    int32_t most = 0, left = topology->node_count;
    for (node_id root = topology->node_count; root-- && left > most;) {
        if (part[root] >= 0 || topology->router_down[topology->router_of[root]] ||
            topology->router_down[topology->entry_of[root]])
            continue;
        int32_t members = (topology->dimensions ? mark_grid_part : mark_searched_part)(routing, root, part);
        left -= members;
        if (members > most) {
            most = members;
            largest = root;
        }
    }
    for (node_id node = 0; node < topology->node_count; node++)
        cut_off[node] = part[node] != largest;
}
