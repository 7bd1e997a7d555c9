#include "torus/topologies/build.h"

#include "pe/units.h"

#include <math.h>
#include <string.h>

bool check_size(const struct topology *topology, int64_t nodes, int64_t links, GError **error)
{
    if (nodes > MOST_NODES)
        return fail(error, "%.60s has more than the %s nodes that a network may have", topology->name,
                    count_text(MOST_NODES).text);
    if (links > MOST_LINKS)
        return fail(error, "%.60s is too large: a network may have %s router ports", topology->name,
                    count_text(MOST_LINKS).text);
    return true;
}

static bool parse_option(const struct topology *topology, char *word, struct shape_option *options,
                         GError **error)
{
    g_auto(GStrv) halves = g_strsplit(word, "=", 2);
    g_autoptr(GString) names = g_string_new(NULL);
    for (struct shape_option *option = options; option && option->name; option++) {
        g_string_append_printf(names, "%s%s=N", names->len ? ", " : "", option->name);
        if (g_strv_length(halves) != 2 || g_ascii_strcasecmp(g_strstrip(halves[0]), option->name) != 0)
            continue;
        if (!parse_number(g_strstrip(halves[1]), option->least, option->most, &option->value, error))
            return false;
        return !option->whole || option->value == floor(option->value) ||
               fail(error, "%s must be a whole number", option->name);
    }
    return fail(error, "%s takes %s%s%s, not '%.40s'", topology->kind->name,
                topology->node_count ? "a node count" : "", topology->node_count && names->len ? " and " : "",
                names->str, word);
}

bool parse_options(const struct topology *topology, char **words, struct shape_option *options,
                   GError **error)
{
    for (; *words; words++) {
        if (!parse_option(topology, *words, options, error)) {
            g_prefix_error(error, "%.60s: ", topology->name);
            return false;
        }
    }
    return true;
}

bool parse_count(struct topology *topology, const char *shape, struct shape_option *options, GError **error)
{
    g_auto(GStrv) words = g_strsplit(shape, ",", 16);
    int64_t count;
    if (!*words || !parse_integer(g_strstrip(*words), 1, INT64_MAX, &count, NULL))
        return fail(error, "'%.60s' needs a node count, as in %s", topology->name, topology->kind->example);
    if (!check_size(topology, count, 0, error))
        return false;
    topology->node_count = (int32_t)count;
    return parse_options(topology, words + 1, options, error);
}

int parse_sides(const struct topology *topology, const char *shape, int32_t *size, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(shape, "xX", MOST_DIMENSIONS + 1);
    int dimensions = (int)g_strv_length(words);
    bool valid = dimensions >= 1 && dimensions <= MOST_DIMENSIONS;
    for (int d = 0; valid && d < dimensions; d++) {
        int64_t side = 0;
        valid = parse_integer(g_strstrip(words[d]), 1, INT32_MAX, &side, NULL);
        size[d] = (int32_t)side;
    }
    if (valid)
        return dimensions;
    (void)fail(error, "'%.60s' is not a shape such as %s, with up to %d sides of 1 or more", topology->name,
               topology->kind->example, MOST_DIMENSIONS);
    return 0;
}

bool graph_start(struct topology *topology, int64_t routers, int32_t nodes_each, int64_t links,
                 GError **error)
{
    if (!check_size(topology, topology->node_count, MAX(links, routers), error))
        return false;
    topology->router_count = (int32_t)routers;
    topology->links = g_new(struct link, MAX(1, links)); /* never NULL, even for a lone switch */
    topology->router_of = g_new(router_id, topology->node_count);
    for (node_id node = 0; node < topology->node_count; node++)
        topology->router_of[node] = node / nodes_each;
    return true;
}

void graph_add_link(struct topology *topology, router_id from, router_id to)
{
    topology->links[topology->link_count++] = (struct link){.from = from, .to = to, .back = NO_LINK};
}

void graph_add_cable(struct topology *topology, router_id one, router_id other)
{
    link_id link = topology->link_count;
    graph_add_link(topology, one, other);
    graph_add_link(topology, other, one);
    topology->links[link].back = link + 1;
    topology->links[link + 1].back = link;
}

void graph_finish(struct topology *topology)
{
    g_autofree struct link *added = topology->links;
    g_autofree link_id *place = g_new(link_id, topology->link_count);
    link_id *first = topology->first_link = g_new0(link_id, topology->router_count + 1);
    for (link_id link = 0; link < topology->link_count; link++)
        place[link] = first[added[link].from + 1]++;
    for (router_id r = 0; r < topology->router_count; r++)
        first[r + 1] += first[r];
    topology->links = g_new(struct link, MAX(1, topology->link_count));
    for (link_id link = 0; link < topology->link_count; link++) {
        struct link moved = added[link];
        if (moved.back != NO_LINK)
            moved.back = first[moved.to] + place[moved.back];
        topology->links[first[moved.from] + place[link]] = moved;
    }
}

struct link_speed *graph_speed(struct topology *topology, link_id link)
{
    if (!topology->speeds) {
        topology->speeds = g_new(struct link_speed, topology->link_count);
        for (link_id each = 0; each < topology->link_count; each++)
            topology->speeds[each] = (struct link_speed){.width = 1, .slowdown = 1};
    }
    return &topology->speeds[link];
}
