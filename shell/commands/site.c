/* reserve, partitions and sprio: the site's rules, and the queue that they make. */
#include "kernel/sched/policy.h"
#include "pe/units.h"
#include "shell/output.h"

static bool run_reserve(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    time_ns from, until;
    int64_t first, last;
    if (!parse_duration(call->operands[0], &from, error) ||
        !parse_duration(call->operands[1], &until, error) ||
        !parse_range(call->operands[2], machine->layout.apps - 1, &first, &last, error))
        return false;
    if (from >= until)
        return fail_usage(error, "%s is not before %s", call->operands[0], call->operands[1]);
    if (until <= machine->clock->now)
        return fail(error, "%s has passed; the clock is at %s", call->operands[1],
                    duration_text(machine->clock->now).text);
    struct reservation reservation = {from, until, {(int32_t)first, (int32_t)(last - first + 1)}};
    int in_the_way = 0;
    for (const GList *link = machine->grm->running.head; link; link = link->next) {
        const struct app *app = link->data;
        in_the_way += app->due_ns > from &&
                      ranges_overlap(&app->place, RANGES_OF(reservation.pes.first, reservation.pes.count));
    }
    g_array_append_val(machine->grm->site.reservations, reservation);
    grm_reconsider(machine->grm);
    g_autofree char *text = g_strdup_printf("PEs %d-%d are reserved from %s until %s", (int)first, (int)last,
                                            duration_text(from).text, duration_text(until).text);
    machine_log(machine, "reserve", "%s", text);
    set_integer(call->result, "in_the_way", in_the_way);
    set_message(call, "%s%s", text,
                in_the_way ? "; what runs there now is left to end, and may not by then" : "");
    return true;
}

COMMAND(
    reserve, "reserve", "FROM UNTIL FIRST-LAST", "Programs", "Keep applications off some PEs for a time",
    "The times are on the machine's clock. Every policy plans round the reservation: an application starts "
    "on those PEs only if its time limit ends it by FROM.",
    .run = run_reserve, .show = show_message);

static json_t *describe_partition(const struct partition *partition)
{
    g_autoptr(GString) place = g_string_new(NULL);
    ranges_append_text(&partition->pes, place);
    return json_pack("{s:o, s:i, s:s, s:o, s:i, s:i, s:b}", "name", json_text(partition->name), "pes",
                     partition->pes.total, "place", place->str, "limit_ns",
                     partition->limit_ns ? json_integer(partition->limit_ns) : json_null(), "tier",
                     partition->tier, "factor", partition->factor, "default", partition->is_default);
}

static bool run_partitions(struct call *call, G_GNUC_UNUSED GError **error)
{
    const struct machine *machine = call->session->machine;
    const struct site *site = &machine->grm->site;
    json_t *partitions = json_array(), *reservations = json_array();
    for (unsigned i = 0; i < site->partitions->len; i++)
        json_array_append_new(partitions,
                              describe_partition(&g_array_index(site->partitions, struct partition, i)));
    for (unsigned i = 0; i < site->reservations->len; i++) {
        const struct reservation *each = &g_array_index(site->reservations, struct reservation, i);
        if (each->until_ns > machine->clock->now)
            json_array_append_new(reservations,
                                  json_pack("{s:I, s:I, s:i, s:i}", "from_ns", (json_int_t)each->from_ns,
                                            "until_ns", (json_int_t)each->until_ns, "first", each->pes.first,
                                            "last", range_end(each->pes) - 1));
    }
    json_object_update_new(call->result,
                           json_pack("{s:i, s:s, s:s, s:o, s:o, s:o}", "pes", machine->layout.apps, "pe_is",
                                     params_text(machine->params, "site.pe"), "policy",
                                     machine->grm->rules.policy->name, "partitions", partitions,
                                     "reservations", reservations, "unmodelled",
                                     json_text(params_text(machine->params, "site.unmodelled"))));
    return true;
}

static void show_partitions(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *item, *partitions = json_object_get(result, "partitions");
    size_t i;
    printf("%s PEs, each a %s, under %s\n", count_text(get_integer(result, "pes")).text,
           get_text(result, "pe_is"), get_text(result, "policy"));
    puts(json_array_size(partitions) ? "PARTITION           SIZE    LIMIT   TIER  FACTOR  PES"
                                     : "There are no partitions.");
    json_array_foreach (partitions, i, item) {
        g_autofree char *name = g_strconcat(get_text(item, "name"),
                                            json_is_true(json_object_get(item, "default")) ? "*" : "", NULL);
        output_column(name, 16);
        int at = 16 + printf(" %7lld %8s %6lld  %6lld  ", get_integer(item, "pes"),
                             get_integer(item, "limit_ns") ? duration_text(get_integer(item, "limit_ns")).text
                                                           : "none",
                             get_integer(item, "tier"), get_integer(item, "factor"));
        output_wrapped(stdout, get_text(item, "place"), at, at);
    }
    json_array_foreach (json_object_get(result, "reservations"), i, item)
        printf("PEs %lld-%lld are reserved from %s until %s\n", get_integer(item, "first"),
               get_integer(item, "last"), duration_text(get_integer(item, "from_ns")).text,
               duration_text(get_integer(item, "until_ns")).text);
    if (*get_text(result, "unmodelled"))
        output_wrapped(stdout, get_text(result, "unmodelled"), printf("Not modelled: "), 2);
}

COMMAND(partitions, "partitions", "", "Programs", "The site's partitions and reservations",
        "A * marks the default partition. For a machine from slurm.conf, it also lists the settings that are "
        "not modelled.",
        .run = run_partitions, .show = show_partitions);

static bool run_sprio(struct call *call, G_GNUC_UNUSED GError **error)
{
    const struct grm *grm = call->session->machine->grm;
    g_autoptr(GPtrArray) queue = grm_queue(grm);
    json_t *list = json_array();
    for (unsigned i = 0; i < queue->len; i++) {
        const struct app *app = queue->pdata[i];
        const struct partition *partition = site_partition_of(&grm->site, app);
        json_array_append_new(list, json_pack("{s:i, s:o, s:i, s:o, s:f}", "apid", app->apid, "user",
                                              json_text(app->user), "size", app->size, "partition",
                                              json_text(partition ? partition->name : NULL), "priority",
                                              0 - grm_priority(grm, app)));
    }
    json_object_set_new(call->result, "queue", list);
    return true;
}

static void show_sprio(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *item, *queue = json_object_get(result, "queue");
    size_t i;
    puts(json_array_size(queue) ? "  APID  USER      SIZE  PARTITION       PRIORITY" : "Nothing waits.");
    json_array_foreach (queue, i, item) {
        printf("%6lld  ", get_integer(item, "apid"));
        output_column(get_text(item, "user"), 8);
        printf(" %5lld  ", get_integer(item, "size"));
        output_column(get_text(item, "partition"), 12);
        printf(" %11.10g\n", get_number(item, "priority"));
    }
}

COMMAND(sprio, "sprio", "", "Programs", "The waiting applications, in the policy's order",
        "A higher tier of partitions goes first, then a higher priority, then the earlier submission.",
        .run = run_sprio, .show = show_sprio);
