/* reboot, and what it did to the map. */
#include "kernel/boot.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"

static bool run(struct call *call, G_GNUC_UNUSED GError **error)
{
    struct machine *machine = call->session->machine;
    g_autofree struct node *before = g_memdup2(machine->nodes, machine->count * sizeof *before);
    machine_reboot(machine);
    json_t *remapped = json_array();
    for (logical_pe pe = 0; pe < machine->count; pe++) {
        const struct node *node = machine->map[pe], *old = &before[node - machine->nodes];
        if (old->logical == pe && old->role == node->role)
            continue;
        json_t *entry = add_position(json_object(), machine, node);
        json_object_update_new(entry, json_pack("{s:i, s:i, s:s, s:s, s:s}", "from", old->logical, "to", pe,
                                                "role", role_names[node->role], "old_role",
                                                role_names[old->role], "state", node->down ? "down" : "up"));
        json_array_append_new(remapped, entry);
    }
    json_object_set_new(call->result, "remapped", remapped);
    call->pending = true;
    return true;
}

static bool ready(const struct call *call)
{
    return call->session->machine->state != MACHINE_BOOTING;
}

static bool finish(struct call *call, GError **error)
{
    const struct machine *machine = call->session->machine;
    if (call->cut_short)
        return fail(error, "the reboot was not waited for");
    set_message(call, "%s is up again at %s, with %d application PEs.", machine->name,
                duration_text(machine->clock->now).text, machine->pool_size);
    return machine->state != MACHINE_HALTED ||
           fail(error,
                "the system is halted because OS %s is down and no command PE is left for its servers; "
                "'repair all' mends the PEs for the next boot",
                node_name(machine, machine->halted_by).text);
}

static void show(const struct call *call, const json_t *result)
{
    const json_t *entry;
    size_t i, renumbered = 0;
    show_message(call, result);
    json_array_foreach (json_object_get(result, "remapped"), i, entry) {
        bool down = g_str_equal(get_text(entry, "state"), "down");
        if (!down && g_str_equal(get_text(entry, "role"), get_text(entry, "old_role"))) {
            renumbered++;
            continue;
        }
        printf("  (%lld,%lld,%lld)\t%s %lld -> %s %lld\n", get_integer(entry, "x"), get_integer(entry, "y"),
               get_integer(entry, "z"), get_text(entry, "old_role"), get_integer(entry, "from"),
               down ? "down" : get_text(entry, "role"), get_integer(entry, "to"));
    }
    if (renumbered)
        printf("  and %zu more have new numbers but the same roles\n", renumbered);
}

COMMAND(reboot, "reboot", NULL, "Faults", "Kill what runs, map dead PEs onto hot spares, and boot",
        "Queued applications stay queued. It takes boot.time.", .run = run, .ready = ready, .finish = finish,
        .show = show);
