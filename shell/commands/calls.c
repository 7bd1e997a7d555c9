/* calls: what the gate does with a function that a program may call. */
#include "pe/loader/symbols.h"
#include "shell/output.h"

static const char *const kinds[] = {[GATE_DIRECT] = "pure",
                                    [GATE_PURE] = "pure",
                                    [GATE_OURS] = "ours",
                                    [GATE_LIBRARY] = "ours",
                                    [GATE_REFUSED] = "refused"};

static bool run(struct call *call, G_GNUC_UNUSED GError **error)
{
    json_t *list = json_array();
    for (char **name = call->operands; *name; name++) {
        const struct gate_entry *entry = symbol_function(*name);
        json_array_append_new(list, json_pack("{s:o, s:s, s:s?}", "name", json_text(*name), "kind",
                                              entry ? kinds[entry->kind] : "unknown", "reason",
                                              entry && entry->list ? entry->list->reason : NULL));
    }
    json_object_set_new(call->result, "calls", list);
    return true;
}

static void show(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *row;
    size_t i;
    json_array_foreach (json_object_get(result, "calls"), i, row) {
        const char *reason = get_text(row, "reason");
        g_autofree char *text = g_strconcat(get_text(row, "kind"), *reason ? ": " : "", reason, NULL);
        output_wrapped(stdout, text, printf("%-19s ", get_text(row, "name")), 20);
    }
}

COMMAND(calls, "calls", "FUNCTION...", "Programs", "Say whether a program may call these functions",
        "A function of the C library is ours, in virtual time and the rank's own; pure, and the host's; or "
        "refused.",
        .needs_no_machine = true, .run = run, .show = show);
