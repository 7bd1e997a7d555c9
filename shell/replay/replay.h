/* A job log on its way through the machine. */
#pragma once

#include "shell/replay/fault_log.h"
#include "shell/replay/program_policy.h"
#include "shell/replay/settings.h"
#include "shell/replay/timeline.h"

#include <stdio.h>

/* A job that gains nothing in so many runs in a row is given up. */
enum { MOST_FRUITLESS_RUNS = 1000 };

/* What it took to fit the log's jobs to the site. */
struct site_fit {
    bool resizes, whole_nodes;     /* a PE is a core or a node; a node */
    bool lacks_memory, lacks_gpus; /* some job wants them where the site does not count them */
    int64_t enlarged;              /* jobs that take more PEs for their memory or GPUs */
    int64_t limited;               /* jobs whose time limit is their partition's */
    int64_t strays;                /* jobs of a partition that the site lacks */
    const char *first_stray;
    int64_t orphans; /* jobs that follow one that was not submitted before them */
};

struct replay {
    /* Set these before the start. */
    struct session *session;
    struct settings settings;
    struct job_log log;
    struct outages outages;
    int64_t log_pes; /* the size of the machine that the log is from */
    bool sized_for_log;
    int weeks_drawn;   /* by --resample */
    FILE *runs_stream; /* or NULL */

    struct machine *machine;
    struct rules rules, rules_before;
    GPtrArray *order; /* jobs by submit time */
    struct timed_batch *batch;
    struct site_fit fit;
    GHashTable *by_number; /* of the jobs submitted; NULL without --dependencies */
    struct program_policy program;
    unsigned submitted, ended, given_up;
    unsigned warm_ups;     /* the first in `order` */
    unsigned early_faults; /* dated before the first job */
    int64_t requeued;
    time_ns offset_ns;       /* the machine's time less the log's */
    struct pool_usage usage; /* at the start; once it is over, since then */
    struct timeline timeline;
    bool under_way;
    GError *error; /* that ended it early */
    struct event arrival, opening, ending, horizon;
    struct listener listener;
};

/* Skips the jobs that the machine cannot hold, and submits the first now. The session is woken when the
 * replay is no longer under way. */
bool replay_start(struct replay *replay, GError **error);

/* Ends the jobs that are left, and gives the machine its own rules back. Does nothing unless under way. */
void replay_stop(struct replay *replay);
void replay_clear(struct replay *replay);

/* In site_fit.c. The first comes before the start, and the last at a job's submission. */
bool replay_fit_jobs(struct replay *replay, GError **error);
const struct partition *replay_partition_of(const struct replay *replay, const struct job *job);
struct terms replay_terms(struct replay *replay, const struct job *job);

/* NULL for an application that is not one of its jobs. */
struct job *replay_job_of(const struct replay *replay, const struct app *app);

/* For one that ran to its end. */
void replay_summarize(const struct replay *replay, json_t *result);
void replay_add_notes(const struct replay *replay, json_t *result);

/* Adds `ignored`, and puts a warning first where the log's own waits are far from the replay's. */
void replay_add_trust(const struct replay *replay, json_t *result);

/* The runs file has a row for each stay of a job on a set of PEs. */
void replay_write_runs_header(FILE *stream);
void replay_write_run(const struct replay *replay, const struct job *job, const struct ranges *place,
                      const char *ended_by);

/* pe.idle_watts and pe.busy_watts; both are 0 where the machine does not say. */
struct watts {
    double idle, busy;
};
struct watts replay_watts(const struct replay *replay);

void replay_write_jobs(const struct replay *replay, FILE *stream);
void replay_show(const struct call *call, const json_t *result);

/* Its time limit ended it. */
static inline bool job_was_cut(const struct job *job)
{
    return job->timed->run_ns < job->run_ns;
}

static inline time_ns job_estimate(const struct job *job)
{
    return job->estimate_ns ? job->estimate_ns : job->run_ns;
}
