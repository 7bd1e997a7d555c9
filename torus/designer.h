/* The design of a two-level fat tree, by Solnushkin's rules. */
#pragma once

#include "pe/base.h"

enum { MOST_SWITCH_PORTS = 1 << 16, LINKS_A_12X_CABLE = 3 };

struct design {
    int32_t edge_switches, core_switches;
    int32_t down, up; /* the most nodes on an edge switch, and its links to the core */
    int32_t bundle;   /* the most links between one edge switch and one core switch */
    int64_t cables;
};

/* `blocking` is at least 1. With more edge switches than `core_ports`, two levels are too few, and
 * core_switches and bundle are 0. So they are where one edge switch holds every node. */
struct design design_tree(int32_t nodes, int32_t edge_ports, int32_t core_ports, double blocking);

/* The core switches that join that many switches of `up` links each. */
int32_t design_cores(int32_t switches, int32_t up, int32_t core_ports);

/* The 12x cables between edge and core, with the links spread evenly over the core switches. */
struct wide_cables {
    int32_t per_bundle;
    int64_t total;
};
struct wide_cables design_wide_cables(struct design design);
