/* help, source and quit: the console's own commands. */
#include "shell/output.h"
#include "shell/script.h"

#include <string.h>

static const char *const groups[] = {"Programs", "Time",     "Machine", "Faults",
                                     "System",   "Networks", "Studies", "Console"};

static json_t *describe(const struct command *command)
{
    json_t *options = json_array();
    for (const struct option_row *option = command->options; option && option->name; option++)
        json_array_append_new(options, json_pack("{s:s, s:s#, s:s?, s:s}", "name", option->name, "letter",
                                                 &option->letter, option->letter != 0, "value", option->value,
                                                 "help", option->help));
    return json_pack("{s:s, s:s?, s:s, s:s, s:s?, s:o}", "name", command->name, "operands", command->operands,
                     "group", command->group, "summary", command->summary, "details", command->details,
                     "options", options);
}

static bool run_help(struct call *call, GError **error)
{
    g_autofree const struct command **sorted = commands_sorted();
    g_autofree char *wanted = g_strjoinv(" ", call->operands), *family = g_strconcat(wanted, " ", NULL);
    json_t *list = json_array();
    json_object_set_new(call->result, "commands", list);
    for (size_t group = 0; group < G_N_ELEMENTS(groups); group++) {
        for (const struct command **row = sorted; *row; row++) {
            if (g_str_equal((*row)->group, groups[group]) &&
                (!*wanted || g_str_equal((*row)->name, wanted) || g_str_has_prefix((*row)->name, family)))
                json_array_append_new(list, describe(*row));
        }
    }
    if (json_array_size(list))
        return true;
    struct call *unknown = call_new(call->session, (char *[]){wanted, NULL}, false, NULL);
    g_propagate_error(error, g_steal_pointer(&unknown->error));
    call_free(unknown);
    return false;
}

static void show_one(const json_t *command)
{
    enum { HELP_COLUMN = 26 };
    const json_t *options = json_object_get(command, "options"), *option;
    printf("%s%s%s%s %s\n", STYLE("1"), get_text(command, "name"), STYLE("0"),
           json_array_size(options) ? " [OPTIONS]" : "", get_text(command, "operands"));
    g_autofree char *text =
        g_strdup_printf("%s. %s", get_text(command, "summary"), get_text(command, "details"));
    output_wrapped(stdout, g_strchomp(text), printf("  "), 2);
    size_t i;
    json_array_foreach (options, i, option) {
        const char *letter = get_text(option, "letter");
        int at = printf("  %s%s%s--%s %s", *letter ? "-" : "", letter, *letter ? ", " : "",
                        get_text(option, "name"), get_text(option, "value"));
        printf("%s%*s", at < HELP_COLUMN ? "" : "\n", at < HELP_COLUMN ? HELP_COLUMN - at : HELP_COLUMN, "");
        output_wrapped(stdout, get_text(option, "help"), HELP_COLUMN, HELP_COLUMN);
    }
}

static void show_help(const struct call *call, const json_t *result)
{
    const json_t *command;
    const char *group = "";
    bool in_full = call->operand_count || option_given(call, "all");
    size_t i;
    json_array_foreach (json_object_get(result, "commands"), i, command) {
        if (in_full) {
            fputs(i ? "\n" : "", stdout);
            show_one(command);
            continue;
        }
        if (!g_str_equal(group, get_text(command, "group")))
            printf("%s%s%s\n", STYLE("1"), group = get_text(command, "group"), STYLE("0"));
        output_wrapped(stdout, get_text(command, "summary"), printf("  %-15s ", get_text(command, "name")),
                       18);
    }
    if (!in_full)
        puts("\n'help COMMAND' says more. Try: mpprun -n 8 hello");
}

COMMAND(help, "help", "[COMMAND...]", "Console", "List the commands, or explain one",
        .options = OPTIONS({"all", 0, NULL, "explain every command"}), .needs_no_machine = true,
        .run = run_help, .show = show_help);

static bool run_source(struct call *call, GError **error)
{
    call->status = script_run_file(call->session, call->operands[0], error);
    if (call->status && !*error)
        return fail(error, "%s stopped there", call->operands[0]);
    return !call->status;
}

COMMAND(source, "source", "FILE", "Console", "Run a script",
        "It stops at the first failure; a - in front of a command lets it fail. # starts a comment, and ; "
        "separates commands.",
        .needs_no_machine = true, .run = run_source);

static bool run_quit(struct call *call, G_GNUC_UNUSED GError **error)
{
    call->session->quitting = true;
    return true;
}

COMMAND(quit, "quit", NULL, "Console", "Leave, ending what is still running", .needs_no_machine = true,
        .run = run_quit);
COMMAND(exit_command, "exit", NULL, "Console", "The same as quit", .needs_no_machine = true, .run = run_quit);
