/* A workload as its file describes it: streams of like work, each with its hours. */
#pragma once

#include "kernel/proc/synthetic.h"

enum stream_kind {
    STREAM_SCRIPTS,
    STREAM_COMPILATIONS,
    STREAM_DISK,
    STREAM_NETWORK,
    STREAM_JOBS,
    STREAM_KINDS
};
extern const char *const stream_kind_names[];

enum { PLAN_MOST_BYTES = 1 << 20 };

/* Within a day. */
struct hours {
    time_ns from, until;
};

struct stream {
    enum stream_kind kind;
    const char *name, *label; /* interned */
    int line;

    /* When work starts: so far apart, on a clock that runs only during the hours. */
    GArray *hours; /* sorted, and apart */
    time_ns every_ns;
    int64_t regular;

    /* One process. */
    struct synthetic_work work;
    int64_t memory_bytes, at_once;

    /* One job. */
    int64_t pes;
    time_ns run_ns;
};

struct plan {
    GPtrArray *streams;
    char *description;
    int64_t days;
};

/* `source` names the text in errors. NULL on failure. */
struct plan *plan_parse(const char *text, size_t bytes, const char *source, GError **error);
void plan_free(struct plan *plan);

/* Whether one of the lines opens a section that only a workload has. */
bool plan_resembles(const char *text, size_t bytes);

/* The times at which a stream's work starts, from the first midnight. They depend on the seed and on the
 * stream's own name and hours, so a change to one stream disturbs no other. */
struct arrivals {
    const struct stream *stream;
    struct random random;
    time_ns open_ns; /* in a day */
    time_ns position_ns;
    time_ns next_ns;
};

void arrivals_start(struct arrivals *arrivals, const struct stream *stream, uint64_t seed);
void arrivals_advance(struct arrivals *arrivals);

/* The mean number of starts in a day. */
double stream_daily_starts(const struct stream *stream);
