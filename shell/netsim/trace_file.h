/* Packet traces as CSV: the columns cycle, source and destination, and perhaps flits and class. */
#pragma once

#include "torus/traffic/experiment.h"

#include <stdio.h>

struct trace_limits {
    int32_t nodes;
    const bool *absent; /* by node: those that may not be named; may be NULL */
    int32_t flits;      /* of a packet whose row does not say */
};

/* At least one struct traced_packet, by cycle and then by row. NULL on failure. */
GArray *trace_file_read(const char *path, const struct trace_limits *limits, GError **error);

/* Adds each packet's arrival, latency and hops. The result can be read as a trace. */
void trace_file_write(FILE *stream, const GArray *packets);
