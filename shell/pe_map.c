#include "shell/pe_map.h"

#include "kernel/sched/grm.h"
#include "shell/operands.h"
#include "shell/output.h"

static json_t *describe(const struct machine *machine, const struct node *node)
{
    const struct label *label =
        node->role == ROLE_APP ? labels_at(machine->grm->labels, node->logical) : NULL;
    json_t *pe = add_position(json_pack("{s:i}", "pe", node->logical), machine, node);
    json_object_update_new(pe, json_pack("{s:s, s:s, s:s?, s:b, s:I, s:n}", "role", role_names[node->role],
                                         "state", node->down ? "down" : "up", "label",
                                         node->down ? "NUL_"
                                         : label    ? label->name
                                                    : NULL,
                                         "spare", node->spare, "memory_mb",
                                         (json_int_t)(node->pe->memory_bytes >> 20), "apid"));
    return pe;
}

void add_pe_map(json_t *result, const struct machine *machine)
{
    int up[ROLE_OS + 1] = {0}, down = 0;
    json_t *pes = json_array();
    for (logical_pe pe = 0; pe < machine->count; pe++) {
        const struct node *node = machine->map[pe];
        json_array_append_new(pes, describe(machine, node));
        up[node->role] += !node->down;
        down += node->down;
    }
    for (const GList *link = machine->grm->running.tail; link; link = link->prev) {
        const struct app *app = link->data;
        RANGES_EACH (&app->place, pe)
            set_integer(json_array_get(pes, pe), "apid", app->apid);
    }
    json_object_set_new(result, "counts",
                        json_pack("{s:i, s:i, s:i, s:i}", "app", up[ROLE_APP], "cmd", up[ROLE_CMD], "os",
                                  up[ROLE_OS], "down", down));
    json_object_set_new(result, "pes", pes);
}
