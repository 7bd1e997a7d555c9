/* A table of edges, a cable a row, with or without a header, and perhaps a title above that:
 *
 *     from,to,cycles,width
 *
 * Names such as node7 and host7 are nodes, and the rest switches. Where there are no such names, each switch
 * has one node. A row that repeats an earlier one backwards is the same cable; any other repeat is one more.
 */
#include "torus/graph_file/graph.h"

#include "pe/params.h"

#include <csv.h>
#include <math.h>
#include <string.h>

enum { FROM, TO, CYCLES, WIDTH, COLUMNS };
enum { MOST_TITLE_LINES = 10 };

static const char *const column_names[COLUMNS] = {"from|source|src|u", "to|target|destination|dst|dest|v",
                                                  "cycles|delay|latency|delay_cycles|latency_cycles",
                                                  "width"};

struct reader {
    struct graph *graph;
    GPtrArray *fields;
    GHashTable *unanswered; /* by its two ends: the index, plus one, of a cable that has been given one way */
    int place[COLUMNS], column_count;
    char separator; /* 0 until the first row */
};

/* Several spaces are one separator. */
static void add_field(void *text, size_t length, void *data)
{
    struct reader *reader = data;
    g_autofree char *field = g_strstrip(g_strndup(length ? text : "", length));
    if (*field || reader->separator != ' ')
        g_ptr_array_add(reader->fields, g_steal_pointer(&field));
}

static bool split(struct reader *reader, const char *line, GError **error)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT_FINI | CSV_STRICT);
    csv_set_delim(&parser, reader->separator);
    g_ptr_array_set_size(reader->fields, 0);
    bool whole = csv_parse(&parser, line, strlen(line), add_field, NULL, reader) == strlen(line) &&
                 csv_fini(&parser, add_field, NULL, reader) == 0;
    csv_free(&parser);
    for (unsigned last = reader->fields->len; last-- && !*(char *)reader->fields->pdata[last];)
        g_ptr_array_remove_index(reader->fields, last);
    return whole || fail(error, "a quotation mark is out of place, or is not closed on its line");
}

static char *field(const struct reader *reader, int column)
{
    int place = reader->place[column];
    return place >= 0 && place < (int)reader->fields->len ? reader->fields->pdata[place] : "";
}

/* COLUMNS if the name is no column's. */
static int column_named(const char *name)
{
    int column = 0;
    while (column < COLUMNS && choice_index(column_names[column], name) < 0)
        column++;
    return column;
}

static bool is_header(const struct reader *reader)
{
    unsigned named = 0;
    for (unsigned i = 0; i < reader->fields->len; i++)
        named |= 1U << column_named(reader->fields->pdata[i]);
    return named >> FROM & 1 && named >> TO & 1;
}

static bool read_header(struct reader *reader, GError **error)
{
    memset(reader->place, -1, sizeof reader->place);
    reader->column_count = (int)reader->fields->len;
    for (int i = 0; i < reader->column_count; i++) {
        const char *name = reader->fields->pdata[i];
        int column = column_named(name);
        if (*name && (column == COLUMNS || reader->place[column] >= 0))
            return fail(
                error,
                "the column '%.40s' has no use here; the columns are from, to, cycles and width, once each",
                name);
        if (*name)
            reader->place[column] = i;
    }
    return true;
}

static bool is_node_name(const char *name)
{
    bool has_prefix = g_ascii_strncasecmp(name, "node", 4) == 0 || g_ascii_strncasecmp(name, "host", 4) == 0;
    return has_prefix && !g_ascii_isalpha(name[4]);
}

static bool read_number(const struct reader *reader, int column, double least, double most, double *value,
                        GError **error)
{
    g_autofree char *text = g_strdup(field(reader, column));
    if (reader->separator != ',')
        g_strdelimit(text, ",", '.');
    return !*text ||
           (parse_number(text, least, most, value, NULL) && (column != CYCLES || *value == floor(*value))) ||
           fail(error, "%s '%.40s' is not a %snumber from %g to %g", column == CYCLES ? "cycles" : "width",
                field(reader, column), column == CYCLES ? "whole " : "", least, most);
}

