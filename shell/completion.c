/* Tab completion, from the names that the command table gives to operands and to options' values. */
#include "kernel/sched/grm.h"
#include "kernel/servers/servers.h"
#include "shell/command.h"
#include "shell/console.h"
#include "shell/paths.h"

#include <string.h>

struct offers {
    const char *typed;
    GPtrArray *names;
    bool *files;
};

/* Takes the name. */
static void offer(struct offers *offers, char *name)
{
    if (g_str_has_prefix(name, offers->typed))
        g_ptr_array_add(offers->names, name);
    else
        g_free(name);
}

static void offer_all(struct offers *offers, char **names)
{
    for (char **name = names; *name; name++)
        offer(offers, *name);
    g_free(names);
}

/* First words, or the second words that go with `first`. */
static void offer_commands(struct offers *offers, const char *first)
{
    g_autofree const struct command **sorted = commands_sorted();
    for (const struct command **row = sorted; *row; row++) {
        g_auto(GStrv) words = g_strsplit((*row)->name, " ", 2);
        if (!*(*row)->group)
            continue;
        if (!first || (words[1] && g_str_equal(first, words[0])))
            offer(offers, g_strdup(words[first != NULL]));
    }
}

static void offer_servers(struct offers *offers, const struct machine *machine)
{
    g_autoptr(GPtrArray) instances = servers_list(machine);
    for (unsigned i = 0; i < instances->len; i++)
        offer(offers, g_strdup(((const struct instance *)instances->pdata[i])->server.name));
}

static void offer_values(struct offers *offers, const struct machine *machine, const char *kind)
{
    const struct grm *grm = machine ? machine->grm : NULL;
    *offers->files = strstr(kind, "FILE") || strstr(kind, "PROGRAM") || strstr(kind, "LOG") ||
                     strstr(kind, "DIR") || strstr(kind, "ARG");
    if (strstr(kind, "COMMAND"))
        offer_commands(offers, NULL);
    if (strstr(kind, "PROGRAM"))
        offer_all(offers, installed_names("lib/t3e/programs", ""));
    if (strstr(kind, "LOG")) {
        offer_all(offers, installed_names("share/t3e/workloads", ".swf"));
        offer_all(offers, installed_names("share/t3e/workloads", ".workload"));
    }
    if (machine && (g_str_equal(kind, "SERVER") || g_str_equal(kind, "PE")))
        offer_servers(offers, machine);
    if (strchr(kind, '|'))
        offer_all(offers, g_strsplit(kind, "|", -1));
    for (unsigned i = 0; grm && strstr(kind, "LABEL") && i < grm->labels->len; i++)
        offer(offers, g_strdup(g_array_index(grm->labels, struct label, i).name));
    for (unsigned i = 0; grm && strstr(kind, "APID") && i < grm->apps->len; i++) {
        if (!app_has_ended(grm->apps->pdata[i]))
            offer(offers, g_strdup_printf("%u", i + 1));
    }
}

static const struct option_row *find_option(const struct command *command, const char *word)
{
    for (const struct option_row *option = command->options; option && option->name && *word == '-';
         option++) {
        if (word[1] == '-' ? g_str_equal(word + 2, option->name)
                           : word[1] && word[1] == option->letter && !word[2])
            return option;
    }
    return NULL;
}

static void offer_within(struct offers *offers, const struct machine *machine, const struct command *command,
                         char *const *words)
{
    unsigned operand = 0;
    for (; words[1]; words++) {
        const struct option_row *option = find_option(command, *words);
        operand += !option;
        if (option && option->value && !(++words)[1]) {
            offer_values(offers, machine, option->value);
            return;
        }
    }
    for (const struct option_row *option = command->options; option && option->name && **words == '-';
         option++)
        offer(offers, g_strconcat("--", option->name, NULL));
    g_auto(GStrv) kinds = g_strsplit(command->operands ? command->operands : "", " ", -1);
    if (**words != '-' && *kinds)
        offer_values(offers, machine, kinds[MIN(operand, g_strv_length(kinds) - 1)]);
}

char **completions(const struct session *session, char *const *words, bool *files)
{
    while (g_strv_length((char **)words) > 2 && g_str_equal(words[0], "at"))
        words += 2;
    unsigned count = g_strv_length((char **)words);
    struct offers offers = {words[count - 1], g_ptr_array_new(), files};
    const struct command *command = command_find(words);
    if (count <= 2)
        offer_commands(&offers, count == 2 ? words[0] : NULL);
    unsigned name_words = command && strchr(command->name, ' ') ? 2 : 1;
    if (command && count > name_words)
        offer_within(&offers, session->machine, command, words + name_words);
    g_ptr_array_add(offers.names, NULL);
    return (char **)g_ptr_array_free(offers.names, false);
}
