/* machines: the bundled machine files. */
#include "kernel/machine_file.h"
#include "kernel/map.h"
#include "shell/output.h"
#include "shell/paths.h"
#include "torus/wire.h"

static const char FOLDER[] = "share/t3e/machines";

static json_t *describe(const char *name, const char *folder, GError **error)
{
    struct params *params = machine_file_load(name, folder, error);
    if (!params)
        return NULL;
    struct layout layout = {0};
    struct topology *topology = layout_plan(&layout, params, error);
    json_t *row = NULL;
    if (topology) {
        struct wire wire = wire_read(params);
        row = json_pack("{s:o, s:o, s:i, s:i, s:I, s:o, s:s, s:f}", "name", json_text(name), "description",
                        json_text(params_text(params, "machine.description")), "application_pes", layout.apps,
                        "pes", topology->node_count, "mhz", (json_int_t)params_integer(params, "pe.mhz"),
                        "topology", json_text(topology->name), "network", topology->kind->name, "link_mb_s",
                        round(wire.flit_bytes * 1000 / wire.cycle_ns));
        topology_free(topology);
    }
    params_free(params);
    return row;
}

static bool run(struct call *call, GError **error)
{
    g_autofree char *folder = installed_path(FOLDER);
    g_auto(GStrv) names = call->operand_count ? g_strdupv(call->operands) : installed_names(FOLDER, ".ini");
    json_auto_t *list = json_array();
    for (char **name = names; *name; name++) {
        json_t *row = describe(*name, folder, error);
        if (!row)
            return false;
        json_array_append_new(list, row);
    }
    g_autofree char *path = call->operand_count ? machine_file_bundled(*names, folder) : NULL, *text = NULL;
    if (path && !g_file_get_contents(path, &text, NULL, error))
        return false;
    if (text)
        json_object_set_new(call->result, "text", json_text(text));
    json_object_set(call->result, "machines", list);
    return true;
}

static void show(const struct call *call, const json_t *result)
{
    if (*get_text(result, "text")) {
        fputs(get_text(result, "text"), stdout);
        return;
    }
    printf("%s%-15s %7s %5s %-8s %6s  %s%s\n", STYLE("1"), "NAME", "APP PES", "MHZ", "NETWORK", "MB/S",
           "MACHINE", STYLE("0"));
    const json_t *row;
    size_t i;
    json_array_foreach (json_object_get(result, "machines"), i, row) {
        int at = printf("%-15s %7s %5lld %-8s %6.0f  ", get_text(row, "name"),
                        count_text(get_integer(row, "application_pes")).text, get_integer(row, "mhz"),
                        get_text(row, "network"), get_number(row, "link_mb_s"));
        output_wrapped(stdout, get_text(row, "description"), at, at);
    }
    if (!call->operand_count)
        puts("t3e:N is a T3E with N application PEs. Boot any of these with t3e -m NAME.\n"
             "'machines NAME' prints its file, which marks the figures that are published.");
}

COMMAND(
    machines, "machines", "[NAME]", "Machine", "List the bundled machines, or print one's file",
    "To make a machine of your own: t3e machines bgl512 > my.ini, edit it, and run t3e -m my.ini. MB/S is "
    "the raw speed of a link, each way.",
    .needs_no_machine = true, .run = run, .show = show);
