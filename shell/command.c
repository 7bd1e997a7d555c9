/* Turns words into a call. */
#include "shell/command.h"

#include "pe/params.h"
#include "pe/units.h"

#include <string.h>

TABLE_DECLARE(commands, struct command);

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct command *const *)a)->name, (*(const struct command *const *)b)->name);
}

const struct command **commands_sorted(void)
{
    size_t count = commands_end - commands_begin;
    const struct command **sorted = g_new0(const struct command *, count + 1);
    memcpy(sorted, commands_begin, count * sizeof(void *));
    qsort(sorted, count, sizeof(void *), compare_names);
    return sorted;
}

const struct command *command_find(char *const *words)
{
    g_autofree char *both = g_strjoin(" ", words[0], words[1] ? words[1] : "", NULL);
    const struct command *found = NULL;
    TABLE_EACH (commands, struct command, row) {
        if (g_str_equal((*row)->name, both))
            return *row;
        if (g_str_equal((*row)->name, words[0]) && !strchr(words[0], ' '))
            found = *row;
    }
    return found;
}

static bool refuse_name(char *const *words, GError **error)
{
    g_autofree const struct command **sorted = commands_sorted();
    g_autoptr(GPtrArray) firsts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) seconds = g_string_new(NULL);
    for (const struct command **row = sorted; *row; row++) {
        char *first = g_strndup((*row)->name, strcspn((*row)->name, " "));
        g_ptr_array_add(firsts, first);
        if (g_str_equal(first, words[0]))
            g_string_append_printf(seconds, "%s%s", seconds->len ? "," : "", (*row)->name + strlen(first));
    }
    if (seconds->len)
        return fail_usage(error, "'%s' must be followed by one of:%s", words[0], seconds->str);
    g_ptr_array_add(firsts, NULL);
    g_autofree char *hint = did_you_mean(words[0], (const char *const *)firsts->pdata);
    return fail_usage(error, "unknown command '%s'%s", words[0],
                      *hint ? hint : "; 'help' lists the commands");
}

static int count_options(const struct command *command)
{
    int count = 0;
    while (command && command->options && command->options[count].name)
        count++;
    return count;
}

static bool check_operands(const struct call *call, GError **error)
{
    const char *usage = call->command->operands ? call->command->operands : "";
    g_auto(GStrv) names = g_strsplit(usage, " ", -1);
    int least = 0, most = strstr(usage, "...") ? INT_MAX : (int)g_strv_length(names);
    for (char **name = names; *name; name++)
        least += !g_str_has_suffix(*name, "]");
    if (call->operand_count < least)
        return fail_usage(error, "%s is missing; the form is: %s %s", names[call->operand_count],
                          call->command->name, usage);
    if (call->operand_count > most)
        return fail_usage(error, "'%s' is one word too many; see 'help %s'", call->operands[most],
                          call->word);
    return true;
}

static bool refuse_option(const struct call *call, const GError *cause, GError **error)
{
    int count = count_options(call->command);
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (int i = 0; i < count; i++)
        names[i] = call->command->options[i].name;
    const char *typed = cause->code == G_OPTION_ERROR_UNKNOWN_OPTION ? strstr(cause->message, "--") : NULL;
    g_autofree char *hint = typed ? did_you_mean(typed + 2, names) : g_strdup("");
    if (*hint)
        return fail_usage(error, "%s%s", cause->message, hint);
    return fail_usage(error, "%s; see 'help %s'", cause->message, call->word);
}

