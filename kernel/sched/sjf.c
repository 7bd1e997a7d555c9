/* Shortest first, by estimate, with EASY backfilling. */
#include "kernel/sched/policy.h"

static double priority(G_GNUC_UNUSED const struct grm *grm, const struct app *app)
{
    return (double)app->estimate_ns;
}

POLICY(sjf, "sjf", easy_pass, priority);
