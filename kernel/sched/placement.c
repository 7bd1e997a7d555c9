#include "kernel/sched/placement.h"

#include "kernel/boot.h"

static void allowed(struct ranges *out, const struct grm *grm, const struct app *app,
                    const struct ranges *among)
{
    const struct label *own = app->label ? labels_find(grm->labels, app->label) : NULL;
    if (own)
        ranges_intersect(out, among, &own->pes);
    else if (!app->label)
        ranges_add_all(out, among);
    for (unsigned i = 0; !app->label && i < grm->labels->len; i++) {
        const struct label *label = &g_array_index(grm->labels, struct label, i);
        if (label->hard)
            ranges_remove_all(out, &label->pes);
    }
    if (app->wanted_base >= 0) {
        ranges_remove(out, (struct range){0, app->wanted_base});
        ranges_remove(out, (struct range){app->wanted_base + app->size, MOST_NODES});
    }
}

static logical_pe find_command_pe(const struct machine *machine)
{
    const struct node *best = NULL;
    for (logical_pe pe = machine->pool_size; pe < machine->count; pe++) {
        const struct node *node = machine->map[pe];
        if (node->role == ROLE_CMD && !node->down && (!best || node->processes < best->processes))
            best = node;
    }
    return best ? best->logical : -1;
}

logical_pe placement_find(const struct grm *grm, const struct app *app, const struct ranges *among)
{
    if (app->on_command_pe)
        return find_command_pe(grm->machine);
    if (among->total < app->size)
        return -1;
    AUTO_RANGES open = {0};
    allowed(&open, grm, app, among);
    return ranges_first_fit(&open, app->size);
}

static int32_t longest_allowed(const struct grm *grm, const struct app *app, const struct ranges *among)
{
    AUTO_RANGES open = {0};
    allowed(&open, grm, app, among);
    return ranges_longest(&open);
}

bool placement_check_healthy(const struct grm *grm, const struct app *app, GError **error)
{
    int32_t pool = grm->machine->layout.apps;
    struct ranges all = {&(struct range){0, pool}, 1, 1, pool};
    if (app->on_command_pe || placement_find(grm, app, &all) >= 0)
        return true;
    if (app->label && !labels_find(grm->labels, app->label))
        return fail(error, "no PE has the label '%s'; 'pools' lists the labels", app->label);
    if (app->size > pool)
        return fail(
            error,
            "%d PEs are wanted, but %s has only %d application PEs; 't3e -m t3e:%d' boots a larger one",
            app->size, grm->machine->name, pool, app->size);
    if (app->wanted_base >= 0)
        return fail(error, "PEs %d-%d are not all application PEs %s%s", app->wanted_base,
                    app->wanted_base + app->size - 1, app->label ? "with the label " : "without a hard label",
                    app->label ? app->label : "");
    return fail(error, "%d consecutive PEs are wanted, but %s%s only %d", app->size,
                app->label ? app->label : "hard labels leave", app->label ? " has" : "",
                longest_allowed(grm, app, &all));
}

static char *name_down_pes(const struct machine *machine, const struct ranges *among)
{
    enum { MOST_NAMED = 4 };
    GString *text = g_string_new(NULL);
    int count = 0;
    RANGES_EACH (among, pe) {
        if (machine->map[pe]->down && count++ < MOST_NAMED)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                                   node_name(machine, machine->map[pe]).text);
    }
    if (count > MOST_NAMED)
        g_string_append_printf(text, " and %d more", count - MOST_NAMED);
    g_string_append(text, count == 1 ? " is down" : " are down");
    return g_string_free(text, count == 0);
}

bool placement_check_now(const struct grm *grm, const struct app *app, GError **error)
{
    const struct machine *machine = grm->machine;
    if (!placement_check_healthy(grm, app, error) || !machine_check_alive(machine, error))
        return false;
    if (placement_find(grm, app, &grm->up) >= 0)
        return true;
    if (app->on_command_pe)
        return fail(error, "no command PE is up; 'repair all' and 'reboot' bring them back");
    AUTO_RANGES wanted = {0};
    allowed(&wanted, grm, app,
            &(struct ranges){&(struct range){0, machine->pool_size}, 1, 1, machine->pool_size});
    g_autofree char *down = name_down_pes(machine, &wanted);
    int32_t longest = longest_allowed(grm, app, &grm->up);
    if (down && ranges_longest(&wanted) >= app->size)
        return fail(error,
                    "%d consecutive PEs are wanted, but %s and the longest run is %d; 'reboot' maps in a hot "
                    "spare if one is left",
                    app->size, down, longest);
    return fail(error,
                "%d consecutive PEs are wanted, but the hot spares ran out and the longest run is %d; "
                "'repair all' and 'reboot' restore the pool",
                app->size, longest);
}

char *placement_explain(const struct grm *grm, const struct app *app)
{
    g_autoptr(GError) error = NULL;
    if (grm->machine->state == MACHINE_BOOTING)
        return g_strdup("the system is rebooting");
    if (!placement_check_now(grm, app, &error))
        return g_strdup(error->message);
    if (!app->considered)
        return g_strdup("its request is on the way to the GRM");
    if (placement_find(grm, app, &grm->free) < 0)
        return g_strdup_printf("it needs %d consecutive PEs, and the longest free run open to it is %d",
                               app->size, longest_allowed(grm, app, &grm->free));
    return g_strdup_printf("it fits, but under %s it must not delay those before it", grm->policy->name);
}
