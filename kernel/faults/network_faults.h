/* The death and repair of links and routers. Routes change at once. A PE outside the largest set that can all
 * reach each other is cut off: it goes down like a broken one, and is back at the first reboot after it is
 * joined again. */
#pragma once

#include "kernel/machine.h"

/* How many PEs a change cut off, and how many it joined again. */
struct reach_change {
    int32_t lost, regained;
};

/* Downs or mends a cable, both ways, or a router with all its links. */
struct reach_change machine_set_link(struct machine *machine, link_id link, bool dead);
struct reach_change machine_set_router(struct machine *machine, router_id router, bool dead);

/* Makes a cable that many times slower; 1 mends it. */
void machine_slow_link(struct machine *machine, link_id link, double slowdown);

bool machine_is_cut_off(const struct machine *machine, const struct node *node);

/* "link +x of 0,0,0 (to 1,0,0)", and "router 0,0,0" or "switch 7". */
struct part_name {
    char text[112];
};
struct part_name cable_name(const struct topology *topology, link_id link);
struct part_name router_name(const struct topology *topology, router_id router);
