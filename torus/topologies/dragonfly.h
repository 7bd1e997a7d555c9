#pragma once

#include "torus/topology.h"

/* A dragonfly's `plan`. A router's links are those to the rest of its group, in their order, and then its
 * global ones. */
struct dragonfly {
    int32_t globals; /* the most that a router has */
};

/* A group's global ports are numbered by the groups that they lead to, without its own. */
static inline int32_t dragonfly_port(int32_t group, int32_t other_group)
{
    return other_group - (other_group > group);
}

/* The router of a group that has its link to another. */
static inline router_id dragonfly_gateway(const struct topology *topology, int32_t group, int32_t other_group)
{
    const struct dragonfly *dragonfly = topology->plan;
    return group * topology->group_routers + dragonfly_port(group, other_group) / dragonfly->globals;
}
