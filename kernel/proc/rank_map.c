#include "kernel/proc/rank_map.h"

static int by_position(const void *first, const void *second, void *data)
{
    const struct machine *machine = data;
    int32_t a[3], b[3];
    topology_position(machine->network->topology, machine->map[*(const logical_pe *)first]->pe->number, a);
    topology_position(machine->network->topology, machine->map[*(const logical_pe *)second]->pe->number, b);
    return a[0] != b[0] ? a[0] - b[0] : a[1] != b[1] ? a[1] - b[1] : a[2] - b[2];
}

GArray *rank_map_pes(const struct app *app)
{
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(logical_pe));
    RANGES_EACH (&app->place, pe)
        g_array_append_val(own, pe);
    if (!app->map)
        return g_steal_pointer(&own);
    if (app_box(app))
        g_array_sort_with_data(own, by_position, app->machine);
    GArray *pes = g_array_new(false, false, sizeof(logical_pe));
    for (int32_t rank = 0; rank < app->map->ranks; rank++)
        g_array_append_val(pes, g_array_index(own, logical_pe, app->map->pe_of[rank]));
    return pes;
}
