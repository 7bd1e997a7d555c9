#include "kernel/proc/table.h"

/* Single processes take turns at the ids below the first application's. */
enum { APPLICATIONS = 20000 };

int32_t process_first_pid(int32_t apid)
{
    return ((apid - 1) % APPLICATIONS + 1) * PIDS_AN_APPLICATION;
}

void process_enter(struct machine *machine, struct process_entry *entry)
{
    if (!entry->first_pid)
        entry->first_pid =
            INIT_PID + 1 + (int32_t)(machine->pids_given++ % (PIDS_AN_APPLICATION - INIT_PID - 1));
    entry->link = (GList){.data = entry};
    g_queue_push_tail_link(&machine->processes, &entry->link);
    if (entry->command_pe)
        entry->command_pe->processes++;
}

void process_leave(struct machine *machine, struct process_entry *entry)
{
    g_queue_unlink(&machine->processes, &entry->link);
    if (entry->command_pe) {
        entry->command_pe->processes--;
        g_assert(entry->command_pe->processes >= 0);
    }
}

void process_move(struct process_entry *entry, struct node *to)
{
    entry->command_pe->processes--;
    entry->command_pe = to;
    to->processes++;
}

static bool runs_on(const struct process_entry *entry, const struct node *node)
{
    return entry->command_pe ? entry->command_pe == node : ranges_contain(entry->pes, node->logical);
}

/* The end of one may end others, so the search starts again after each. */
static void hear(struct machine *machine, G_GNUC_UNUSED void *state, const struct notice *notice)
{
    if (notice->kind != NOTICE_PE_DOWN && notice->kind != NOTICE_STOPPING)
        return;
    const struct node *node = notice->kind == NOTICE_PE_DOWN ? notice->node : NULL;
    for (GList *link = machine->processes.head; link;) {
        struct process_entry *entry = link->data;
        link = link->next;
        if (!node ||
            (runs_on(entry, node) && !(entry->body->outlives && entry->body->outlives(entry, node)))) {
            entry->body->lose(entry, node);
            link = machine->processes.head;
        }
    }
}

/* Before the GRM, which then finds the PEs free. */
MACHINE_PART(table_part, "processes", -1, .hear = hear);
