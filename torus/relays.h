/* Between routing.c and relays.c. */
#pragma once

#include "torus/routing.h"

/* The next relay from `at` towards a node that no single route reaches, or -1. */
node_id relay_towards(struct routing *routing, router_id at, node_id to);

const int32_t *routing_distances(struct routing *routing, router_id start);
