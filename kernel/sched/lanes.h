/* The GRM's own record of its lanes, and of who is due when. */
#pragma once

#include "kernel/sched/grm.h"

/* From the PEs that are up, the rules and what runs. An application that fits no lane, since it started
 * under other rules, is given none, and the lanes go round it. */
void lanes_rebuild(struct grm *grm);
void lanes_destroy(struct grm *grm);

/* Its `place` and `lane` are set, and `due_ns` does not change in between. */
void lanes_take(struct grm *grm, struct app *app);
void lanes_give(struct grm *grm, struct app *app);
