/* Hops between routers over live links, worked out for one router at a time. */
#pragma once

#include "torus/topology.h"

enum { FAR = INT32_MAX };

/* Fills `hops`, by router, with the distance from `start`, or FAR. `order` gets the routers reached, nearest
 * first, and their count is returned. */
int32_t distances_search(const struct topology *topology, router_id start, int32_t *hops, router_id *order);

/* A bounded cache of such searches, which is true until links change. */
struct distances *distances_new(const struct topology *topology);
void distances_free(struct distances *distances);

/* Valid until the next call. */
const int32_t *distances_from(struct distances *distances, router_id start);
