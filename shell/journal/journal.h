/* The journal: all that a session has been told. The machine's state follows from its file, its seed, its
 * input files, and the commands with the events at which they ended. Running those again is exact, so
 * `rewind`, `save` and `load` need no copy of any state. */
#pragma once

#include "shell/session.h"

#include <sys/stat.h>

/* A point of the machine's history. `events` leaves out the session's own timers. */
struct moment {
    time_ns time_ns;
    int64_t events;
};

struct journal_entry {
    char **words;
    bool background;
    bool is_from_stdin; /* so its program could not read that */
    time_ns start_ns;
    struct moment end;
    bool is_cut;   /* it was left at `end` without finishing, as by Ctrl-C */
    bool cuts_off; /* and that ended a program which had stopped time */
    size_t curves; /* netsim's, before it */
};

struct journal_input {
    char *path;
    struct stat status; /* when it was read */
};

struct journal {
    struct session *session;
    GArray *entries;
    GPtrArray *typed;   /* GBytes: what each of programs' reads of standard input got */
    GHashTable *inputs; /* by path */
    char *machine_name; /* as booted, or NULL */
    bool is_deaf;       /* no recorded command is under way */
    int64_t timers_fired;

    /* While an earlier journal is run again. */
    const struct journal *earlier;
    const struct journal_entry *cut; /* of that, if the command under way is to be left */
    bool has_reached_cut;
    struct event cut_timer;
    time_ns goal_ns;
};

struct journal *journal_new(void);
void journal_free(struct journal *journal); /* takes NULL too */

/* Gives the session a new journal, which hears of inputs and of changes to files until journal_stop. */
void journal_start(struct session *session);
void journal_stop(struct session *session);

/* Whether a command with that first word is noted. */
bool journal_records(const char *word);

struct moment journal_now(const struct session *session);

/* Runs the call through `run`, which frees it, and notes it if it may have changed the machine. `run` sets
 * *is_cut, and *has_acted unless the call was refused. */
int journal_record(struct session *session, struct call *call,
                   int (*run)(struct session *session, struct call *call, bool *has_acted, bool *is_cut));

/* How many events the clock may fire before this is asked again: at most `most`, and 0 once the command under
 * way is to be left, which then is as if interrupted. */
int64_t journal_allow_events(struct session *session, int64_t most);

/* A program's read of standard input: from the earlier journal while that lasts, and then from `read`. */
size_t journal_type(struct session *session, char *text, size_t bytes,
                    size_t (*read)(char *text, size_t bytes));

static inline bool journal_is_rerunning(const struct session *session)
{
    return session->journal->earlier != NULL;
}

/* Puts a new machine in the place of the session's, and runs the journal on it in silence, until `goal_ns` or
 * to its end if that is TIME_NEVER. With `undoes`, the host's files are first put back. After Ctrl-C or a
 * failure the machine is whole, at an earlier time. Takes the journal, which may be the session's own. */
bool journal_rerun(struct session *session, struct journal *journal, time_ns goal_ns, bool undoes,
                   GError **error);

/* Fails, naming it, if a file that was read has changed since. */
bool journal_check_inputs(const struct journal *journal, GError **error);
