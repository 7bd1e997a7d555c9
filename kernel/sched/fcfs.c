/* First come, first served. One that waits for a repair blocks no one. */
#include "kernel/sched/policy.h"

struct app *fcfs_start(struct grm *grm)
{
    for (GList *next, *link = grm->waiting.head; link; link = next) {
        struct app *app = link->data;
        next = link->next;
        if (!app->stranded && !grm_try_start(grm, app))
            return app;
    }
    return NULL;
}

static void pass(struct grm *grm)
{
    fcfs_start(grm);
}

POLICY(fcfs, "fcfs", pass);
