/* One run of traffic over a fabric of its own, and what is measured in it. The same experiment gives the same
 * measurement, whatever ran before it. */
#pragma once

#include "torus/packet/fabric.h"
#include "torus/traffic/pattern.h"

enum { BUSIEST_LINKS = 5, BLOCK_FLITS = 19 };

struct traced_packet {
    int64_t cycle;
    node_id from, to;
    int32_t flits;
    enum packet_class class;

    int32_t hops;
    int64_t arrival; /* -1 until then */
};

struct driver;
extern const struct driver synthetic_driver, coherence_driver, trace_driver;

struct experiment {
    struct routing *routing;
    struct router_design design;
    struct endpoints endpoints;
    uint64_t seed;

    const struct driver *driver;
    const struct pattern *pattern; /* synthetic */
    int32_t packet_flits;          /* synthetic */
    int32_t outstanding;           /* coherence: the misses that a node may have at once */
    double io_share;               /* coherence: of the accesses, those that read or write an I/O device */
    GArray *trace;                 /* of struct traced_packet, by cycle, whose arrivals are filled in */

    /* A trace needs none of these: all of it is measured. */
    double load; /* flits a node a cycle */
    int64_t warmup, cycles;
    bool drains; /* the traffic stops after the measured cycles, and the run goes on until all has arrived */

    /* Called often; false ends the run. May be NULL. */
    bool (*goes_on)(const struct experiment *experiment, double fraction);
};

enum outcome { OUTCOME_STABLE, OUTCOME_SATURATED, OUTCOME_DEADLOCK, OUTCOME_INTERRUPTED };

struct summary {
    int64_t count, p99;
    double mean;
};

/* What became of one node's packets. */
struct source_tally {
    int64_t delivered;       /* in the whole run */
    int64_t packets, cycles; /* those that arrived in the measured cycles, and their latencies together */
};

struct measurement {
    enum outcome outcome;
    double offered, accepted; /* flits a node a cycle */
    /* Of the packets created in the measured cycles; unless it is stable, of those that arrived in them. */
    struct summary latency;
    double hops;
    int64_t created, delivered, last_arrival; /* of the whole run */

    struct busy_link {
        link_id link;
        double utilization;
    } busiest[BUSIEST_LINKS];
    int busiest_count;
    int64_t channel_flits[MOST_CHANNELS]; /* over all links, in the measured cycles */
    int64_t measured_cycles;
    struct source_tally *sources; /* by node */
    GArray *deadlock;             /* of struct blocked_channel, or NULL */

    /* Coherence only. */
    struct summary miss_latency;
    int64_t io_reads, io_writes, forwards, invalidations, checks, violations;
};

/* Fails only if the fabric cannot be built. */
bool experiment_run(const struct experiment *experiment, struct measurement *measurement, GError **error);

/* After a run, also one that failed. */
void measurement_clear(struct measurement *measurement);
