/* Dinic's algorithm. Arcs 2i and 2i + 1 are each other's reverse, and just one of the two has room. */
#include "torus/flow.h"

struct flow {
    int32_t vertex_count, arc_count;
    struct vertex {
        int32_t first, untried; /* in its list of arcs; 0 is the end */
        int32_t level;
    } * vertices;
    struct arc {
        int32_t to, next;
    } * arcs;
    bool *has_room;
    int32_t *scratch; /* the search's queue, or the path so far */
};

struct flow *flow_new(int32_t vertices, int32_t most_arcs)
{
    struct flow *flow = g_new(struct flow, 1);
    size_t arcs = 2 * (size_t)most_arcs + 2;
    *flow = (struct flow){vertices,
                          2,
                          g_new0(struct vertex, vertices),
                          g_new(struct arc, arcs),
                          g_new0(bool, arcs),
                          g_new(int32_t, vertices)};
    return flow;
}

void flow_free(struct flow *flow)
{
    g_free(flow->vertices);
    g_free(flow->arcs);
    g_free(flow->has_room);
    g_free(flow->scratch);
    g_free(flow);
}

static void add_half(struct flow *flow, int32_t from, int32_t to)
{
    flow->arcs[flow->arc_count] = (struct arc){to, flow->vertices[from].first};
    flow->vertices[from].first = flow->arc_count++;
}

void flow_add_arc(struct flow *flow, int32_t from, int32_t to)
{
    flow->has_room[flow->arc_count] = true;
    add_half(flow, from, to);
    add_half(flow, to, from);
}

static void assign_levels(struct flow *flow, int32_t source)
{
    struct vertex *vertices = flow->vertices;
    for (int32_t v = 0; v < flow->vertex_count; v++)
        vertices[v] = (struct vertex){vertices[v].first, vertices[v].first, v == source};
    flow->scratch[0] = source;
    for (int32_t done = 0, count = 1; done < count; done++) {
        const struct vertex *at = &vertices[flow->scratch[done]];
        for (int32_t arc = at->first; arc; arc = flow->arcs[arc].next) {
            int32_t to = flow->arcs[arc].to;
            if (flow->has_room[arc] && !vertices[to].level)
                vertices[flow->scratch[count++] = to].level = at->level + 1;
        }
    }
}

/* Sends one unit along rising levels, if there is such a way. */
static bool augment(struct flow *flow, int32_t source, int32_t sink)
{
    int32_t *path = flow->scratch, length = 0;
    for (int32_t at = source; at != sink;) {
        struct vertex *vertex = &flow->vertices[at];
        int32_t arc = vertex->untried;
        if (!arc && !length)
            return false;
        if (!arc) {
            vertex->level = 0;
            at = flow->arcs[path[--length] ^ 1].to;
        } else if (flow->has_room[arc] && flow->vertices[flow->arcs[arc].to].level == vertex->level + 1) {
            at = flow->arcs[path[length++] = arc].to;
        } else {
            vertex->untried = flow->arcs[arc].next;
        }
    }
    while (length--) {
        flow->has_room[path[length]] = false;
        flow->has_room[path[length] ^ 1] = true;
    }
    return true;
}

int64_t flow_maximize(struct flow *flow, int32_t source, int32_t sink)
{
    for (int64_t total = 0;;) {
        assign_levels(flow, source);
        if (!flow->vertices[sink].level)
            return total;
        while (augment(flow, source, sink))
            total++;
    }
}
