/* First come, first served. One that waits for a repair blocks no one. */
#include "kernel/sched/policy.h"

struct app *fcfs_start(struct grm *grm)
{
    struct app *head;
    while ((head = grm_head(grm)) && grm_try_start(grm, head))
        continue;
    return head;
}

static void pass(struct grm *grm)
{
    fcfs_start(grm);
}

POLICY(fcfs, "fcfs", pass);
