/* A scheduling policy, and what the GRM offers it. */
#pragma once

#include "kernel/sched/placement.h"

/* Only `name` and `pass` are required. */
struct policy {
    const char *name;
    /* Starts what it will. One pass follows all the ends and arrivals of an instant. */
    void (*pass)(struct grm *grm);
    /* The lowest comes first in the queue. Without it, the queue is in order of submission. */
    double (*priority)(const struct grm *grm, const struct app *app);
    void *(*create)(struct grm *grm); /* returns grm->policy_state */
    void (*destroy)(struct grm *grm);
    void (*started)(struct grm *grm, struct app *app);
    /* It is leaving the queue or its PEs; its state says which. */
    void (*leaving)(struct grm *grm, struct app *app);
    void (*read_keys)(struct grm *grm); /* after `create`, and whenever a key may have changed */
    /* A user's applications share one priority, which may change as time passes. Otherwise it is fixed. */
    bool by_user;
    /* Otherwise it has a pass for each pool of partitions, in which it meets only that pool's queue. */
    bool sees_all_pools;
};

#define POLICY(id, ...)                                                                                      \
    static const struct policy id = {__VA_ARGS__};                                                           \
    TABLE_ROW(policies, struct policy, id)

/* When an application without a limit is due. */
#define FOREVER (2 * TIME_LIMIT)

/* When it is due if it starts then. Beyond FOREVER, times only keep the order. */
static inline time_ns due_from(const struct app *app, time_ns start)
{
    return app->estimate_ns < FOREVER - start ? start + app->estimate_ns : MAX(FOREVER, start + 1);
}

/* Any PEs of a lane serve any application, so that plans need only count them. */
static inline bool grm_counts_suffice(const struct grm *grm)
{
    return (grm->rules.scattered || grm->rules.migrate) && !grm->particular && !grm->hard_labels &&
           !grm->site.reservations->len;
}

/* An application still runs although its estimate has run out. */
static inline bool grm_has_overdue(const struct grm *grm)
{
    return grm->due->len && g_array_index(grm->due, struct due, 0).when <= grm->machine->clock->now;
}

/* Launches a waiting application on some of `among`, which are free in that lane, if it fits there. */
bool grm_start_among(struct grm *grm, struct app *app, int32_t lane, const struct ranges *among);

/* The same anywhere in the lane, where psched may first make room. */
bool grm_start_in(struct grm *grm, struct app *app, int32_t lane);

/* The same in any lane. */
bool grm_try_start(struct grm *grm, struct app *app);

static inline double grm_priority(const struct grm *grm, const struct app *app)
{
    return grm->rules.policy->priority ? grm->rules.policy->priority(grm, app) : 0;
}

/* The queue is in some other order than that of submission. */
static inline bool grm_is_reordered(const struct grm *grm)
{
    return grm->rules.policy->priority || grm->site.tiered;
}

/* Starts applications in order until one does not fit, and returns that one or NULL. */
struct app *fcfs_start(struct grm *grm);

/* The same, then starts later ones that cannot delay it. */
void easy_pass(struct grm *grm);