static bool add_node(struct graph *graph, const char *node_name, const char *router_name, struct cable cable,
                     GError **error)
{
    if (is_node_name(router_name))
        return fail(error,
                    "%.40s is joined to %.40s, but nodes hang off switches; give other names to make each a "
                    "switch with a node",
                    node_name, router_name);
    if (cable.width != 1)
        return fail(error, "a node's cable has no width; network.node_bandwidth sets its speed");
    struct vertex *node = graph_node(graph, node_name, error),
                  *router = node ? graph_router(graph, router_name, error) : NULL;
    return router && graph_attach(node, router, cable.cycles[0], error);
}

static bool add_cable(struct reader *reader, struct cable cable, GError **error)
{
    int32_t from = cable.ends[0]->number, to = cable.ends[1]->number;
    void *backwards = GINT_TO_POINTER(to * MOST_GRAPH_ROUTERS + from), *found = NULL;
    if (g_hash_table_steal_extended(reader->unanswered, backwards, NULL, &found)) {
        struct cable *earlier =
            &g_array_index(reader->graph->cables, struct cable, GPOINTER_TO_UINT(found) - 1);
        earlier->cycles[1] = cable.cycles[0];
        return earlier->width == cable.width || fail(error, "this cable has another width the other way");
    }
    g_hash_table_insert(reader->unanswered, GINT_TO_POINTER(from * MOST_GRAPH_ROUTERS + to),
                        GUINT_TO_POINTER(reader->graph->cables->len + 1));
    return graph_join(reader->graph, cable, error);
}

static bool read_edge(struct reader *reader, GError **error)
{
    const char *from = field(reader, FROM), *to = field(reader, TO);
    double cycles = 1, width = 1;
    if (!*from || !*to || (int)reader->fields->len > reader->column_count)
        return fail(error, "this is not an edge such as 'a,b' or 'a,b,CYCLES,WIDTH', nor is the file "
                           "BookSim's anynet or Slurm's topology.conf");
    if (!read_number(reader, CYCLES, 1, MOST_LINK_CYCLES, &cycles, error) ||
        !read_number(reader, WIDTH, 0.001, MOST_WIDTH, &width, error))
        return false;
    struct cable cable = {.cycles = {(int32_t)cycles, (int32_t)cycles}, .width = width};
    if (is_node_name(from))
        return add_node(reader->graph, from, to, cable, error);
    if (is_node_name(to))
        return add_node(reader->graph, to, from, cable, error);
    cable.ends[0] = graph_router(reader->graph, from, error);
    cable.ends[1] = cable.ends[0] ? graph_router(reader->graph, to, error) : NULL;
    return cable.ends[1] && add_cable(reader, cable, error);
}

static char separator_of(const char *line)
{
    const char *separator = "\t;,| ";
    while (separator[1] && !strchr(line, *separator))
        separator++;
    return *separator;
}

/* The lines above a header, if none of them could be an edge. */
static int title_lines(struct reader reader, char **lines)
{
    for (int count = 0; count < MOST_TITLE_LINES && lines[count]; count++) {
        reader.separator = separator_of(lines[count]);
        if (!split(&reader, lines[count], NULL) || !is_header(&reader))
            continue;
        for (int i = 0; i < count; i++) {
            if (*lines[i] != '#' && split(&reader, lines[i], NULL) && reader.fields->len > 1)
                return 0;
        }
        return count;
    }
    return 0;
}

static bool read_row(struct reader *reader, const char *line, GError **error)
{
    bool is_first = !reader->separator;
    if (is_first && g_str_has_prefix(line, "sep=") && line[strlen("sep=")])
        return true;
    if (is_first)
        reader->separator = separator_of(line);
    if (!split(reader, line, error))
        return false;
    if (is_first && is_header(reader))
        return read_header(reader, error);
    return !reader->fields->len || read_edge(reader, error);
}

bool edge_list_read(struct graph *graph, char **lines, GError **error)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) unanswered = g_hash_table_new(NULL, NULL);
    struct reader reader = {graph, fields, unanswered, {FROM, TO, CYCLES, WIDTH}, COLUMNS};
    int titles = title_lines(reader, lines);
    lines += titles;
    for (graph->line = titles + 1; *lines; lines++, graph->line++) {
        if (**lines && **lines != '#' && !read_row(&reader, *lines, error))
            return false;
    }
    bool names_nodes = graph->nodes.list->len;
    for (unsigned i = 0; !names_nodes && i < graph->routers.list->len; i++) {
        struct vertex *router = graph->routers.list->pdata[i];
        graph_attach(graph_node(graph, router->name, NULL), router, 1, NULL);
    }
    return true;
}
