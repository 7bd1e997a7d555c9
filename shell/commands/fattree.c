/* fattree: designs a two-level fat tree, prices it, and writes it as a machine file. */
#include "shell/outfile.h"
#include "shell/output.h"
#include "torus/designer.h"
#include "torus/topology.h"

#include <math.h>

enum { MOST_DESIGNED_NODES = 100 * 1000 * 1000, MOST_BOOTED_NODES = MOST_NODES / 2 };

/* What users may give for each switch, and have added up. */
static const struct total {
    const char *key, *heading, *edge_option, *core_option, *cable_option;
    int width;
} totals[] = {
    {"rack_units", "UNITS", "edge-units", "core-units", NULL, 6},
    {"weight_kg", "KG", "edge-weight", "core-weight", NULL, 7},
    {"cost", "COST", "edge-cost", "core-cost", "cable-cost", 11},
};

enum { TOTALS = G_N_ELEMENTS(totals), NOT_GIVEN = -1 };

struct brief {
    int64_t nodes, edge_ports, core_ports;
    double blocking; /* or 0 */
    struct rates {
        double edge, core, cable;
    } rates[TOTALS];
};

/* "4" or "4:1". */
static bool read_blocking(const char *text, double *blocking, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(text, ":", 2);
    double up = 1;
    if (halves[0] && parse_number(halves[0], 0, MOST_SWITCH_PORTS, blocking, NULL) &&
        (!halves[1] || parse_number(halves[1], 1, MOST_SWITCH_PORTS, &up, NULL)) && (*blocking /= up) >= 1)
        return true;
    return fail_usage(
        error, "--blocking: '%.40s' is not a ratio of links down to links up from 1 to %d, such as 4 or 4:1",
        text, MOST_SWITCH_PORTS);
}

/* Switches of the same size are taken to be the same, so one figure will do for both. */
static bool read_rates(const struct call *call, const struct total *total, bool same, struct rates *rates,
                       GError **error)
{
    static const double most = 1e9;
    *rates = (struct rates){NOT_GIVEN, NOT_GIVEN, 0};
    if (!option_number(call, total->edge_option, 0, most, &rates->edge, error) ||
        !option_number(call, total->core_option, 0, most, &rates->core, error) ||
        (total->cable_option && !option_number(call, total->cable_option, 0, most, &rates->cable, error)))
        return false;
    if (same && rates->edge < 0)
        rates->edge = rates->core;
    if (same && rates->core < 0)
        rates->core = rates->edge;
    if ((rates->edge < 0) == (rates->core < 0) && (rates->edge >= 0 || rates->cable == 0))
        return true;
    return fail_usage(error, "--%s is missing, without which the total would be too low",
                      rates->edge < 0 ? total->edge_option : total->core_option);
}

static bool read_brief(const struct call *call, struct brief *brief, GError **error)
{
    if (!option_integer(call, "nodes", 1, MOST_DESIGNED_NODES, &brief->nodes, error) ||
        !option_integer(call, "edge-ports", 2, MOST_SWITCH_PORTS, &brief->edge_ports, error) ||
        !option_integer(call, "core-ports", 2, MOST_SWITCH_PORTS, &brief->core_ports, error) ||
        (option_given(call, "blocking") &&
         !read_blocking(option_text(call, "blocking"), &brief->blocking, error)))
        return false;
    if (!brief->nodes || !brief->edge_ports)
        return fail_usage(error, "--%s is missing; try: fattree --nodes 10240 --edge-ports 648 --blocking 4",
                          brief->nodes ? "edge-ports" : "nodes");
    if (option_given(call, "output") && !option_given(call, "blocking"))
        return fail_usage(error, "a machine file holds one design, so -o needs --blocking");
    brief->core_ports = brief->core_ports ? brief->core_ports : brief->edge_ports;
    for (int i = 0; i < TOTALS; i++) {
        if (!read_rates(call, &totals[i], brief->edge_ports == brief->core_ports, &brief->rates[i], error))
            return false;
    }
    return true;
}

