/* BookSim's anynet. A line names a router or a node, and then those that it is joined to:
 *
 *     router 0 node 0 node 1 router 1 15
 *
 * A number after one is the cycles of the link to it. As in BookSim, that holds for one way only; the way
 * back takes 1 cycle unless the other router's line says more. A cable may be named from both ends. */
#include "torus/graph_file/graph.h"

#include <string.h>

struct item {
    struct vertex *vertex;
    bool is_router;
    int32_t cycles; /* 0 if none are given */
};

/* Takes its words from the front of *words. */
static bool read_item(struct graph *graph, char ***words, struct item *item, GError **error)
{
    char **word = *words;
    int64_t number, cycles = 0;
    item->is_router = g_ascii_strcasecmp(word[0], "router") == 0;
    if (!item->is_router && g_ascii_strcasecmp(word[0], "node") != 0)
        return fail(error, "'%.40s' is not 'router' or 'node'", word[0]);
    if (!word[1] || !parse_integer(word[1], 0, INT32_MAX, &number, NULL))
        return fail(error, "'%s' needs a number after it, not '%.40s'", word[0], word[1] ? word[1] : "");
    bool has_cycles = word[2] && !g_ascii_isalpha(*word[2]);
    if (has_cycles && !parse_integer(word[2], 1, MOST_LINK_CYCLES, &cycles, NULL))
        return fail(error, "'%.40s' is not a link's cycles, from 1 to %d", word[2], MOST_LINK_CYCLES);
    g_autofree char *name = g_strdup_printf("%d", (int)number);
    item->vertex = (item->is_router ? graph_router : graph_node)(graph, name, error);
    item->cycles = (int32_t)cycles;
    *words += 2 + has_cycles;
    return item->vertex != NULL;
}

/* `joined` has, for each pair of routers, the index of their cable plus one. */
static bool join_routers(struct graph *graph, GHashTable *joined, struct vertex *from, struct item to,
                         GError **error)
{
    int32_t one = from->number, other = to.vertex->number;
    void *pair = GINT_TO_POINTER(MIN(one, other) * MOST_GRAPH_ROUTERS + MAX(one, other));
    if (!g_hash_table_contains(joined, pair)) {
        if (!graph_join(graph, (struct cable){{from, to.vertex}, {1, 1}, 1}, error))
            return false;
        g_hash_table_insert(joined, pair, GUINT_TO_POINTER(graph->cables->len));
    }
    struct cable *cable =
        &g_array_index(graph->cables, struct cable, GPOINTER_TO_UINT(g_hash_table_lookup(joined, pair)) - 1);
    if (to.cycles)
        cable->cycles[cable->ends[0] != from] = to.cycles;
    return true;
}

static bool read_line(struct graph *graph, GHashTable *joined, char **words, GError **error)
{
    struct item head, other;
    if (!read_item(graph, &words, &head, error))
        return false;
    if (head.cycles)
        return fail(error, "a link's cycles belong after the router or node that it leads to");
    while (*words) {
        if (!read_item(graph, &words, &other, error))
            return false;
        if (!head.is_router && !other.is_router)
            return fail(error, "node %s is joined to a node, but nodes hang off routers", head.vertex->name);
        bool done = !head.is_router    ? graph_attach(head.vertex, other.vertex, other.cycles, error)
                    : !other.is_router ? graph_attach(other.vertex, head.vertex, other.cycles, error)
                                       : join_routers(graph, joined, head.vertex, other, error);
        if (!done)
            return false;
    }
    return true;
}

bool anynet_read(struct graph *graph, char **lines, GError **error)
{
    g_autoptr(GHashTable) joined = g_hash_table_new(NULL, NULL);
    for (graph->line = 1; *lines; lines++, graph->line++) {
        char *comment = strstr(*lines, "//");
        if (comment)
            *comment = '\0';
        g_auto(GStrv) words = graph_words(*lines);
        if (*words && !read_line(graph, joined, words, error))
            return false;
    }
    return true;
}
