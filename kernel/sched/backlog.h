/* An index of the waiting applications that are not stranded, so that a pass costs little more for a queue of
 * a million than for one of a hundred. Its order is the policy's: by tier, priority, then apid. */
#pragma once

#include "kernel/sched/grm.h"

/* Applications up to `size`, if they are either up to `long_size` or estimated at no more than `estimate_ns`.
 */
struct backlog_filter {
    int32_t size, long_size;
    time_ns estimate_ns;
};

GArray *backlog_new(void);

/* Each does nothing where it is done already. An application's estimate and the policy may not change in
 * between. */
void backlog_add(struct grm *grm, struct app *app);
void backlog_remove(struct grm *grm, struct app *app);

/* The first that passes the filter and comes after `after`, which is NULL or an earlier answer at this
 * instant. NULL if there is none. */
struct app *backlog_next(const struct grm *grm, const struct app *after, struct backlog_filter filter);
