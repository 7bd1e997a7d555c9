/* Node-aware collectives, for an intracommunicator. The lowest rank on each PE is its leader, and only
 * leaders use the network. */
#pragma once

#include "ipc/coll/patterns.h"

void plan_node_bcast(struct collective *coll, struct buffer buffer, int32_t root);

/* These two need an operator that commutes. The first returns where the root will have the result. */
struct buffer plan_node_reduce(struct collective *coll, struct buffer in, int32_t root);
void plan_node_allreduce(struct collective *coll, struct buffer in, struct buffer out);

/* Each rank has its own part, and gets all. */
void plan_node_allgather(struct collective *coll, const struct parts *parts);

/* From the collective's `in` to its `out`, whose blocks are all of one size. */
void plan_node_alltoall(struct collective *coll);
