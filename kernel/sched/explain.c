/* Why an application cannot run, or does not yet. */
#include "kernel/boot.h"
#include "kernel/proc/rank_map.h"
#include "kernel/sched/plan.h"
#include "pe/units.h"

static const char *consecutive(const struct grm *grm)
{
    return grm->rules.scattered ? "" : "consecutive ";
}

static const char *the_room(const struct grm *grm)
{
    return grm->rules.scattered ? "the number open to it" : "the longest run";
}

static struct short_text sides_text(const int32_t sides[3])
{
    struct short_text text;
    g_snprintf(text.text, sizeof text.text, "%dx%dx%d", sides[0], sides[1], MAX(1, sides[2]));
    return text;
}

static bool check_command_memory(const struct machine *machine, const struct app *app, GError **error)
{
    int64_t most = 0;
    for (node_id i = machine->layout.apps; i < machine->layout.apps + machine->layout.commands; i++)
        most = MAX(most, machine->nodes[i].pe->memory_bytes);
    return app->memory_bytes <= most ||
           fail(error, "%s of memory is wanted, but the largest command PE has %s",
                size_text(app->memory_bytes).text, size_text(most).text);
}

bool placement_check_healthy(const struct grm *grm, const struct app *app, GError **error)
{
    if (app->on_command_pe)
        return check_command_memory(grm->machine, app, error);
    if (!site_check_request(grm, app, error))
        return false;
    const struct partition *partition = site_partition_of(&grm->site, app);
    int32_t pool = grm->machine->layout.apps, room = placement_room(grm, app, RANGES_OF(0, pool));
    if (room >= app->size)
        return true;
    if (app->label && !labels_find(grm->labels, app->label))
        return fail(error, "no PE has the label '%s'; 'pools' lists the labels", app->label);
    if (app->size > pool)
        return fail(
            error,
            "%d PEs are wanted, but %s has only %d application PEs; 't3e -m t3e:%d' boots a larger one",
            app->size, grm->machine->name, pool, app->size);
    if (app_box(app))
        return fail(error, "no box of %s%s fits among the PEs that are open to it; all of %s is %s",
                    sides_text(app_box(app)).text, app->wanted_base >= 0 ? " with that corner" : "",
                    grm->machine->name, sides_text(grm->machine->network->topology->size).text);
    if (app->memory_bytes > grm->small_bytes)
        return fail(error,
                    "%d %sPEs with %s of memory are wanted, but only %d such are open to it; most have %s",
                    app->size, consecutive(grm), size_text(app->memory_bytes).text, room,
                    size_text(grm->small_bytes).text);
    if (partition)
        return fail(error, "%d %sPEs are wanted, but only %d of partition %s are open to it", app->size,
                    consecutive(grm), room, partition->name);
    if (app->wanted_base >= 0)
        return fail(error, "PEs %d-%d are not all application PEs %s%s", app->wanted_base,
                    app->wanted_base + app->size - 1, app->label ? "with the label " : "without a hard label",
                    app->label ? app->label : "");
    return fail(error, "%d %sPEs are wanted, but %s%s only %d", app->size, consecutive(grm),
                app->label ? app->label : "hard labels leave", app->label ? " has" : "", room);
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
    if (placement_is_possible(grm, app))
        return true;
    if (app->on_command_pe)
        return fail(error, "no command PE%s is up; 'repair all' and 'reboot' bring them back",
                    app->memory_bytes > grm->small_bytes ? " with that much memory" : "");
    AUTO_RANGES scratch = {0};
    const struct ranges *pool = RANGES_OF(0, machine->pool_size);
    g_autofree char *down = name_down_pes(machine, placement_allowed(grm, app, pool, &scratch));
    if (app_box(app))
        return fail(error, "no box of %s fits, since %s; 'repair all' and 'reboot' restore the pool",
                    sides_text(app_box(app)).text, down ? down : "faults have changed the pool");
    int32_t room = placement_room(grm, app, &grm->up);
    if (down && placement_room(grm, app, pool) >= app->size)
        return fail(error,
                    "%d %sPEs are wanted, but %s and %s is %d; 'reboot' maps in a hot spare if one is left",
                    app->size, consecutive(grm), down, the_room(grm), room);
    return fail(error,
                "%d %sPEs are wanted, but the hot spares ran out and %s is %d; 'repair all' and 'reboot' "
                "restore the pool",
                app->size, consecutive(grm), the_room(grm), room);
}

