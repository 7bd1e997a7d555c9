/* report: everything so far, as one page that needs no network. */
#include "pe/units.h"
#include "shell/output.h"
#include "shell/report/page.h"
#include "shell/report/sections.h"

static json_t *unless_empty(json_t *list)
{
    return json_array_size(list) ? json_incref(list) : NULL;
}

static json_t *gather(const struct session *session)
{
    struct machine *machine = session->machine;
    const struct history *history = session->history;
    json_t *data =
        json_pack("{s:o, s:o, s:s, s:I, s:f}", "name", json_text(machine->name), "description",
                  json_text(params_text(machine->params, "machine.description")), "version", T3E_VERSION,
                  "seed", (json_int_t)machine->seed, "seconds", in_seconds(machine->clock->now));
    /* Jansson adds no key for NULL. */
    json_object_set(data, "calendar", history->calendar);
    json_object_set_new(data, "machine", report_pes(history));
    json_object_set_new(data, "network", report_network(machine));
    json_object_set_new(data, "events", report_events(history));
    json_object_set_new(data, "jobs", report_jobs(history));
    json_object_set_new(data, "usage", report_usage(history));
    json_object_set_new(data, "system", report_system(machine));
    json_object_set_new(data, "activity", report_activity(machine));
    json_object_set_new(data, "links", report_links(machine));
    json_object_set_new(data, "replays", unless_empty(history->replays));
    json_object_set_new(data, "programs", report_programs(history));
    json_object_set_new(data, "curves", unless_empty(history->curves));
    return data;
}

static bool run(struct call *call, GError **error)
{
    const char *path = call->operands[0];
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_has_suffix(lower, ".html") &&
        !g_str_has_suffix(lower, ".htm"))
        return fail(
            error,
            "%s exists and is not named .html, so it is not overwritten; 'report' takes the page to write",
            path);
    if (!page_write(path, gather(call->session), error))
        return false;
    json_object_set_new(call->result, "file", json_text(path));
    set_message(call, "Wrote %s; open it in a browser.", path);
    return true;
}

COMMAND(report, "report", "FILE.html", "Studies", "Write everything so far as one web page",
        "It shows the PEs on their network, jobs with their waits, utilization, the OS PEs, link loads, "
        "netsim's curves, and programs that were run with --profile or --check, as far as they were run.",
        .run = run, .show = show_message);
