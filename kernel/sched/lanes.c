#include "kernel/sched/lanes.h"

static unsigned due_position(const GArray *due, const struct app *app)
{
    unsigned low = 0, high = due->len;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        const struct due *entry = &g_array_index(due, struct due, middle);
        if (entry->when < app->due_ns || (entry->when == app->due_ns && entry->apid < app->apid))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void lanes_take(struct grm *grm, struct app *app)
{
    struct due entry = {app->due_ns, app, app->apid, app->size, app->lane};
    g_array_insert_val(grm->due, due_position(grm->due, app), entry);
    ranges_remove_all(&grm->lanes[app->lane].free, &app->place);
}

void lanes_give(struct grm *grm, struct app *app)
{
    g_array_remove_index(grm->due, due_position(grm->due, app));
    ranges_add_all(&grm->lanes[app->lane].free, &app->place);
}

void lanes_destroy(struct grm *grm)
{
    for (int32_t i = 0; i < grm->lane_count; i++)
        ranges_clear(&grm->lanes[i].free);
    g_clear_pointer(&grm->lanes, g_free);
    grm->lane_count = 0;
}

static bool fits_a_lane(const struct grm *grm, const struct app *app)
{
    return !app->on_command_pe && app->row < grm->rules.gang &&
           (grm->rules.scattered || app->place.length == 1);
}

static void add_row(struct grm *grm, int32_t row)
{
    AUTO_RANGES open = {0};
    ranges_copy(&open, &grm->up);
    for (GList *link = grm->running.head; link; link = link->next) {
        const struct app *app = link->data;
        if (app->row == row && !fits_a_lane(grm, app))
            ranges_remove_all(&open, &app->place);
    }
    int32_t count = grm->rules.scattered ? 1 : open.length;
    grm->lanes = g_renew(struct lane, grm->lanes, grm->lane_count + count);
    for (int32_t i = 0; i < count; i++) {
        struct lane *lane = &grm->lanes[grm->lane_count++];
        *lane = (struct lane){.row = row};
        ranges_copy(&lane->free,
                    grm->rules.scattered ? &open : RANGES_OF(open.runs[i].first, open.runs[i].count));
    }
}

static int32_t find_lane(const struct grm *grm, const struct app *app)
{
    for (int32_t i = 0; fits_a_lane(grm, app) && i < grm->lane_count; i++) {
        if (grm->lanes[i].row == app->row && ranges_contain(&grm->lanes[i].free, app->place.runs->first))
            return i;
    }
    return -1;
}

void lanes_rebuild(struct grm *grm)
{
    lanes_destroy(grm);
    g_array_set_size(grm->due, 0);
    for (int32_t row = 0; row < grm->rules.gang; row++)
        add_row(grm, row);
    for (GList *link = grm->running.head; link; link = link->next) {
        struct app *app = link->data;
        if ((app->lane = find_lane(grm, app)) >= 0)
            lanes_take(grm, app);
    }
}

void grm_free_pes(const struct grm *grm, struct ranges *out)
{
    ranges_copy(out, &grm->up);
    for (const GList *link = grm->running.head; link; link = link->next)
        ranges_remove_all(out, &((const struct app *)link->data)->place);
}