static char *explain_order(const struct grm *grm, const struct app *app)
{
    const struct partition *partition = site_partition_of(&grm->site, app);
    struct grm in_pool = *grm;
    in_pool.site.pool = partition ? partition->pool : -1;
    const struct app *head = grm_head(&in_pool);
    const char *policy = grm->rules.policy->name;
    if (app->booking && app->booking->start_ns < FOREVER)
        return g_strdup_printf("it fits, but under %s it would delay a reservation; its own is at %s", policy,
                               duration_text(app->booking->start_ns).text);
    if (!head || head == app || grm_is_busy(grm))
        return g_strdup_printf("it fits, but under %s it must not delay others", policy);
    return g_strdup_printf("it fits, but under %s it must not delay apid %d%s", policy, head->apid,
                           app->limit_ns || g_str_equal(policy, "fcfs") ? "" : ", and it has no --time");
}

/* The first that is in its way. */
static char *explain_reservation(const struct grm *grm, const struct app *app)
{
    for (unsigned i = 0; i < grm->site.reservations->len; i++) {
        const struct reservation *each = &g_array_index(grm->site.reservations, struct reservation, i);
        AUTO_RANGES scratch = {0};
        if (each->from_ns < due_from(app, grm->machine->clock->now) &&
            placement_allowed(grm, app, RANGES_OF(each->pes.first, each->pes.count), &scratch)->total)
            return g_strdup_printf("PEs %d-%d are reserved from %s until %s, and %s", each->pes.first,
                                   range_end(each->pes) - 1, duration_text(each->from_ns).text,
                                   duration_text(each->until_ns).text,
                                   app->limit_ns ? "it would not end before that" : "it has no --time");
    }
    return NULL;
}

char *placement_explain_room(const struct grm *grm, const struct app *app)
{
    int32_t room = 0, free = 0, unreserved = 0;
    for (int32_t i = 0; i < grm->lane_count; i++) {
        AUTO_RANGES scratch = {0};
        room = MAX(room, placement_room(grm, app, &grm->lanes[i].free));
        free = MAX(free, placement_allowed(grm, app, &grm->lanes[i].free, &scratch)->total);
        unreserved =
            MAX(unreserved,
                placement_room(grm, app, placement_unreserved(grm, app, &grm->lanes[i].free, &scratch)));
    }
    if (room >= app->size || (free >= app->size && grm_counts_suffice(grm)))
        return unreserved < app->size ? explain_reservation(grm, app) : NULL;
    const struct partition *partition = site_partition_of(&grm->site, app);
    g_autofree char *where = partition ? g_strconcat(" of partition ", partition->name, NULL) : g_strdup("");
    if (app_box(app))
        return g_strdup_printf("it needs a box of %s PEs%s, and none is free%s",
                               sides_text(app_box(app)).text, where,
                               grm->rules.scattered ? "" : " within one run of free PEs");
    if (grm->rules.scattered)
        return g_strdup_printf("it needs %d PEs%s, and %d that are open to it are free", app->size, where,
                               room);
    return g_strdup_printf("it needs %d consecutive PEs%s, and the longest free run open to it is %d%s",
                           app->size, where, room,
                           free >= app->size ? "; 'migrate' could join the holes" : "");
}

char *placement_explain(const struct grm *grm, const struct app *app)
{
    g_autoptr(GError) error = NULL;
    char *hold;
    if (grm->machine->state == MACHINE_BOOTING)
        return g_strdup("the system is rebooting");
    if (!placement_check_now(grm, app, &error))
        return g_strdup(error->message);
    if (site_holds(grm, app, &hold))
        return hold;
    if (!app->considered || app->on_command_pe)
        return g_strdup("its request is on the way to the GRM");
    return placement_explain_room(grm, app) ?: explain_order(grm, app);
}
