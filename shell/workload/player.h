/* Plays a workload on a machine. Its jobs go to the GRM. Its processes run on command PEs and make real calls
 * to the servers, though no host file is touched. */
#pragma once

#include "kernel/proc/timed_app.h"
#include "shell/workload/plan.h"

/* A stream as it is played. */
struct feed {
    struct player *player;
    const struct stream *stream;
    struct arrivals arrivals; /* behind the clock while work cannot start */
    struct event due;
    char *refusal; /* why this machine can run none of it, or NULL */
    int64_t running, started, completed, lost, skipped;
    struct synthetic_group processes;
    double cpu_s, elapsed_s; /* of what was completed; the latter from when each was due */
};

struct played_job {
    struct app *app;
    struct feed *feed;
};

struct player {
    /* Set these first. Times are on the workload's clock. */
    const struct plan *plan;
    time_ns from_ns, until_ns;
    void (*done)(struct player *player);
    void *owner;

    struct machine *machine;
    time_ns offset_ns; /* the machine's time less the workload's */
    struct feed *feeds;
    GArray *jobs;
    struct listener listener;
    bool deadlocked;
    int64_t faults, reboots, requeued;
    struct random random;
};

/* Work that the machine could never hold is skipped. Fails if that leaves none. Stop it in either case. */
bool player_start(struct player *player, struct machine *machine, GError **error);

/* Its processes end at once. Jobs that were submitted stay. */
void player_stop(struct player *player);

/* All its work has ended, or the queues have deadlocked. */
bool player_is_over(const struct player *player);
