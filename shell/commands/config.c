/* config and log. */
#include "pe/units.h"
#include "shell/output.h"

#include <string.h>

static bool run_config(struct call *call, G_GNUC_UNUSED GError **error)
{
    const struct machine *machine = call->session->machine;
    g_autofree const char **names = params_names(machine->params, "");
    json_t *config = json_object();
    for (const char **name = names; *name; name++) {
        g_auto(GStrv) parts = g_strsplit(*name, ".", 2);
        if (!json_object_get(config, parts[0]))
            json_object_set_new(config, parts[0], json_object());
        json_object_set_new(json_object_get(config, parts[0]), parts[1],
                            json_text(params_text(machine->params, *name)));
    }
    json_object_set_new(call->result, "machine", json_text(machine->name));
    json_object_set_new(call->result, "config", config);
    return true;
}

static void print_comment(const char *text)
{
    while (*text) {
        int length = (int)strnlen(text, SCREEN_COLUMNS - 2);
        while (length > 1 && text[length] && text[length] != ' ')
            length--;
        length = length > 1 ? length : (int)strcspn(text + 1, " ") + 1;
        printf("%s# %.*s%s\n", STYLE("2"), length, text, STYLE("0"));
        text += length + (text[length] == ' ');
    }
}

static void show_config(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const char *section, *key;
    json_t *keys, *value;
    g_autofree char *title = g_strdup_printf("%s, with every default. This is itself a machine file.",
                                             get_text(result, "machine"));
    print_comment(title);
    json_object_foreach (json_object_get(result, "config"), section, keys) {
        printf("\n[%s]\n", section);
        const struct param *last = NULL;
        json_object_foreach (keys, key, value) {
            g_autofree char *name = g_strconcat(section, ".", key, NULL);
            const struct param *param = param_find(name);
            g_autofree char *help = g_strjoin(": ", param->help, param->choices, NULL);
            print_comment(param == last ? "" : help);
            printf("%s = %s\n", key, json_string_value(value));
            last = param;
        }
    }
}

COMMAND(config, "config", NULL, "Machine", "The machine file in force, with each key's meaning",
        .run = run_config, .show = show_config);

static bool run_log(struct call *call, G_GNUC_UNUSED GError **error)
{
    const GArray *log = call->session->machine->log;
    json_t *events = json_array();
    for (unsigned i = 0; i < log->len; i++) {
        const struct log_entry *entry = &g_array_index(log, struct log_entry, i);
        json_array_append_new(events, json_pack("{s:I, s:s, s:o}", "time_ns", (json_int_t)entry->when, "kind",
                                                entry->kind, "text", json_text(entry->text)));
    }
    json_object_set_new(call->result, "events", events);
    return true;
}

static void show_log(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *event;
    size_t i;
    json_array_foreach (json_object_get(result, "events"), i, event)
        output_wrapped(
            stdout, get_text(event, "text"),
            printf("%8s  %-8s ", duration_text(get_integer(event, "time_ns")).text, get_text(event, "kind")),
            19);
}

COMMAND(log_command, "log", NULL, "Machine", "The system's events so far", .run = run_log, .show = show_log);
