/* A scheduling policy that is a program of the user's. For each pass it is sent one line of JSON, and answers
 * with one; docs/policies.md has the keys. */
#pragma once

#include "kernel/sched/policy.h"
#include "shell/replay/coprocess.h"

struct program_policy {
    /* Set these before the start. */
    char *(*name_job)(struct program_policy *self,
                      const struct app *app);                     /* as its log does; may give NULL */
    void (*failed)(struct program_policy *self, const char *why); /* after this it starts nothing */

    struct policy policy; /* for the GRM's rules */
    struct coprocess process;
    GHashTable *told;    /* the applications that the program knows to wait or run */
    GArray *ended;       /* apids, since its last line */
    int64_t lines, idle; /* in all; in a row with nothing running and nothing new */
    bool broken;
};

/* Starts the program. `path` must outlive the policy. Clear it in either case, once the GRM has another. */
bool program_policy_start(struct program_policy *self, const char *path, time_ns patience_ns, GError **error);
void program_policy_clear(struct program_policy *self);
