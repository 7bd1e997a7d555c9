#pragma once

#include "torus/topology.h"

/* Works out `positions` and `extent` afresh. */
void positions_assign(struct topology *topology);
