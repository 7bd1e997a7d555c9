/* Which algorithm a collective uses: the one that the key collectives.NAME asks for, or else the one that
 * suits the size and the machine. */
#pragma once

#include "ipc/coll/schedule.h"

enum coll_family {
    COLL_BROADCAST,
    COLL_REDUCE,
    COLL_ALLREDUCE,
    COLL_ALLGATHER,
    COLL_ALLTOALL,
    COLL_FAMILIES
};

enum algorithm {
    ALGORITHM_AUTO,
    ALGORITHM_BINOMIAL,
    ALGORITHM_LINEAR,
    ALGORITHM_RING,
    ALGORITHM_NODE,
    ALGORITHM_SCATTER_ALLGATHER,
    ALGORITHM_RABENSEIFNER,
    ALGORITHM_RECURSIVE_DOUBLING,
    ALGORITHM_BRUCK,
    ALGORITHM_PAIRWISE,
    ALGORITHM_HARDWARE /* the machine's tree, which only auto takes */
};

/* What the machine's keys say. */
enum algorithm algorithm_wanted(struct collective *coll, enum coll_family family);

/* Notes for the profile that the collective runs by that algorithm, and returns it. */
enum algorithm algorithm_note(struct collective *coll, enum coll_family family, enum algorithm algorithm);

/* The same where the algorithm that was asked for cannot serve, which the user is told once. */
enum algorithm algorithm_instead(struct collective *coll, enum coll_family family, enum algorithm algorithm,
                                 const char *why);
