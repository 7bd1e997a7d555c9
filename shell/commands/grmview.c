/* grmview: the PE map as ranges, and the queue. */
#include "kernel/sched/grm.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"
#include "shell/pe_map.h"

enum { MOST_QUEUED_SHOWN = 20 };

static bool run(struct call *call, G_GNUC_UNUSED GError **error)
{
    const struct machine *machine = call->session->machine;
    add_pe_map(call->result, machine);
    json_t *queue = json_array();
    g_autoptr(GPtrArray) waiting = grm_queue(machine->grm);
    for (unsigned i = 0; i < waiting->len; i++)
        json_array_append_new(queue, add_app(json_object(), waiting->pdata[i]));
    json_object_set_new(call->result, "queue", queue);
    return true;
}

static bool alike(const json_t *a, const json_t *b)
{
    static const char *const keys[] = {"role", "state", "label", "spare", "memory_mb", "apid"};
    bool same = b && g_str_equal(get_text(a, "state"), "up");
    for (size_t i = 0; same && i < G_N_ELEMENTS(keys); i++)
        same = json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i]));
    return same;
}

static void show_range(const json_t *pe, size_t first, size_t last)
{
    g_autofree char *range = g_strdup_printf(first == last ? "%1$zu" : "%1$zu-%2$zu", first, last);
    printf("%-13s %6zu  %-4s  %-5s %-10s %6lldM", range, last - first + 1, get_text(pe, "role"),
           get_text(pe, "state"), get_text(pe, "label"), get_integer(pe, "memory_mb"));
    if (g_str_equal(get_text(pe, "state"), "down"))
        printf("  %sat %lld,%lld,%lld%s", STYLE("31"), get_integer(pe, "x"), get_integer(pe, "y"),
               get_integer(pe, "z"), STYLE("0"));
    if (get_integer(pe, "apid"))
        printf("  apid %lld", get_integer(pe, "apid"));
    puts(json_is_true(json_object_get(pe, "spare")) ? "  hot spare" : "");
}

static void show(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *counts = json_object_get(result, "counts"), *pes = json_object_get(result, "pes");
    printf("%lld application, %lld command and %lld OS PEs are up; %lld down\n", get_integer(counts, "app"),
           get_integer(counts, "cmd"), get_integer(counts, "os"), get_integer(counts, "down"));
    puts("PES            COUNT  ROLE  STATE LABEL       MEMORY");
    for (size_t first = 0, last = 0; last < json_array_size(pes); last++) {
        if (!alike(json_array_get(pes, first), json_array_get(pes, last + 1))) {
            show_range(json_array_get(pes, first), first, last);
            first = last + 1;
        }
    }
    const json_t *queue = json_object_get(result, "queue");
    for (size_t i = 0; i < MIN(json_array_size(queue), MOST_QUEUED_SHOWN); i++) {
        const json_t *app = json_array_get(queue, i);
        output_wrapped(
            stdout, get_text(app, "reason"),
            printf("apid %lld waits for %lld PEs: ", get_integer(app, "apid"), get_integer(app, "size")), 2);
    }
    if (json_array_size(queue) > MOST_QUEUED_SHOWN)
        printf("%s more wait; 'ps' lists them all\n",
               count_text((int64_t)json_array_size(queue) - MOST_QUEUED_SHOWN).text);
}

COMMAND(grmview, "grmview", NULL, "Machine", "The PE map as ranges, and who waits for what", .run = run,
        .show = show);
