/* What trees.c, which has the hardware's way, shares with trees_software.c. */
#pragma once

#include "ipc/trees.h"
#include "torus/barrier.h"

/* Barriers are numbered from 1, and so are eurekas, each of which lasts until it is cleared. */
struct member {
    struct rank *rank;
    int64_t arrived, passed;
    int64_t eureka, heard; /* the one that it is in, and the latest that it knows to be set */
    struct event release, alert;

    int32_t reports;  /* in software: its own arrival and its children's */
    time_ns ready_ns; /* when the latest of those was dealt with */
    int64_t relayed;  /* the latest eureka that it has passed on */
};

struct trees {
    struct cleanup cleanup;
    struct world *world;
    struct clock *clock;
    struct barrier_tree tree;
    time_ns software_ns;

    int64_t barrier; /* the latest at which any rank has arrived */
    bool in_hardware;
    int32_t arrivals;
    time_ns root_ns; /* when the latest arrival reaches the root */
    int64_t eureka;  /* the latest that was set in hardware */
    struct member members[];
};

/* The member passes its barrier at that time. */
void member_release(struct member *member, time_ns when);

void software_arrive(struct trees *trees, struct member *member, time_ns when);
void software_set(struct trees *trees, struct member *member, time_ns when);