static struct design design_for(const struct brief *brief, double blocking)
{
    return design_tree((int32_t)brief->nodes, (int32_t)brief->edge_ports, (int32_t)brief->core_ports,
                       blocking);
}

static bool is_possible(struct design design)
{
    return design.edge_switches == 1 || design.core_switches;
}

static json_t *describe(const struct brief *brief, double blocking)
{
    struct design design = design_for(brief, blocking);
    struct wide_cables wide = design_wide_cables(design);
    json_t *row =
        json_pack("{s:f, s:i, s:i, s:i, s:i, s:i, s:I, s:i, s:I}", "blocking", blocking, "edge_switches",
                  design.edge_switches, "core_switches", design.core_switches, "nodes_per_edge", design.down,
                  "uplinks", design.up, "bundle", design.bundle, "cables", (json_int_t)design.cables,
                  "cables_12x_per_bundle", wide.per_bundle, "cables_12x", (json_int_t)wide.total);
    for (int i = 0; i < TOTALS; i++) {
        const struct rates *rates = &brief->rates[i];
        if (rates->edge >= 0)
            json_object_set_new(row, totals[i].key,
                                json_real(rates->edge * design.edge_switches +
                                          rates->core * design.core_switches +
                                          rates->cable * (double)design.cables));
    }
    return row;
}

/* The usual ratios, without those that give the design before them again. */
static void list_alternatives(const struct brief *brief, json_t *list)
{
    static const double ratios[] = {1, 1.5, 2, 3, 4, 5, 8, 16};
    struct design last = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++) {
        struct design design = design_for(brief, ratios[i]);
        if (is_possible(design) && (design.edge_switches != last.edge_switches || design.up != last.up))
            json_array_append_new(list, describe(brief, ratios[i]));
        last = design;
    }
}

static bool refuse_size(const struct brief *brief, GError **error)
{
    struct design design = design_for(brief, brief->blocking ? brief->blocking : 16);
    return fail(
        error,
        "two levels are too few: %s nodes need %s edge switches%s, and a core switch has only %d ports; "
        "use larger switches or more blocking, or see more levels with 'topo fattree:%d,edge=%d,core=%d'",
        count_text(brief->nodes).text, count_text(design.edge_switches).text,
        brief->blocking ? "" : " even at 16:1", (int)brief->core_ports, (int)brief->nodes,
        (int)brief->edge_ports, (int)brief->core_ports);
}

