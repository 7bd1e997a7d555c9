/* Job logs, in any format. Times are on the log's own clock. */
#pragma once

#include "kernel/proc/timed_app.h"
#include "shell/replay/text.h"

enum { MOST_JOBS = 10000000 };

struct job {
    const char *id; /* or NULL, and then `number` is its id */
    int64_t number;
    const char *user, *name, *state, *partition, *account, *qos; /* interned, or NULL */
    time_ns submit_ns; /* when it became eligible to run, where the log tells */
    time_ns run_ns;
    time_ns estimate_ns;      /* 0 if the log has none */
    time_ns recorded_wait_ns; /* or -1 */
    time_ns placed_ns;        /* when it came to its latest PEs, on the machine's clock */
    struct timed_app *timed;  /* once submitted */
    int32_t line, size;
    int32_t nodes, gpus, memory_mb; /* in all; 0 if the log does not say */
    int32_t after, think_s;         /* the number of the job that it follows, or 0; and by how long */
    bool in_nodes;                  /* its size is, rather than in cores */
    bool failed;                    /* by the log's own account */
    bool suspended;                 /* for some time between its start and its end */
    bool warm_up;                   /* it only fills the machine before the window */
};

/* What a column tells that could change a schedule. The replay knows which of these it honours. */
enum trait {
    TRAIT_PARTITION,
    TRAIT_QOS,
    TRAIT_NODES,
    TRAIT_GPUS,
    TRAIT_MEMORY,
    TRAIT_DEPENDENCY,
    TRAIT_OTHER
};

struct log_column {
    const char *name; /* interned */
    enum trait trait;
};

struct skip {
    const char *reason; /* static */
    int64_t count;
    int32_t first_line;
};

struct job_log {
    const struct log_format *format;
    char *path;
    GArray *jobs;    /* in the file's order */
    GArray *skips;   /* of struct skip */
    GArray *columns; /* of struct log_column: those that hold something */
    GStringChunk *ids;
    int64_t steps;    /* records that are parts of jobs */
    int64_t doubtful; /* jobs of no length, of which it does not say whether they started */
    int64_t deferred; /* jobs that became eligible after they were submitted */
    int64_t pes;      /* of the machine that it is from, or 0 */
    bool pes_in_nodes;
    bool dated;         /* `origin_s` is known: */
    int64_t origin_s;   /* the date at which its clock reads 0 */
    bool lacks_seconds; /* its dates do */
    char *provider;     /* whom it asks users to acknowledge, or NULL */
};

struct log_format {
    const char *name;
    int order; /* in which they are tried */
    bool (*recognize)(const struct text *text);
    /* `columns` may be NULL. */
    bool (*read)(struct job_log *log, const struct text *text, const char *columns, GError **error);
    const char *unit;                           /* what `line` counts */
    const char *cure;                           /* for a log in which no job is usable */
    bool (*takes_columns)(const char *columns); /* whether that --columns selects it; may be NULL */
    bool from_cluster;
    bool has_profiles; /* a job's name is its profile */
};

#define LOG_FORMAT(id, ...)                                                                                  \
    static const struct log_format id = {__VA_ARGS__};                                                       \
    TABLE_ROW(log_formats, struct log_format, id)

/* The format is known by content. Fails if no job is usable. Clear the log in either case. */
bool job_log_read(struct job_log *log, const char *path, const char *columns, GError **error);
void job_log_clear(struct job_log *log);

/* Keeps the job, or skips it if its times are beyond the limits. Fails on one job too many, or Ctrl-C. */
bool job_log_add(struct job_log *log, const struct job *job, GError **error);
void job_log_skip(struct job_log *log, const char *reason, int32_t line);
void job_log_note_column(struct job_log *log, const char *name, enum trait trait);
int64_t job_log_skipped(const struct job_log *log);

/* For a reader that meets dates: it leaves a job's seconds since 1970 in `number`, and any fraction in
 * `submit_ns`, until it knows the log's start. Jobs are then numbered in the file's order. */
void job_log_set_clock(struct job_log *log, int64_t origin_s);

/* Fails, with the commonest reason, if every job was skipped. */
bool job_log_check(const struct job_log *log, const char *cure, GError **error);

/* The most PEs that its jobs had at once, by the recorded waits. A job that was suspended may have lent its
 * PEs to any other, so it counts only by itself. */
int64_t job_log_peak(const struct job_log *log);

/* Saturates just beyond TIME_LIMIT, and at -1. */
static inline time_ns seconds_to_ns(double seconds)
{
    if (!(seconds >= 0))
        return -1;
    if (seconds > (double)TIME_LIMIT / SECOND)
        return TIME_LIMIT + 1;
    int64_t whole = (int64_t)seconds;
    return whole * SECOND + (time_ns)((seconds - (double)whole) * 1e6 + 0.5) * MICROSECOND;
}

static inline double ns_to_seconds(time_ns time)
{
    int64_t whole = time / SECOND; /* a double cannot hold a year in nanoseconds */
    return (double)whole + (double)(time % SECOND) / SECOND;
}
