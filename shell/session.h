/* One run of t3e: its options, its machine, and the commands under way. Commands start and finish between the
 * clock's events, never inside one. */
#pragma once

#include "kernel/machine.h"

struct call;

struct session {
    /* From the command line. */
    const char *machine_name; /* NULL for the default */
    char **overrides;
    uint64_t seed;
    int32_t most_loops;
    const char *trace_path;
    int64_t trace_limit_bytes;
    bool json, quiet, interactive, echo;
    bool never_rewinds; /* so no file need be copied before it is changed */

    struct clock clock;
    struct event horizon;    /* just beyond TIME_LIMIT; once it has fired, the clock never runs again */
    struct machine *machine; /* NULL until a command needs it */
    struct listener listener;
    struct trace *trace;
    struct history *history;
    struct journal *journal;
    char **loaded_overrides; /* which `overrides` is after a 'load' */
    GQueue pending;          /* calls that wait for the clock */
    GQueue deferred;         /* calls that 'at' holds back */
    GQueue due;              /* those of them whose time has come */
    int depth;               /* of scripts within scripts */
    bool is_booting, quitting;
    bool lost_output; /* a file could not be finished, so t3e must not exit with 0 */
    volatile sig_atomic_t interrupted;
};

/* Set the options first. Installs the handler of Ctrl-C, so there is one session at a time. */
bool session_open(struct session *session, GError **error);

/* Ends what is still running, with a warning. */
void session_close(struct session *session);

/* Ends the machine, calls `between` unless that is NULL, and starts again at time 0 with a new journal. The
 * caller has taken the old one. */
bool session_restart(struct session *session, bool (*between)(GError **error), GError **error);

/* Boots the machine if that is still to do. `auto_size` is the size for the machine 'auto', or 0 if the
 * caller has no log to take it from. */
bool session_boot(struct session *session, int32_t auto_size, GError **error);

/* Runs a call, prints its result and frees it. Returns its exit status, or 0 if it goes on in the background.
 */
int session_run(struct session *session, struct call *call);

/* False after Ctrl-C or 'quit', at the end of virtual time, and once standard output has failed. */
bool session_may_go_on(const struct session *session);

/* For a command that runs the clock itself: fires a few events, and attends to the calls in the background.
 */
void session_step(struct session *session);

/* Schedules the call's timer to wake its session. */
void session_wake_at(struct call *call, time_ns when);

/* Takes the call, and starts it in the background at that time. */
void session_defer(struct session *session, struct call *call, time_ns when);

/* From an event: has the pending calls asked whether they are ready. Any application's end does so too,
 * unless it is replayed. */
static inline void session_wake(struct session *session)
{
    session->clock.stop = true;
}