static bool write_machine(const struct brief *brief, const char *path, GError **error)
{
    if (brief->nodes > MOST_BOOTED_NODES)
        return fail(error, "a machine may have at most %s nodes, so %s was not written",
                    count_text(MOST_BOOTED_NODES).text, path);
    struct outfile file;
    if (!outfile_open(&file, path, NULL, error))
        return false;
    struct design design = design_for(brief, brief->blocking);
    char blocking[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(blocking, sizeof blocking, brief->blocking);
    fprintf(file.stream,
            "# %d edge and %d core switches. 't3e config' lists every key with its meaning.\n\n"
            "[machine]\ndescription = A fat tree of %d nodes, blocking %g:1\n\n"
            "[network]\ntopology = fattree:%d,edge=%d,core=%d,blocking=%s\n"
            "barrier = software\n"
            "# Links and nodes are as fast as a T3E's unless you set these. A link carries\n"
            "# mhz x flit_bytes MB/s, and node_bandwidth is in MB/s too.\n"
            "# mhz = 625\n# flit_bytes = 8\n# node_bandwidth = 4000\n",
            design.edge_switches, design.core_switches, (int)brief->nodes, brief->blocking, (int)brief->nodes,
            (int)brief->edge_ports, (int)brief->core_ports, blocking);
    return outfile_commit(&file, error);
}

static bool run(struct call *call, GError **error)
{
    struct brief brief = {0};
    if (!read_brief(call, &brief, error))
        return false;
    json_auto_t *list = json_array();
    if (!brief.blocking)
        list_alternatives(&brief, list);
    else if (is_possible(design_for(&brief, brief.blocking)))
        json_array_append_new(list, describe(&brief, brief.blocking));
    if (!json_array_size(list))
        return refuse_size(&brief, error);
    const char *path = option_text(call, "output");
    if (path && !write_machine(&brief, path, error))
        return false;
    json_object_update_new(call->result, json_pack("{s:I, s:I, s:I}", "nodes", (json_int_t)brief.nodes,
                                                   "edge_ports", (json_int_t)brief.edge_ports, "core_ports",
                                                   (json_int_t)brief.core_ports));
    if (brief.blocking)
        json_object_update(call->result, json_array_get(list, 0));
    else
        json_object_set(call->result, "alternatives", list);
    if (path)
        json_object_set_new(call->result, "file", json_text(path));
    return true;
}

/* Ends the heading if `heading` is set, and otherwise the row. */
static void show_totals(const json_t *row, bool heading)
{
    for (int i = 0; i < TOTALS; i++) {
        if (json_object_get(row, totals[i].key))
            printf(" %*s", totals[i].width,
                   heading ? totals[i].heading : count_text(llround(get_number(row, totals[i].key))).text);
    }
    printf("%s\n", STYLE("0"));
}

static void show_design(const json_t *row, bool first)
{
    if (first) {
        printf("%sBLOCKING   EDGE  CORE  DOWN    UP BUNDLE  12X  CABLES", STYLE("1"));
        show_totals(row, true);
    }
    printf("%6.4g:1 %6lld %5lld %5lld %5lld %6lld %4lld %7s", get_number(row, "blocking"),
           get_integer(row, "edge_switches"), get_integer(row, "core_switches"),
           get_integer(row, "nodes_per_edge"), get_integer(row, "uplinks"), get_integer(row, "bundle"),
           get_integer(row, "cables_12x_per_bundle"), count_text(get_integer(row, "cables")).text);
    show_totals(row, false);
}

static void show(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    printf("%s nodes, on edge switches of %lld ports and core switches of %lld\n",
           count_text(get_integer(result, "nodes")).text, get_integer(result, "edge_ports"),
           get_integer(result, "core_ports"));
    const json_t *row;
    size_t i;
    json_array_foreach (json_object_get(result, "alternatives"), i, row)
        show_design(row, i == 0);
    if (!json_object_get(result, "alternatives"))
        show_design(result, true);
    puts("DOWN and UP are an edge switch's links. A BUNDLE joins it to one core switch,\n"
         "and needs 12X cables of three links each.");
    if (*get_text(result, "file"))
        printf("Wrote %s; boot it with t3e -m.\n", get_text(result, "file"));
}

COMMAND(
    fattree, "fattree", NULL, "Networks", "Design a two-level fat tree",
    "Without --blocking it lists the alternatives. Rack units, weight and cost are added up where you give "
    "them; for edge and core switches of the same size, one figure will do.",
    OPTIONS({"nodes", 0, "N", "nodes to connect"}, {"edge-ports", 0, "P", "ports of an edge switch"},
            {"core-ports", 0, "P", "ports of a core switch; the default is the same"},
            {"blocking", 0, "B", "links down for each link up, as 4 or 4:1"},
            {"edge-units", 0, "U", "rack units of an edge switch"},
            {"core-units", 0, "U", "rack units of a core switch"},
            {"edge-weight", 0, "KG", "weight of an edge switch"},
            {"core-weight", 0, "KG", "weight of a core switch"},
            {"edge-cost", 0, "PRICE", "price of an edge switch"},
            {"core-cost", 0, "PRICE", "price of a core switch"},
            {"cable-cost", 0, "PRICE", "price of a cable of one link"},
            {"output", 'o', "FILE", "write the design as a machine file"}),
    .needs_no_machine = true, .run = run, .show = show);
