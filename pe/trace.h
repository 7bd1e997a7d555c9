/* The hooks through which a trace watches the machine. A tracer only observes: it never changes a result. */
#pragma once

#include "pe/clock.h"

/* A stretch of one rank's time. */
struct rank_span {
    int32_t pe, rank;
    uint64_t process;  /* tells it from all others that ever run on the PE */
    const char *call;  /* NULL while it computes */
    const char *place; /* of the call in the program, or "" */
    int32_t peer, tag; /* of the call's latest message, or -1 */
    time_ns start, end;
};

/* PEs are physical numbers. */
struct tracer {
    void (*rank_span)(struct tracer *tracer, const struct rank_span *span);
    void (*server_span)(struct tracer *tracer, int32_t pe, const char *name, time_ns start, time_ns end);
    void (*message)(struct tracer *tracer, int32_t from, int32_t to, int64_t bytes, time_ns sent,
                    time_ns arrived);
    /* The server's span that begins at `start` is for a request that PE `from` made at `sent`. */
    void (*request)(struct tracer *tracer, int32_t from, int32_t pe, time_ns sent, time_ns start);
    void (*queue_depth)(struct tracer *tracer, int32_t pe, const char *queue, int64_t depth);
};
