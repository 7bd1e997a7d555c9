/* Slurm's topology.conf, for its tree plugin. A line names a switch and its children:
 *
 *     SwitchName=leaf0 Nodes=tux[0-15]
 *     SwitchName=spine Switches=leaf[0-3] LinkSpeed=400
 *
 * LinkSpeed has no unit, so the links to a switch's children are as wide as its speed is above the least in
 * the file. */
#include "torus/graph_file/graph.h"

#include "pe/hostlist.h"
#include "pe/params.h"
#include "pe/units.h"

#include <math.h>
#include <string.h>

enum { NAME, NODES, SWITCHES, SPEED, KEYS };

struct reader {
    struct graph *graph;
    GHashTable *defined; /* the switches that have had their line */
    double least_speed;
};

static bool split_keys(char **words, const char **values, GError **error)
{
    for (; *words; words++) {
        char *value = strchr(*words, '=');
        if (!value)
            return fail(error, "'%.40s' is not KEY=VALUE", *words);
        *value++ = '\0';
        int key = choice_index("switchname|nodes|switches|linkspeed", *words);
        if (key < 0)
            return fail(error, "'%.40s' is not SwitchName, Nodes, Switches or LinkSpeed", *words);
        if (values[key])
            return fail(error, "%s is given twice", *words);
        values[key] = g_strstrip(g_strdelimit(value, "\"", ' '));
    }
    return (values[NAME] && (values[NODES] || values[SWITCHES])) ||
           fail(error, "a line needs SwitchName, and Nodes or Switches");
}

/* Until all are known, a cable's width is its speed, or 0. */
static bool add_children(struct graph *graph, struct vertex *parent, const char *list, bool are_nodes,
                         double speed, GError **error)
{
    g_autoptr(GPtrArray) names = hostlist_expand(list, MOST_NODES, error);
    for (unsigned i = 0; names && i < names->len; i++) {
        struct vertex *child = (are_nodes ? graph_node : graph_router)(graph, names->pdata[i], error);
        if (!child || !(are_nodes ? graph_attach(child, parent, 1, error)
                                  : graph_join(graph, (struct cable){{child, parent}, {1, 1}, speed}, error)))
            return false;
    }
    return names != NULL;
}

static bool read_switch(struct reader *reader, char **words, GError **error)
{
    const char *values[KEYS] = {0};
    double speed = 0;
    if (!split_keys(words, values, error) ||
        (values[SPEED] && !parse_number(values[SPEED], 0, UINT32_MAX, &speed, error)))
        return false;
    struct vertex *router = graph_router(reader->graph, values[NAME], error);
    if (!router)
        return false;
    if (!g_hash_table_add(reader->defined, router))
        return fail(error, "switch %s has had a line already", router->name);
    if (speed > 0)
        reader->least_speed = MIN(reader->least_speed, speed);
    return (!values[NODES] || add_children(reader->graph, router, values[NODES], true, speed, error)) &&
           (!values[SWITCHES] || add_children(reader->graph, router, values[SWITCHES], false, speed, error));
}

static bool finish(struct reader *reader, GError **error)
{
    struct graph *graph = reader->graph;
    for (unsigned i = 0; i < graph->cables->len; i++) {
        struct cable *cable = &g_array_index(graph->cables, struct cable, i);
        cable->width = MAX(1, cable->width / reader->least_speed);
        graph->line = cable->ends[0]->line;
        if (!g_hash_table_contains(reader->defined, cable->ends[0]))
            return fail(error, "switch %s has no line of its own", cable->ends[0]->name);
        graph->line = cable->ends[1]->line;
        if (cable->width > MOST_WIDTH)
            return fail(error, "the LinkSpeed of %s is more than %d times the least", cable->ends[1]->name,
                        MOST_WIDTH);
    }
    return true;
}

bool slurm_topology_read(struct graph *graph, char **lines, GError **error)
{
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
    g_autoptr(GRegex) spaced_equals = g_regex_new("\\s*=\\s*", 0, 0, NULL);
    g_autoptr(GString) whole = g_string_new(NULL);
    struct reader reader = {graph, defined, INFINITY};
    for (graph->line = 1; *lines; lines++, graph->line++) {
        (*lines)[strcspn(*lines, "#")] = '\0';
        g_string_append(whole, g_strchomp(*lines));
        if (whole->len > LONGEST_GRAPH_LINE)
            return fail(error, "a line and those that continue it may have %s",
                        size_text(LONGEST_GRAPH_LINE).text);
        if (whole->len && whole->str[whole->len - 1] == '\\' && lines[1]) {
            g_string_truncate(whole, whole->len - 1);
            continue;
        }
        g_autofree char *tight = g_regex_replace_literal(spaced_equals, whole->str, -1, 0, "=", 0, NULL);
        g_auto(GStrv) words = graph_words(tight);
        if (*words && !read_switch(&reader, words, error))
            return false;
        g_string_truncate(whole, 0);
    }
    return finish(&reader, error);
}
