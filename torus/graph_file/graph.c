/* Any graph, "file:PATH". The file's format is known by its content. */
#include "torus/graph_file/graph.h"

#include "pe/inputs.h"
#include "torus/distances.h"
#include "torus/topologies/build.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { MOST_FILE_BYTES = 64 << 20, MOST_LINES = 4 << 20, LONGEST_NAME = 200, MOST_CABLES = 1 << 20 };

static void free_vertex(void *data)
{
    struct vertex *vertex = data;
    g_free(vertex->name);
    g_free(vertex);
}

static struct vertices vertices_new(void)
{
    return (struct vertices){g_ptr_array_new_with_free_func(free_vertex),
                             g_hash_table_new(g_str_hash, g_str_equal)};
}

static void graph_clear(struct graph *graph)
{
    g_hash_table_unref(graph->routers.by_name);
    g_hash_table_unref(graph->nodes.by_name);
    g_ptr_array_unref(graph->routers.list);
    g_ptr_array_unref(graph->nodes.list);
    g_array_unref(graph->cables);
}

static struct vertex *find_or_add(struct vertices *vertices, const char *name, int line, unsigned most,
                                  GError **error)
{
    struct vertex *vertex = g_hash_table_lookup(vertices->by_name, name);
    if (vertex)
        return vertex;
    bool is_plain = *name && strlen(name) <= LONGEST_NAME;
    for (const char *at = name; *at; at++)
        is_plain &= !g_ascii_iscntrl(*at);
    if (!is_plain) {
        (void)fail(error, "a name must have from 1 to %d bytes, and no control character", LONGEST_NAME);
        return NULL;
    }
    if (vertices->list->len == most) {
        (void)fail(error, "a graph may have %d switches and %s nodes", MOST_GRAPH_ROUTERS,
                   count_text(MOST_NODES).text);
        return NULL;
    }
    vertex = g_new(struct vertex, 1);
    *vertex = (struct vertex){g_strdup(name), line, (int32_t)vertices->list->len};
    g_ptr_array_add(vertices->list, vertex);
    g_hash_table_insert(vertices->by_name, vertex->name, vertex);
    return vertex;
}

struct vertex *graph_router(struct graph *graph, const char *name, GError **error)
{
    return find_or_add(&graph->routers, name, graph->line, MOST_GRAPH_ROUTERS, error);
}

struct vertex *graph_node(struct graph *graph, const char *name, GError **error)
{
    return find_or_add(&graph->nodes, name, graph->line, MOST_NODES, error);
}

bool graph_attach(struct vertex *node, struct vertex *router, int32_t cycles, GError **error)
{
    if (node->router && node->router != router)
        return fail(error, "node %s is on switch %s and on switch %s, but a node has one port", node->name,
                    node->router->name, router->name);
    node->router = router;
    node->cycles = MAX(node->cycles, cycles);
    return true;
}

bool graph_join(struct graph *graph, struct cable cable, GError **error)
{
    if (cable.ends[0] == cable.ends[1])
        return fail(error, "switch %s is joined to itself", cable.ends[0]->name);
    if (graph->cables->len == MOST_CABLES)
        return fail(error, "a graph may have %s cables", count_text(MOST_CABLES).text);
    g_array_append_val(graph->cables, cable);
    return true;
}

