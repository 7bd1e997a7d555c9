/* ps and kill. */
#include "kernel/sched/grm.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"

static void add_process(json_t *list, const struct process_entry *entry, int32_t index, logical_pe pe)
{
    json_array_append_new(list,
                          json_pack("{s:i, s:i, s:i, s:o, s:s}", "pid", entry->first_pid + index, "ppid",
                                    entry->parent_pid ? entry->parent_pid : INIT_PID, "pe", pe, "name",
                                    json_text(entry->name), "state", entry->body->state(entry, index)));
}

static json_t *list_processes(const struct machine *machine)
{
    json_t *list = json_array();
    for (const GList *link = machine->processes.head; link; link = link->next) {
        const struct process_entry *entry = link->data;
        if (entry->command_pe) {
            add_process(list, entry, 0, entry->command_pe->logical);
            continue;
        }
        g_autoptr(GArray) pes = entry->body->list_pes(entry);
        for (int32_t index = 0; index < (int32_t)pes->len; index++)
            add_process(list, entry, index, g_array_index(pes, logical_pe, index));
    }
    return list;
}

static bool run_ps(struct call *call, G_GNUC_UNUSED GError **error)
{
    const GPtrArray *apps = call->session->machine->grm->apps;
    json_t *list = json_array();
    bool all = option_given(call, "all");
    for (unsigned i = 0; i < apps->len; i++) {
        if (all || !app_has_ended(apps->pdata[i]))
            json_array_append_new(list, add_app(json_object(), apps->pdata[i]));
    }
    json_object_set_new(call->result, "apps", list);
    if (option_given(call, "every"))
        json_object_set_new(call->result, "processes", list_processes(call->session->machine));
    return true;
}

static void show_row(const json_t *app)
{
    bool ended = json_is_integer(json_object_get(app, "exit_status"));
    const char *name = get_text(app, "name");
    printf("%6lld  ", get_integer(app, "apid"));
    output_column(get_text(app, "user"), 8);
    printf(" %5lld  ", get_integer(app, "size"));
    output_column(get_text(app, "place"), 14);
    printf(" %-8s %8s  %6s  ", get_text(app, "state"), duration_text(get_integer(app, "elapsed_ns")).text,
           ended ? count_text(get_integer(app, "exit_status")).text : "");
    output_column(name, (int)MIN(g_utf8_strlen(name, -1), 14));
    putchar('\n');
}

static void show_processes(const json_t *processes)
{
    const json_t *process;
    size_t i;
    puts(json_array_size(processes) ? "       PID       PPID     PE  STATE     NAME"
                                    : "No process is running.");
    json_array_foreach (processes, i, process) {
        const char *name = get_text(process, "name");
        printf("%10lld %10lld %6lld  %-9s ", get_integer(process, "pid"), get_integer(process, "ppid"),
               get_integer(process, "pe"), get_text(process, "state"));
        output_column(name, (int)MIN(g_utf8_strlen(name, -1), 36));
        putchar('\n');
    }
}

static void show_ps(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    if (json_object_get(result, "processes")) {
        show_processes(json_object_get(result, "processes"));
        return;
    }
    const json_t *apps = json_object_get(result, "apps"), *app;
    size_t i;
    puts(json_array_size(apps) ? "  APID  USER      SIZE  PES            STATE     ELAPSED  STATUS  NAME"
                               : "Nothing is running or queued.");
    json_array_foreach (apps, i, app) {
        show_row(app);
        g_auto(GStrv) lines = g_strsplit(get_text(app, "reason"), "\n", -1);
        for (char **line = lines; *line; line++)
            output_wrapped(stdout, *line, printf("%8s", ""), line == lines ? 8 : 12);
    }
}

COMMAND(ps, "ps", NULL, "Programs", "List applications, and why they wait or ended",
        .options = OPTIONS({"all", 'a', NULL, "add those that have ended"},
                           {"every", 'e', NULL, "list every process instead"}),
        .run = run_ps, .show = show_ps);

static bool run_kill(struct call *call, GError **error)
{
    struct app *app = parse_apid(call->session->machine, call->operands[0], error);
    if (!app)
        return false;
    if (app_has_ended(app))
        return fail(error, "apid %d has ended already, as %s", app->apid, app_state_names[app->state]);
    app_end(app, APP_KILLED, STATUS_KILLED, g_strdup("the operator killed it"));
    add_app(call->result, app);
    return true;
}

COMMAND(kill_command, "kill", "APID", "Programs", "End an application, running or queued", .run = run_kill);
