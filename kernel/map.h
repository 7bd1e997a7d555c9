/* Which physical PE has which logical number and role. */
#pragma once

#include "kernel/machine.h"

enum { SPARE_GROUP = 4 };

/* Works out the pools that the parameters leave open, and builds the network's graph to hold them. */
struct topology *layout_plan(struct layout *layout, const struct params *params, GError **error);

/* Afresh, from the layout and the PEs that are broken now, so that mending all restores the first map. */
void map_compute(struct machine *machine);
