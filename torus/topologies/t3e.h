#pragma once

#include "pe/base.h"

/* The name of a near-cubic T3E torus with at least that many nodes. */
char *t3e_topology_for(int32_t nodes);
