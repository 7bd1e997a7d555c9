/* The PEs and the links. */
#include "shell/output.h"
#include "shell/pe_map.h"
#include "shell/report/sections.h"

enum { BUSIEST_LINKS = 12, POINTS = 200 };

/* A list for each key, in place of an object for each PE, which would be ten times the size. */
json_t *report_pes(const struct machine *machine)
{
    static const char *const keys[] = {"x",     "y",     "z",         "role", "state",
                                       "label", "spare", "memory_mb", "apid", "load"};
    json_t *picture = json_object(), *columns = json_object(), *pe;
    struct load_mark mark = {0};
    add_picture(picture, machine, &mark);
    g_free(mark.busy_ns);
    for (size_t k = 0, i; k < G_N_ELEMENTS(keys); k++) {
        json_t *column = json_array();
        json_array_foreach (json_object_get(picture, "pes"), i, pe)
            json_array_append(column, json_object_get(pe, keys[k]));
        json_object_set_new(columns, keys[k], column);
    }
    json_object_set_new(picture, "pes", columns);
    json_object_del(picture, "apps");
    return picture;
}

static int by_bytes(const void *a, const void *b, void *bytes)
{
    link_id x = *(const link_id *)a, y = *(const link_id *)b;
    int64_t difference = ((const int64_t *)bytes)[y] - ((const int64_t *)bytes)[x];
    return difference ? (difference > 0) - (difference < 0) : x - y;
}

json_t *report_links(const struct machine *machine)
{
    const struct topology *topology = machine->network->topology;
    int64_t *bytes = machine->network->link_bytes;
    g_autofree link_id *order = g_new0(link_id, topology->link_count + 1);
    for (link_id i = 0; i < topology->link_count; i++)
        order[i] = i;
    qsort_r(order, topology->link_count, sizeof *order, by_bytes, bytes);
    if (!topology->link_count || !bytes[order[0]])
        return NULL;
    json_t *busiest = json_array(), *ranked = json_array();
    for (int i = 0; i < MIN(BUSIEST_LINKS, topology->link_count) && bytes[order[i]]; i++) {
        g_autofree char *name = link_name(topology, &topology->links[order[i]]);
        json_array_append_new(busiest, json_pack("[s, I]", name, (json_int_t)bytes[order[i]]));
    }
    for (link_id i = 0; i < topology->link_count; i += topology->link_count / POINTS + 1)
        json_array_append_new(ranked, json_pack("[i, I]", i + 1, (json_int_t)bytes[order[i]]));
    return json_pack("{s:i, s:o, s:o}", "count", topology->link_count, "busiest", busiest, "ranked", ranked);
}
