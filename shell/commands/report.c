/* report: everything so far, as one page that needs no network. */
#include "pe/units.h"
#include "shell/outfile.h"
#include "shell/output.h"
#include "shell/report/sections.h"

#define EMBED(name, file)                                                                                    \
    __asm__(".pushsection .rodata\n.globl " #name "\n" #name ": .incbin \"shell/report/page/" file           \
            "\"\n.byte 0\n.popsection");                                                                     \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_html, "page.html");
EMBED(page_css, "page.css");
EMBED(charts_js, "charts.js");
EMBED(torus_js, "torus.js");
EMBED(jobs_js, "jobs.js");
EMBED(page_js, "page.js");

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

/* No '<' may stand in a script element's data, or a label could end it. */
static int write_data(const char *text, size_t bytes, void *stream)
{
    for (size_t i = 0; i < bytes; i++) {
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(text[i], stream);
    }
    return 0;
}

static bool run(struct call *call, GError **error)
{
    struct outfile file;
    const char *path = call->operands[0];
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_has_suffix(lower, ".html") &&
        !g_str_has_suffix(lower, ".htm"))
        return fail(
            error,
            "%s exists and is not named .html, so it is not overwritten; 'report' takes the page to write",
            path);
    if (!outfile_open(&file, path, NULL, error))
        return false;
    g_auto(GStrv) parts = g_strsplit(page_html, "/*EMBEDDED*/", 4);
    json_t *data = gather(call->session);
    fprintf(file.stream, "%s%s%s", parts[0], page_css, parts[1]);
    json_dump_callback(data, write_data, file.stream, JSON_COMPACT | JSON_REAL_PRECISION(10));
    fprintf(file.stream, "%s%s%s%s%s%s", parts[2], charts_js, torus_js, jobs_js, page_js, parts[3]);
    json_decref(data);
    json_object_set_new(call->result, "file", json_text(path));
    set_message(call, "Wrote %s; open it in a browser.", path);
    return outfile_commit(&file, error);
}

COMMAND(report, "report", "FILE.html", "Studies", "Write everything so far as one web page",
        "It shows the PEs in 3D, jobs over PEs and time, utilization, the OS PEs, link loads and netsim's "
        "curves, as far as they were run.",
        .run = run, .show = show_message);