char **graph_words(const char *line)
{
    g_autofree char *text = g_strndup(line, strcspn(line, "#"));
    GPtrArray *words = g_ptr_array_new();
    for (char *rest, *word = strtok_r(text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        g_ptr_array_add(words, g_strdup(word));
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, false);
}

/* As UTF-8, from that or from the UTF-16 or Windows-1252 that a spreadsheet may save. */
static char *decode(const GString *bytes)
{
    bool is_wide = g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff");
    if (!is_wide && strlen(bytes->str) < bytes->len)
        return NULL;
    if (is_wide || !g_utf8_validate(bytes->str, -1, NULL))
        return g_convert(bytes->str, (gssize)bytes->len, "UTF-8", is_wide ? "UTF-16" : "WINDOWS-1252", NULL,
                         NULL, NULL);
    return g_strdup(bytes->str + (g_str_has_prefix(bytes->str, "\xef\xbb\xbf") ? 3 : 0));
}

static bool read_bytes(const char *path, GString *bytes, GError **error)
{
    input_note(path);
    FILE *stream = fopen(path, "r");
    if (!stream)
        return fail(error, "cannot read %s: %s", path, g_strerror(errno));
    char block[BUFSIZ];
    while (bytes->len <= MOST_FILE_BYTES && !feof(stream) && !ferror(stream))
        g_string_append_len(bytes, block, (gssize)fread(block, 1, sizeof block, stream));
    int cause = ferror(stream) ? errno : 0;
    fclose(stream);
    if (cause)
        return fail(error, "cannot read %s: %s", path, g_strerror(cause));
    return bytes->len <= MOST_FILE_BYTES || fail(error, "%s is longer than the %s that a graph's file may be",
                                                 path, size_text(MOST_FILE_BYTES).text);
}

static char *read_text(const char *path, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (!read_bytes(path, bytes, error))
        return NULL;
    char *text = decode(bytes);
    if (!text)
        (void)fail(error, "%s is not plain text; save it as text or CSV in UTF-8", path);
    return text;
}

/* The lines stay in the text, and NULL follows the last. */
static bool cut_lines(char *text, GPtrArray *lines, const char *path, GError **error)
{
    for (const char *ending = strchr(text, '\n') ? "\n" : "\r"; text;) {
        char *line = g_strstrip(strsep(&text, ending));
        if (lines->len == MOST_LINES || strlen(line) > LONGEST_GRAPH_LINE)
            return fail(error, "%s:%u: a graph's file may have %s lines, of %s each", path, lines->len + 1,
                        count_text(MOST_LINES).text, size_text(LONGEST_GRAPH_LINE).text);
        g_ptr_array_add(lines, line);
    }
    g_ptr_array_add(lines, NULL);
    return true;
}

static bool read_any_format(struct graph *graph, char **lines, GError **error)
{
    char **first = lines;
    while (*first && (!**first || **first == '#' || g_str_has_prefix(*first, "//")))
        first++;
    if (!*first)
        return true;
    if (g_regex_match_simple("^(router|node)\\s+\\d+(\\s+(router|node|#|//)|$)", *first, G_REGEX_CASELESS,
                             0) &&
        !strpbrk(*first, ",;"))
        return anynet_read(graph, lines, error);
    if (g_regex_match_simple("(SwitchName|BlockName|Nodes|Switches)\\s*=", *first, G_REGEX_CASELESS, 0))
        return slurm_topology_read(graph, lines, error);
    return edge_list_read(graph, lines, error);
}

static int by_value(const void *a, const void *b)
{
    uint64_t one = g_ascii_strtoull((*(struct vertex *const *)a)->name, NULL, 10),
             other = g_ascii_strtoull((*(struct vertex *const *)b)->name, NULL, 10);
    return (one > other) - (one < other);
}

/* In the order of their names if those are all numbers, and otherwise in the file's. */
static void renumber(GPtrArray *list)
{
    for (unsigned i = 0; i < list->len; i++) {
        const struct vertex *vertex = list->pdata[i];
        if (vertex->name[strspn(vertex->name, "0123456789")])
            return;
    }
    g_ptr_array_sort(list, by_value);
    for (unsigned i = 0; i < list->len; i++)
        ((struct vertex *)list->pdata[i])->number = (int32_t)i;
}

/* A cable wider than 1 is several side by side. */
static int32_t strands(const struct cable *cable)
{
    return (int32_t)ceil(cable->width);
}

static void lay_cables(struct topology *topology, const GArray *cables)
{
    const struct cable *first = (const struct cable *)cables->data;
    for (unsigned i = 0; i < cables->len; i++) {
        for (int32_t strand = 0; strand < strands(&first[i]); strand++)
            graph_add_cable(topology, first[i].ends[0]->number, first[i].ends[1]->number);
    }
    graph_finish(topology);
    /* Each router's links are still in the order in which they were added. */
    g_autofree link_id *next = g_memdup2(topology->first_link, topology->router_count * sizeof(link_id));
    for (unsigned i = 0; i < cables->len; i++) {
        for (int32_t way = 0; way < 2 * strands(&first[i]); way++) {
            link_id link = next[first[i].ends[way % 2]->number]++;
            struct link_speed speed = {first[i].cycles[way % 2] - 1,
                                       (float)(first[i].width / strands(&first[i])), 1};
            if (speed.extra_cycles || speed.width < 1)
                *graph_speed(topology, link) = speed;
        }
    }
}

static bool place_nodes(struct topology *topology, const GPtrArray *nodes, const char *path, GError **error)
{
    for (unsigned i = 0; i < nodes->len; i++) {
        const struct vertex *node = nodes->pdata[i];
        if (!node->router)
            return fail(error, "%s:%d: node %s is on no switch", path, node->line, node->name);
        topology->router_of[i] = node->router->number;
        if (node->cycles > 1 && !topology->port_extra_cycles)
            topology->port_extra_cycles = g_new0(int32_t, nodes->len);
        if (node->cycles > 1)
            topology->port_extra_cycles[i] = node->cycles - 1;
    }
    return true;
}

static bool check_joined(const struct topology *topology, const GPtrArray *routers, const char *path,
                         GError **error)
{
    g_autofree int32_t *hops = g_new(int32_t, routers->len), *order = g_new(router_id, routers->len);
    distances_search(topology, 0, hops, order);
    for (unsigned i = 0; i < routers->len; i++) {
        const struct vertex *first = routers->pdata[0], *router = routers->pdata[i];
        if (hops[i] == FAR)
            return fail(
                error, "%s:%d: the graph is cut, and not connected: no way leads from switch %s to switch %s",
                path, router->line, first->name, router->name);
    }
    return true;
}

static bool assemble(struct topology *topology, const struct graph *graph, const char *path, GError **error)
{
    GPtrArray *routers = graph->routers.list, *nodes = graph->nodes.list;
    if (!nodes->len || !routers->len)
        return fail(error, "%s has no %s", path, nodes->len ? "switches" : "nodes");
    renumber(routers);
    renumber(nodes);
    int64_t links = 0;
    for (unsigned i = 0; i < graph->cables->len; i++)
        links += INT64_C(2) * strands(&g_array_index(graph->cables, struct cable, i));
    topology->node_count = (int32_t)nodes->len;
    if (!graph_start(topology, routers->len, 1, links, error) || !place_nodes(topology, nodes, path, error))
        return false;
    lay_cables(topology, graph->cables);
    topology->router_names = g_new0(char *, routers->len + 1);
    for (unsigned i = 0; i < routers->len; i++)
        topology->router_names[i] = g_strdup(((const struct vertex *)routers->pdata[i])->name);
    return check_joined(topology, routers, path, error);
}

static bool build(struct topology *topology, const char *path, GError **error)
{
    g_autofree char *text = read_text(path, error);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    if (!text || !cut_lines(text, lines, path, error))
        return false;
    __attribute__((cleanup(graph_clear))) struct graph graph = {
        vertices_new(), vertices_new(), g_array_new(false, false, sizeof(struct cable))};
    if (read_any_format(&graph, (char **)lines->pdata, error))
        return assemble(topology, &graph, path, error);
    g_prefix_error(error, "%s:%d: ", path, graph.line);
    return false;
}

TOPOLOGY_KIND(file, "file", "file:PATH", "minimal", .build = build);
