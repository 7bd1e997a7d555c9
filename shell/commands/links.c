/* links: what each link has carried. */
#include "shell/csv.h"
#include "shell/operands.h"
#include "shell/outfile.h"
#include "shell/output.h"
#include "torus/wire.h"

enum { LINKS_SHOWN = 10 };

static json_t *describe_links(const struct machine *machine, const struct link_load *loads,
                              time_ns elapsed_ns)
{
    const struct topology *topology = machine->network->topology;
    double cycle_ns = machine->network->wire.cycle_ns;
    json_t *links = json_array();
    for (link_id id = 0; id < topology->link_count; id++) {
        const struct link *link = &topology->links[id];
        double busy_ns = (double)loads[id].flits * cycle_ns * link_flit_cycles(topology, id);
        json_t *row = json_pack(
            "{s:s, s:s, s:s, s:I, s:f}", "from", topology_router_name(topology, link->from).text, "to",
            topology_router_name(topology, link->to).text, "port", topology_port_name(topology, id).text,
            "bytes", (json_int_t)loads[id].bytes, "busy", MIN(1, busy_ns / (double)MAX(1, elapsed_ns)));
        if (link->down)
            json_object_set_new(row, "down", json_true());
        if (link_slowdown(topology, id) > 1)
            json_object_set_new(row, "slow", json_real(link_slowdown(topology, id)));
        json_array_append_new(links, row);
    }
    return links;
}

static bool write_csv(const json_t *links, const char *path, GError **error)
{
    __attribute__((cleanup(outfile_discard))) struct outfile file = {0};
    if (!outfile_open(&file, path, NULL, error))
        return false;
    fputs("from,to,bytes,busy\n", file.stream);
    const json_t *row;
    size_t i;
    json_array_foreach (links, i, row) {
        csv_write_text(file.stream, get_text(row, "from"));
        fputc(',', file.stream);
        csv_write_text(file.stream, get_text(row, "to"));
        fprintf(file.stream, ",%lld,%.6g\n", get_integer(row, "bytes"), get_number(row, "busy"));
    }
    return outfile_commit(&file, error);
}

static bool run(struct call *call, GError **error)
{
    const struct machine *machine = call->session->machine;
    const struct link_ledger *ledger = &machine->network->ledger;
    const char *apid = option_text(call, "apid"), *path = option_text(call, "output");
    const struct app *app = apid ? parse_apid(machine, apid, error) : NULL;
    if (apid && !app)
        return false;
    g_autofree struct link_load *total = app ? NULL : ledger_total(ledger);
    const struct link_load *loads = app ? ledger_loads_of(ledger, app->apid) : total;
    if (!loads)
        return fail(error,
                    "application %.20s has no loads: it has not run a program, or too many have run since",
                    apid);
    time_ns elapsed_ns = app ? app_elapsed(app) : machine->clock->now;
    json_auto_t *links = describe_links(machine, loads, elapsed_ns);
    if (path && !write_csv(links, path, error))
        return false;
    if (app)
        set_integer(call->result, "apid", app->apid);
    set_integer(call->result, "elapsed_ns", elapsed_ns);
    json_object_set(call->result, "links", links);
    return true;
}

static int by_load(const void *a, const void *b)
{
    double one = get_number(*(json_t *const *)a, "busy"), other = get_number(*(json_t *const *)b, "busy");
    return (one < other) - (one > other);
}

static void show(const struct call *call, const json_t *result)
{
    const json_t *links = json_object_get(result, "links");
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    json_t *row;
    size_t i;
    json_array_foreach (links, i, row) {
        if (get_number(row, "busy") > 0)
            g_ptr_array_add(used, row);
    }
    g_ptr_array_sort(used, by_load);
    printf("%s of %s one-way links carried traffic in %s.\n", count_text(used->len).text,
           count_text((int64_t)json_array_size(links)).text,
           duration_text(get_integer(result, "elapsed_ns")).text);
    if (used->len)
        printf("%s%-20s %-5s %-20s %18s %6s%s\n", STYLE("1"), "FROM", "PORT", "TO", "BYTES", "BUSY",
               STYLE("0"));
    for (i = 0; i < MIN(used->len, LINKS_SHOWN); i++) {
        row = used->pdata[i];
        printf("%-20s %-5s %-20s %18s %5.1f%%%s\n", get_text(row, "from"), get_text(row, "port"),
               get_text(row, "to"), count_text(get_integer(row, "bytes")).text, 100 * get_number(row, "busy"),
               json_object_get(row, "down")   ? " down"
               : json_object_get(row, "slow") ? " slow"
                                              : "");
    }
    if (option_given(call, "output"))
        printf("Wrote %s.\n", option_text(call, "output"));
    else if (used->len > LINKS_SHOWN)
        puts("These are the busiest; --json and -o FILE.csv give them all.");
}

COMMAND(
    links, "links", "", "Networks", "What each link has carried",
    "BYTES is payload. BUSY is the share of the time since the machine started, or of the application's run, "
    "that the link needs at its present speed for those bytes and their headers.",
    OPTIONS({"apid", 0, "APID", "only the messages of this application"},
            {"output", 'o', "FILE", "write every link, as CSV"}),
    .run = run, .show = show);
