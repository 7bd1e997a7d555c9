#include "kernel/sched/placement.h"

#include "kernel/sched/box.h"
#include "kernel/sched/policy.h"
#include "pe/cpu.h"

bool placement_is_particular(const struct grm *grm, const struct app *app)
{
    const struct partition *partition = site_partition_of(&grm->site, app);
    return !app->on_command_pe &&
           ((partition && partition->pes.total < grm->machine->layout.apps) || app->label ||
            app->wanted_base >= 0 || app_box(app) || app->memory_bytes > grm->small_bytes);
}

static void apply_labels(struct ranges *out, const struct grm *grm, const struct app *app,
                         const struct ranges *among)
{
    const struct label *own = app->label ? labels_find(grm->labels, app->label) : NULL;
    ranges_reset(out);
    if (own)
        ranges_intersect(out, among, &own->pes);
    else if (!app->label)
        ranges_copy(out, among);
    for (unsigned i = 0; !app->label && i < grm->labels->len; i++) {
        const struct label *label = &g_array_index(grm->labels, struct label, i);
        if (label->hard)
            ranges_remove_all(out, &label->pes);
    }
}

const struct ranges *placement_allowed(const struct grm *grm, const struct app *app,
                                       const struct ranges *among, struct ranges *scratch)
{
    if (!grm->hard_labels && !placement_is_particular(grm, app))
        return among;
    AUTO_RANGES large = {0};
    if (app->memory_bytes > grm->small_bytes && app->memory_bytes <= grm->large_bytes)
        ranges_intersect(&large, among, &grm->large);
    apply_labels(scratch, grm, app, app->memory_bytes > grm->small_bytes ? &large : among);
    const struct partition *partition = site_partition_of(&grm->site, app);
    if (partition) {
        ranges_intersect(&large, scratch, &partition->pes);
        ranges_copy(scratch, &large);
    }
    if (app->wanted_base >= 0 && !app_box(app)) {
        ranges_remove(scratch, (struct range){0, app->wanted_base});
        ranges_remove(scratch, (struct range){app->wanted_base + app->size, MOST_NODES});
    }
    return scratch;
}

const struct ranges *placement_unreserved(const struct grm *grm, const struct app *app,
                                          const struct ranges *among, struct ranges *scratch)
{
    time_ns now = grm->machine->clock->now;
    return site_unreserved(&grm->site, among, now,
                           app->state == APP_RUNNING ? app->due_ns : due_from(app, now), scratch);
}

int32_t placement_room(const struct grm *grm, const struct app *app, const struct ranges *among)
{
    AUTO_RANGES scratch = {0};
    const struct ranges *open = placement_allowed(grm, app, among, &scratch);
    if (app_box(app))
        return box_find(grm, app, open, NULL) ? app->size : 0;
    return placement_largest(grm, open);
}

bool placement_pick(const struct grm *grm, const struct app *app, const struct ranges *among,
                    struct ranges *place)
{
    if (among->total < app->size)
        return false;
    AUTO_RANGES scratch = {0};
    const struct ranges *open = placement_allowed(grm, app, among, &scratch);
    if (app_box(app))
        return box_find(grm, app, open, place);
    logical_pe base = ranges_first_fit(open, app->size);
    if (base < 0 && (!grm->rules.scattered || open->total < app->size))
        return false;
    ranges_reset(place);
    ranges_fill(place, base < 0 ? open : RANGES_OF(base, app->size), app->size);
    return true;
}

bool placement_is_possible(const struct grm *grm, const struct app *app)
{
    if (app->on_command_pe)
        return placement_command_pe(grm->machine, app->memory_bytes) >= 0;
    if (!grm->hard_labels && !placement_is_particular(grm, app))
        return app->size <= grm->largest;
    return app->size <= placement_room(grm, app, &grm->up);
}

/* Among equals the smaller PE wins, which keeps the large ones for work that needs them. */
static bool is_less_loaded(const struct node *a, const struct node *b)
{
    if (a->processes != b->processes)
        return a->processes < b->processes;
    int32_t difference = cpu_load(a->pe) - cpu_load(b->pe);
    return difference ? difference < 0 : a->pe->memory_bytes < b->pe->memory_bytes;
}

logical_pe placement_command_pe(const struct machine *machine, int64_t memory_bytes)
{
    const struct node *best = NULL;
    for (logical_pe pe = machine->pool_size; pe < machine->count; pe++) {
        const struct node *node = machine->map[pe];
        if (node->role == ROLE_CMD && !node->down && node->pe->memory_bytes >= memory_bytes &&
            (!best || is_less_loaded(node, best)))
            best = node;
    }
    return best ? best->logical : -1;
}
