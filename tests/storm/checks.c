#include "tests/storm/checks.h"

#include "kernel/sched/grm.h"

static bool check_map(const struct machine *machine, GError **error)
{
    /* A node has one logical number, so no two entries that pass can be the same node. */
    for (logical_pe pe = 0; pe < machine->count; pe++) {
        const struct node *node = machine->map[pe];
        if (node < machine->nodes || node >= machine->nodes + machine->count || node->logical != pe)
            return fail(error, "the logical map is no permutation at PE %d", pe);
    }
    return true;
}

/* When a replay with gangs ends, the rows beyond the machine's own go on taking turns until they are empty.
 */
static bool check_owners(const struct machine *machine, GError **error)
{
    const struct grm *grm = machine->grm;
    g_autofree unsigned *rows = g_new0(unsigned, machine->count);
    g_autofree int *awake = g_new0(int, machine->count);
    for (const GList *link = grm->running.head; link; link = link->next) {
        const struct app *app = link->data;
        if (app->place.total != app->size)
            return fail(error, "apid %d has %d PEs for %d tasks", app->apid, app->place.total, app->size);
        RANGES_EACH (&app->place, pe) {
            if (machine->map[pe]->down)
                return fail(error, "apid %d runs on PE %d, which is down", app->apid, pe);
            if (app->on_command_pe)
                continue;
            if (rows[pe] >> app->row & 1)
                return fail(error, "PE %d has two owners in row %d", pe, app->row);
            rows[pe] |= 1U << app->row;
            if ((awake[pe] += !app->suspended) > 1)
                return fail(error, "PE %d runs two applications at once", pe);
        }
    }
    return true;
}

static int64_t under_way(const struct transport *transport)
{
    int64_t count = 0;
    for (size_t i = 0; i <= transport->pair_mask; i++) {
        for (const struct message *last = transport->pairs[i]; last; last = last->next_pair) {
            for (const struct message *message = last; message; message = message->ahead)
                count++;
        }
    }
    return count;
}

static bool check_messages(const struct transport *transport, GError **error)
{
    long long missing = transport->sent - transport->delivered - transport->dropped - under_way(transport);
    return !missing || fail(error, "%lld messages are neither delivered, dropped nor under way", missing);
}

bool check_step(const struct machine *machine, GError **error)
{
    return check_map(machine, error) && check_owners(machine, error) &&
           check_messages(machine->transport, error);
}

int64_t memory_in_use(const struct machine *machine)
{
    int64_t bytes = 0;
    for (node_id i = 0; i < machine->count; i++)
        bytes += machine->nodes[i].pe->memory_used_bytes;
    return bytes;
}

/* The programs are correct and check their results, so only the storm itself may end one early. */
static bool check_fate(const struct app *app, GError **error)
{
    if (app->state == APP_EXITED ? !app->exit_status
                                 : (app->state == APP_KILLED || app->state == APP_PE_FAULT) && app->why)
        return true;
    return fail(error, "apid %d (%s) is %s with status %d: %s", app->apid, app->name,
                app_state_names[app->state], app->exit_status, app->why ? app->why : "it does not say why");
}

bool check_end(const struct machine *machine, int64_t memory_used_bytes, GError **error)
{
    for (unsigned i = 0; i < machine->grm->apps->len; i++) {
        if (!check_fate(machine->grm->apps->pdata[i], error))
            return false;
    }
    if (under_way(machine->transport))
        return fail(error, "messages are still under way");
    long long held = memory_in_use(machine) - memory_used_bytes;
    return !held || fail(error, "the PEs hold %lld bytes more than at the first boot", held);
}
