/* The hooks through which a trace watches the machine. A tracer only observes: it never changes a result. */
#pragma once

#include "pe/clock.h"

enum span_kind { SPAN_COMPUTE, SPAN_CALL, SPAN_SERVER };

/* PEs are physical numbers. */
struct tracer {
    void (*span)(struct tracer *tracer, int32_t pe, enum span_kind kind, const char *name, time_ns start,
                 time_ns end);
    void (*message)(struct tracer *tracer, int32_t from, int32_t to, int64_t bytes, time_ns sent,
                    time_ns arrived);
    /* The server's span that begins at `start` is for a request that PE `from` made at `sent`. */
    void (*request)(struct tracer *tracer, int32_t from, int32_t pe, time_ns sent, time_ns start);
    void (*queue_depth)(struct tracer *tracer, int32_t pe, const char *queue, int64_t depth);
};
