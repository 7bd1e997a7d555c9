/* Keeping the journal. */
#include "shell/journal/journal.h"

#include "kernel/syscalls/undo.h"
#include "pe/inputs.h"
#include "pe/watchdog.h"
#include "shell/command.h"
#include "shell/outfile.h"
#include "shell/report/history.h"

#include <inttypes.h>
#include <string.h>

/* These change nothing in the machine, and are costly or write files. What `source` runs is noted by itself.
 */
static const char *const unrecorded[] = {"source", "rewind", "save",   "load", "quit",    "exit",     "help",
                                         "report", "sweep",  "netsim", "topo", "fattree", "machines", NULL};

static void clear_entry(void *entry)
{
    g_strfreev(((struct journal_entry *)entry)->words);
}

static void free_input(void *input)
{
    g_free(((struct journal_input *)input)->path);
    g_free(input);
}

struct journal *journal_new(void)
{
    struct journal journal = {NULL, g_array_new(false, false, sizeof(struct journal_entry)),
                              g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                              g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_input),
                              .is_deaf = true};
    g_array_set_clear_func(journal.entries, clear_entry);
    return g_memdup2(&journal, sizeof journal);
}

void journal_free(struct journal *journal)
{
    if (!journal)
        return;
    g_array_unref(journal->entries);
    g_ptr_array_unref(journal->typed);
    g_hash_table_unref(journal->inputs);
    g_free(journal->machine_name);
    g_free(journal);
}

/* Whichever command boots the machine, its file is an input. What the machine itself wrote is none. */
static void note_input(const char *path, void *data)
{
    const struct session *session = data;
    struct journal *journal = session->journal;
    struct journal_input input;
    if ((journal->is_deaf && !session->is_booting) || g_hash_table_contains(journal->inputs, path) ||
        undo_has(path) || stat(path, &input.status) < 0 || !S_ISREG(input.status.st_mode) ||
        g_str_has_prefix(path, "/proc/") || g_str_has_prefix(path, "/sys/"))
        return;
    input.path = g_strdup(path);
    g_hash_table_insert(journal->inputs, input.path, g_memdup2(&input, sizeof input));
}

void journal_start(struct session *session)
{
    session->journal = journal_new();
    session->journal->session = session;
    inputs_listen(note_input, session);
    if (!session->never_rewinds)
        undo_start();
}

void journal_stop(struct session *session)
{
    inputs_listen(NULL, NULL);
    undo_stop();
    g_clear_pointer(&session->journal, journal_free);
}

bool journal_records(const char *word)
{
    return !g_strv_contains(unrecorded, word);
}

bool journal_check_inputs(const struct journal *journal, GError **error)
{
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(journal->inputs), (GCompareFunc)strcmp);
    for (const GList *link = paths; link; link = link->next) {
        const struct stat *then =
            &((struct journal_input *)g_hash_table_lookup(journal->inputs, link->data))->status;
        struct stat now;
        if (!undo_has(link->data) &&
            (stat(link->data, &now) < 0 || now.st_size != then->st_size ||
             now.st_mtim.tv_sec != then->st_mtim.tv_sec || now.st_mtim.tv_nsec != then->st_mtim.tv_nsec))
            return fail(error, "%s has changed since the machine read it", (char *)link->data);
    }
    return true;
}

struct moment journal_now(const struct session *session)
{
    return (struct moment){session->clock.now, session->clock.fired - session->journal->timers_fired};
}

static void set_deaf(struct journal *journal, bool is_deaf)
{
    journal->is_deaf = is_deaf;
    outfiles_are_undone(!is_deaf);
}

/* `watch` runs the clock at the host's pace, so all that counts is where it stopped. */
static void stand_for_time(struct journal_entry *entry)
{
    g_strfreev(entry->words);
    g_autofree char *line = g_strdup_printf("run %" PRId64 "ns", entry->end.time_ns - entry->start_ns + 1);
    entry->words = g_strsplit(line, " ", -1);
    entry->background = false;
    entry->is_cut = true;
}

int journal_record(struct session *session, struct call *call,
                   int (*run)(struct session *session, struct call *call, bool *has_acted, bool *is_cut))
{
    bool has_acted = false, is_cut = false;
    struct journal *journal = session->journal;
    if (!journal->is_deaf || !journal_records(call->word)) /* a script that 'at' runs is noted with that */
        return run(session, call, &has_acted, &is_cut);
    bool is_watch = g_str_equal(call->word, "watch");
    struct journal_entry entry = {g_strdupv(call->words), call->background,
                                  call->origin && g_str_has_prefix(call->origin, "stdin:"),
                                  session->clock.now, .curves = json_array_size(session->history->curves)};
    struct clock before = session->clock;
    set_deaf(journal, false);
    int status = run(session, call, &has_acted, &entry.is_cut);
    set_deaf(journal, true);
    entry.end = journal_now(session);
    entry.cuts_off = watchdog_has_fired();
    entry.is_cut |= entry.cuts_off;
    if (is_watch)
        stand_for_time(&entry);
    if (has_acted || session->clock.fired != before.fired || session->clock.count != before.count)
        g_array_append_val(journal->entries, entry);
    else
        g_strfreev(entry.words);
    return status;
}

size_t journal_type(struct session *session, char *text, size_t bytes,
                    size_t (*read)(char *text, size_t bytes))
{
    struct journal *journal = session->journal;
    size_t count = 0;
    if (!journal->earlier) {
        count = read(text, bytes);
    } else if (journal->typed->len < journal->earlier->typed->len) {
        const void *typed = g_bytes_get_data(journal->earlier->typed->pdata[journal->typed->len], &count);
        if ((count = MIN(count, bytes)))
            memcpy(text, typed, count);
    }
    g_ptr_array_add(journal->typed, g_bytes_new(text, count));
    return count;
}