static bool parse_options(struct call *call, char *const *words, GError **error)
{
    const struct command *command = call->command;
    int count = count_options(command);
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, count + 1);
    g_autofree gboolean *flags = g_new0(gboolean, count + 1);
    call->values = g_new0(char **, count + 1);
    for (int i = 0; i < count; i++) {
        const struct option_row *option = &command->options[i];
        entries[i] = (GOptionEntry){.long_name = option->name,
                                    .short_name = option->letter,
                                    .arg = option->value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                                    .arg_data = option->value ? (void *)&call->values[i] : (void *)&flags[i]};
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_strict_posix(context, command->options_first);
    /* A direction, such as -x, is no option. */
    g_option_context_set_ignore_unknown_options(context,
                                                command->operands && strstr(command->operands, "DIRECTION"));
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) rest = g_strdupv((char **)words + (strchr(command->name, ' ') != NULL));
    g_autoptr(GError) cause = NULL;
    if (count && !g_option_context_parse_strv(context, &rest, &cause))
        return refuse_option(call, cause, error);
    for (int i = 0; i < count; i++)
        call->values[i] = flags[i] ? g_new0(char *, 1) : call->values[i];
    call->operands = g_strdupv(rest + 1 + (g_strcmp0(rest[1], "--") == 0));
    call->operand_count = (int)g_strv_length(call->operands);
    return true;
}

struct call *call_new(struct session *session, char *const *words, bool background, const char *origin)
{
    const struct command *command = command_find(words);
    bool two_words = command && strchr(command->name, ' ');
    if (g_strcmp0(words[1 + two_words], "--help") == 0 && !g_str_equal(words[0], "help"))
        return call_new(session, (char *[]){"help", words[0], two_words ? words[1] : NULL, NULL}, background,
                        origin);
    struct call *call = g_new(struct call, 1);
    *call = (struct call){.session = session,
                          .command = command,
                          .word = g_strdup(words[0]),
                          .origin = g_strdup(origin),
                          .words = g_strdupv((char **)words),
                          .background = background,
                          .result = json_object()};
    if (!call->command)
        refuse_name(words, &call->error);
    else if (parse_options(call, words, &call->error))
        check_operands(call, &call->error);
    return call;
}

void call_free(struct call *call)
{
    if (call->state)
        call->command->release(call);
    clock_cancel(&call->session->clock, &call->timer);
    for (int i = 0; i < count_options(call->command); i++)
        g_strfreev(call->values[i]);
    g_free(call->values);
    g_strfreev(call->words);
    g_strfreev(call->operands);
    g_clear_error(&call->error);
    json_decref(call->result);
    g_free(call->origin);
    g_free(call->word);
    g_free(call);
}

char **option_values(const struct call *call, const char *name)
{
    for (int i = 0; i < count_options(call->command); i++) {
        if (g_str_equal(call->command->options[i].name, name))
            return call->values[i];
    }
    g_error("%s has no option --%s", call->command->name, name);
}

bool option_given(const struct call *call, const char *name)
{
    return option_values(call, name) != NULL;
}

const char *option_text(const struct call *call, const char *name)
{
    char **values = option_values(call, name);
    return values && *values ? values[g_strv_length(values) - 1] : NULL;
}

static bool blame_option(const char *name, GError **error)
{
    g_prefix_error(error, "--%s: ", name);
    if (error)
        (*error)->code = ERROR_USAGE;
    return false;
}

bool option_integer(const struct call *call, const char *name, int64_t least, int64_t most, int64_t *value,
                    GError **error)
{
    const char *text = option_text(call, name);
    return !text || parse_integer(text, least, most, value, error) || blame_option(name, error);
}

bool option_number(const struct call *call, const char *name, double least, double most, double *value,
                   GError **error)
{
    const char *text = option_text(call, name);
    return !text || parse_number(text, least, most, value, error) || blame_option(name, error);
}

bool option_duration(const struct call *call, const char *name, time_ns *value, GError **error)
{
    const char *text = option_text(call, name);
    return !text || parse_duration(text, value, error) || blame_option(name, error);
}

bool option_size(const struct call *call, const char *name, int64_t *value, GError **error)
{
    const char *text = option_text(call, name);
    return !text || parse_size(text, value, error) || blame_option(name, error);
}

bool option_choice(const struct call *call, const char *name, const char *choices, int *value, GError **error)
{
    const char *text = option_text(call, name);
    if (!text || (*value = choice_index(choices, text)) >= 0)
        return true;
    g_auto(GStrv) names = g_strsplit(choices, "|", -1);
    g_autofree char *list = g_strjoinv(", ", names);
    return fail_usage(error, "--%s: '%.40s' is not one of %s", name, text, list);
}
