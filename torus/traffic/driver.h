/* What feeds an experiment's fabric: a pattern, the coherence protocol or a trace. */
#pragma once

#include "torus/traffic/tally.h"

struct sample {
    struct tally latency;
    int64_t hops, flits;
};

struct run {
    const struct experiment *experiment;
    struct measurement *measurement;
    struct fabric *fabric;
    struct fabric_client client;
    void *state;          /* the driver's own */
    int32_t senders;      /* throughput is counted for each of these */
    int64_t start, end;   /* of the measured cycles */
    int64_t stop;         /* no new traffic from this cycle */
    int64_t next_birth;   /* a driver may say that it has nothing to send before this */
    int64_t next_inquest; /* when to look for a deadlock, if nothing arrives until then */
    struct sample born_within, arrived_within;
    int64_t *carried;  /* by link: the flits of the measured cycles */
    bool counts_flits; /* those cycles are under way */
};

struct driver {
    /* Sets the client's callbacks. */
    void (*start)(struct run *run);
    /* Simulates the cycles before `end`. NULL if the callbacks do all the sending. */
    void (*advance)(struct run *run, int64_t end);
    /* The packets created before the fabric's present cycle. */
    int64_t (*created)(const struct run *run);
    /* The packets that nodes would have created by now, had the network let them. May be NULL. */
    int64_t (*held_back)(const struct run *run);
    void (*finish)(struct run *run); /* may be NULL */
    /* As `created`, for one node. May be NULL. */
    int64_t (*created_by)(const struct run *run, node_id node);
};

/* A driver calls this for each packet that it takes. */
void run_record(struct run *run, const struct cargo *cargo, int32_t hops, int64_t cycle);

static inline struct run *run_of(struct fabric_client *client)
{
    return OWNER(client, struct run, client);
}

/* Each node draws from a stream of its own, so that its traffic does not depend on the network. */
static inline struct random node_stream(const struct run *run, node_id node)
{
    struct random random = {random_stream(run->experiment->seed, "traffic").state + node};
    return (struct random){random_next(&random)};
}
