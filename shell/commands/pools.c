/* pools and setlabel. */
#include "kernel/sched/grm.h"
#include "pe/units.h"
#include "shell/output.h"

static json_t *describe(const char *name, const char *kind, const struct ranges *pes, const struct ranges *up,
                        const struct ranges *free)
{
    AUTO_RANGES own_up = {0};
    AUTO_RANGES own_free = {0};
    ranges_intersect(&own_up, pes, up);
    ranges_intersect(&own_free, pes, free);
    g_autoptr(GString) text = g_string_new(NULL);
    ranges_append_text(pes, text);
    return json_pack("{s:s, s:s, s:s, s:i, s:i, s:i, s:i, s:i}", "name", name, "kind", kind, "pes", text->str,
                     "size", pes->total, "used", own_up.total - own_free.total, "free", own_free.total,
                     "down", pes->total - own_up.total, "largest_free", ranges_longest(&own_free));
}

static bool run_pools(struct call *call, G_GNUC_UNUSED GError **error)
{
    const struct machine *machine = call->session->machine;
    const struct grm *grm = machine->grm;
    AUTO_RANGES up = {0};
    AUTO_RANGES free = {0};
    struct ranges pools[ROLE_OS + 2] = {{0}}, *spares = &pools[ROLE_OS + 1];
    grm_free_pes(grm, &free);
    for (logical_pe pe = 0; pe < machine->count; pe++) {
        const struct node *node = machine->map[pe];
        ranges_add(&pools[node->role], (struct range){pe, !node->down || pe < machine->pool_size});
        ranges_add(spares, (struct range){pe, node->spare && !node->down});
        ranges_add(&up, (struct range){pe, !node->down});
        ranges_add(&free, (struct range){pe, !node->down && node->role == ROLE_CMD && !node->processes});
    }
    json_t *list = json_array();
    for (int i = 0; i <= ROLE_OS + 1; i++)
        json_array_append_new(
            list, describe(i <= ROLE_OS ? role_names[i] : "spare", "pool", &pools[i], &up, &free));
    for (unsigned i = 0; i < grm->labels->len; i++) {
        const struct label *label = &g_array_index(grm->labels, struct label, i);
        AUTO_RANGES pes = {0};
        ranges_intersect(&pes, &label->pes, &pools[ROLE_APP]);
        json_array_append_new(
            list, describe(label->name, label->hard ? "hard label" : "soft label", &pes, &up, &free));
    }
    for (int i = 0; i <= ROLE_OS + 1; i++)
        ranges_clear(&pools[i]);
    json_object_set_new(call->result, "pools", list);
    return true;
}

static void show_pools(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *pool;
    size_t i;
    puts("NAME         KIND         SIZE   USED   DOWN  LARGEST FREE  PES");
    json_array_foreach (json_object_get(result, "pools"), i, pool)
        output_wrapped(stdout, get_text(pool, "pes"),
                       printf("%-12s %-10s %6lld %6lld %6lld  %12lld  ", get_text(pool, "name"),
                              get_text(pool, "kind"), get_integer(pool, "size"), get_integer(pool, "used"),
                              get_integer(pool, "down"), get_integer(pool, "largest_free")),
                       60);
}

COMMAND(pools, "pools", NULL, "Machine", "Each pool and label: size, use and largest free run",
        "Hot spares are command PEs until they are needed.", .run = run_pools, .show = show_pools);

static bool run_setlabel(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    int64_t first, last;
    if (!parse_range(call->operands[1], machine->pool_size - 1, &first, &last, error) ||
        !labels_set(machine->grm->labels, call->operands[0],
                    (struct range){(int32_t)first, (int32_t)(last - first + 1)}, option_given(call, "hard"),
                    error))
        return false;
    machine_log(machine, "label", "PEs %d-%d are labelled %s", (int)first, (int)last, call->operands[0]);
    grm_reconsider(machine->grm);
    return true;
}

COMMAND(setlabel, "setlabel", "LABEL FIRST-LAST", "Machine", "Label application PEs",
        "Work launched with -l LABEL runs only there. The label - removes any label from the range.",
        OPTIONS({"hard", 0, NULL, "shut out work without the label"}), .run = run_setlabel);
