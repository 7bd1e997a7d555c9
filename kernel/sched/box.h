/* Room for an application that asks for a box of a torus or a mesh. A box neither turns nor wraps round.
 * Where placement is consecutive it must lie within one run of open PEs, of which it takes only its own. */
#pragma once

#include "kernel/proc/rank_map.h"
#include "kernel/sched/grm.h"

/* Replaces `place`, unless that is NULL, with the box among `open` whose first corner is the lowest PE, or is
 * its wanted base. Fails, changing nothing, if there is none. */
bool box_find(const struct grm *grm, const struct app *app, const struct ranges *open, struct ranges *place);
