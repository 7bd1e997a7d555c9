/* Running a journal again. Its commands go through the session as they first did, and are noted afresh. */
#include "shell/journal/journal.h"

#include "kernel/syscalls/undo.h"
#include "pe/units.h"
#include "pe/watchdog.h"
#include "shell/command.h"
#include "shell/output.h"
#include "shell/progress.h"
#include "shell/report/history.h"

static void cut_is_due(struct event *event)
{
    struct journal *journal = OWNER(event, struct journal, cut_timer);
    journal->timers_fired++;
    session_wake(journal->session);
}

int64_t journal_allow_events(struct session *session, int64_t most)
{
    struct journal *journal = session->journal;
    if (!journal->cut)
        return most;
    const struct journal_entry *cut = journal->cut;
    int64_t left = cut->end.events - journal_now(session).events;
    if (left <= 0 && session->clock.now >= cut->end.time_ns) {
        session->interrupted = journal->has_reached_cut = true;
        return 0;
    }
    /* Its last event never ended by itself, and will not now. */
    if (cut->cuts_off && left == 1)
        watchdog_start(&session->clock);
    return left <= 0 ? most : MIN(most, MAX(1, left - cut->cuts_off));
}

/* False after a real Ctrl-C. */
static bool rerun_entry(struct session *session, const struct journal_entry *entry)
{
    struct journal *journal = session->journal;
    journal->has_reached_cut = false;
    journal->cut = entry->is_cut ? entry : NULL;
    journal->cut_timer.fire = cut_is_due;
    if (entry->is_cut)
        clock_schedule(&session->clock, &journal->cut_timer, MAX(entry->end.time_ns, session->clock.now));
    session_run(session,
                call_new(session, entry->words, entry->background, entry->is_from_stdin ? "stdin:1" : NULL));
    clock_cancel(&session->clock, &journal->cut_timer);
    journal->cut = NULL;
    watchdog_disarm();
    if (journal->has_reached_cut)
        session->interrupted = false;
    return !session->interrupted;
}

/* Commands that were given at the goal or after are left out, and one that spans it is cut there. Returns the
 * count of netsim's curves at the goal. */
static size_t rerun_entries(struct session *session, const struct journal *journal, time_ns goal_ns)
{
    for (unsigned i = 0; i < journal->entries->len; i++) {
        struct journal_entry entry = g_array_index(journal->entries, struct journal_entry, i);
        if (entry.start_ns >= goal_ns)
            return entry.curves;
        if (entry.end.time_ns > goal_ns) {
            entry.end = (struct moment){goal_ns, 0};
            entry.is_cut = true;
            entry.cuts_off = false;
        }
        if (!rerun_entry(session, &entry))
            return entry.curves;
    }
    return SIZE_MAX;
}

/* The old machine goes first, since it writes what its programs had printed into files. */
static bool replace_machine(struct session *session, const char *machine_name, bool undoes, GError **error)
{
    bool well = session_restart(session, undoes ? undo_all : NULL, error);
    const char *planned = session->machine_name;
    session->machine_name = machine_name;
    well = well && (!machine_name || session_boot(session, 0, error));
    session->machine_name = planned;
    return well;
}

bool journal_rerun(struct session *session, struct journal *journal, time_ns goal_ns, bool undoes,
                   GError **error)
{
    g_autoptr(GPtrArray) old = g_ptr_array_new_with_free_func((GDestroyNotify)journal_free);
    g_ptr_array_add(old, session->journal);
    if (journal != session->journal)
        g_ptr_array_add(old, journal);
    json_t *curves = undoes ? json_incref(session->history->curves) : json_array();
    output_is_muted = true;
    bool well = replace_machine(session, journal->machine_name, undoes, error);
    if (well) {
        const struct journal_entry *last =
            &g_array_index(journal->entries, struct journal_entry, journal->entries->len) - 1;
        session->journal->earlier = journal;
        session->journal->goal_ns = MIN(goal_ns, journal->entries->len ? last->end.time_ns : 0);
        size_t kept = rerun_entries(session, journal, goal_ns);
        session->journal->earlier = NULL;
        for (size_t i = 0; i < MIN(kept, json_array_size(curves)); i++)
            json_array_append(session->history->curves, json_array_get(curves, i));
    }
    output_is_muted = false;
    json_decref(curves);
    if (well && session->interrupted)
        g_set_error(error, T3E_ERROR, STATUS_INTERRUPTED, "interrupted; the machine is as it was at %s",
                    duration_text(session->clock.now).text);
    return well && !session->interrupted;
}
