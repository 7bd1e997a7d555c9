/* The PEs, and what became of the dead ones. */
#include "shell/output.h"
#include "shell/pe_map.h"
#include "shell/report/sections.h"

/* A list for each key, in place of an object for each PE, which would be ten times the size. */
json_t *report_pes(const struct history *history)
{
    const struct machine *machine = history->machine;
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
    json_object_set(picture, "deaths", history->deaths);
    json_object_set_new(picture, "mapped", json_real(in_seconds(history->mapped_ns)));
    return picture;
}
