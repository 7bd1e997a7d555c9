/* report: everything so far, as one page that needs no network. */
#include "pe/units.h"
#include "shell/output.h"
#include "shell/report/page.h"
#include "shell/report/sections.h"

static json_t *gather(const struct session *session)
{
    struct machine *machine = session->machine;
    const struct history *history = session->history;
    return json_pack(
        "{s:o, s:o, s:s, s:I, s:f, s:o, s:o, s:o*, s:o*, s:o*, s:o*, s:O*}", "name", json_text(machine->name),
        "description", json_text(params_text(machine->params, "machine.description")), "version", T3E_VERSION,
        "seed", (json_int_t)machine->seed, "seconds", in_seconds(machine->clock->now), "machine",
        report_pes(machine), "events", report_events(history), "jobs", report_jobs(history), "usage",
        report_usage(history), "system", report_system(machine), "links", report_links(machine), "curves",
        json_array_size(history->curves) ? history->curves : NULL);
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
        "It shows the PEs in 3D, jobs over PEs and time, utilization, the OS PEs, link loads and netsim's "
        "curves, as far as they were run.",
        .run = run, .show = show_message);
