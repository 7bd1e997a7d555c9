/* The sizes of the pools. */
#include "kernel/map.h"
#include "torus/topologies/t3e.h"

PARAM(description, "machine.description", PARAM_TEXT, "", "One line about the machine");
PARAM(shape, "network.topology", PARAM_TEXT, "auto", "KIND:SHAPE; auto is a T3E torus that holds the pools");
PARAM(apps, "pools.application", PARAM_INTEGER, "auto", "Application PEs; auto is all that the others leave",
      .least = 1, .most = MOST_NODES / 2);
PARAM(commands, "pools.command", PARAM_INTEGER, "auto",
      "Command PEs, with the spares; auto is 1 for 24 others, at least 16. Positions left over join them",
      .least = 1, .most = MOST_NODES / 4);
PARAM(os, "pools.os", PARAM_INTEGER, "auto", "OS PEs; auto is 1 for 48 others, at least 4", .least = 1,
      .most = MOST_NODES / 8);
PARAM(spares, "pools.spares", PARAM_INTEGER, "auto",
      "Command PEs that are hot spares, in whole groups of 4; auto is half", .most = MOST_NODES / 8);

PARAM(
    support, "pools.support", PARAM_CHOICE, "auto",
    "Whether command and OS PEs are among the topology's nodes, or extra ones on its routers; auto is inside "
    "on a T3E's torus only",
    .choices = "auto|inside|extra");

enum { MOST_PES = 600000 };

static int32_t given_or(const struct params *params, const char *name, int32_t otherwise)
{
    int64_t value = params_integer(params, name);
    return value == PARAM_AUTO ? otherwise : (int32_t)value;
}

static void plan_support(struct layout *layout, const struct params *params, int32_t served)
{
    layout->os = given_or(params, "pools.os", MAX(4, served / 48));
    layout->commands = given_or(params, "pools.command", MAX(16, served / 24));
    layout->spares = given_or(params, "pools.spares", layout->commands / 2) / SPARE_GROUP * SPARE_GROUP;
    if (params_integer(params, "pools.command") == PARAM_AUTO)
        layout->commands = MAX(layout->commands, layout->spares + SPARE_GROUP);
}

static bool fit(struct layout *layout, const struct params *params, int32_t nodes, GError **error)
{
    layout->apps = given_or(params, "pools.application", nodes - layout->commands - layout->os);
    if (layout->apps < 1 || layout->apps + layout->commands + layout->os > nodes) {
        (void)fail(error, "its %d PEs cannot hold %d application, %d command and %d OS PEs", nodes,
                   MAX(1, layout->apps), layout->commands, layout->os);
        return params_blame(params, "network.topology", error);
    }
    layout->commands = nodes - layout->apps - layout->os;
    layout->first_spare = (layout->apps + SPARE_GROUP - 1) / SPARE_GROUP * SPARE_GROUP;
    int32_t room = MAX(0, nodes - layout->os - layout->first_spare) / SPARE_GROUP * SPARE_GROUP;
    if (params_integer(params, "pools.spares") != PARAM_AUTO && layout->spares > room) {
        (void)fail(error,
                   "the %d command PEs hold only %d spares in aligned groups of 4; raise pools.command",
                   layout->commands, room);
        return params_blame(params, "pools.spares", error);
    }
    layout->spares = MIN(layout->spares, room);
    return true;
}

static bool support_is_extra(const struct topology *topology, const struct params *params)
{
    if (params_is(params, "pools.support", "auto"))
        return !g_str_equal(topology->kind->name, "t3e");
    return params_is(params, "pools.support", "extra");
}

static bool populate(struct layout *layout, struct topology *topology, const struct params *params,
                     GError **error)
{
    int32_t nodes = topology->node_count;
    if (!layout->apps)
        plan_support(layout, params, given_or(params, "pools.application", nodes));
    int32_t extra = support_is_extra(topology, params) ? layout->commands + layout->os : 0;
    if (nodes + extra > MOST_PES) {
        (void)fail(error, "%s PEs are more than the %s that a machine may have",
                   count_text(nodes + extra).text, count_text(MOST_PES).text);
        return params_blame(params, "network.topology", error);
    }
    if (extra)
        topology_add_service_nodes(topology, extra);
    return fit(layout, params, topology->node_count, error);
}

struct topology *layout_plan(struct layout *layout, const struct params *params, GError **error)
{
    g_autofree char *name = g_strdup(params_text(params, "network.topology"));
    if (g_ascii_strcasecmp(name, "auto") == 0) {
        layout->apps = given_or(params, "pools.application", 64);
        plan_support(layout, params, layout->apps);
        g_free(name);
        bool inside = !params_is(params, "pools.support", "extra");
        name = t3e_topology_for(layout->apps + (inside ? layout->commands + layout->os : 0));
    }
    struct topology *topology = topology_new(name, error);
    if (!topology)
        params_blame(params, "network.topology", error);
    else if (!populate(layout, topology, params, error))
        g_clear_pointer(&topology, topology_free);
    return topology;
}
