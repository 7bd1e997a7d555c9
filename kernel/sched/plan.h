/* A lane's future as the conservative policy has promised it: what is not booked, from now on. */
#pragma once

#include "kernel/sched/policy.h"

struct booking {
    time_ns start_ns, end_ns;
    int32_t lane;
    struct ranges place; /* empty in a plan of counts */
    /* In a plan of holes: the newest that it has tried, and whether none of those led into its place. */
    int64_t seen;
    bool wedged;
};

struct plan_kind {
    /* All of `pes` are free from `now`. */
    void *(*create)(const struct grm *grm, const struct ranges *pes, time_ns now);
    void (*destroy)(void *plan);
    /* Forgets what lies before `now`. */
    void (*advance)(void *plan, time_ns now);
    /* Takes or gives back the PEs of the application's booking, from `from` to its end. */
    void (*change)(void *plan, const struct app *app, time_ns from, bool take);
    /* Sets the times and place of its earliest booking that starts before `before`, or fails. */
    bool (*find)(void *plan, const struct app *app, time_ns before, struct booking *found);
    /* Lifts its booking out and puts it back at its earliest. Returns whether it moved. */
    bool (*improve)(void *plan, const struct app *app);
};

extern const struct plan_kind plan_of_counts, plan_of_places, plan_of_holes;
