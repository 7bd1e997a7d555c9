/* First come, first served. One that waits for a reboot blocks no one. */
#include "kernel/sched/placement.h"

static void pass(struct grm *grm)
{
    for (GList *next, *link = grm->waiting.head; link; link = next) {
        next = link->next;
        if (!grm_try_start(grm, link->data) && placement_find(grm, link->data, &grm->up) >= 0)
            return;
    }
}

POLICY(fcfs, "fcfs", pass);
