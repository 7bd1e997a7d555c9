/* Job logs, and their replay. Times in a log are on the log's own clock. */
#pragma once

#include "kernel/timed_app.h"

#include <jansson.h>

struct job {
    int64_t id;
    int32_t size;
    time_ns submit_ns, run_ns, estimate_ns;
    struct app *app; /* once submitted */
};

struct job_log {
    GArray *jobs; /* in the file's order */
    int64_t skipped;
    int32_t pes; /* of the machine that it is from */
};

bool swf_read(struct job_log *log, const char *path, GError **error);

struct replay {
    struct job_log *log;
    bool ideal;
    void (*done)(struct replay *replay);
    void *owner;

    struct machine *machine;
    GPtrArray *order; /* jobs by submit time */
    unsigned submitted, ended;
    time_ns offset_ns; /* the machine's time less the log's */
    struct event arrival;
    struct listener listener;
};

/* Skips the jobs that the machine cannot hold, and submits the first now. */
bool replay_start(struct replay *replay, struct machine *machine, GError **error);
void replay_stop(struct replay *replay);

void replay_summarize(const struct replay *replay, json_t *result);
void replay_write_jobs(const struct replay *replay, FILE *stream);
