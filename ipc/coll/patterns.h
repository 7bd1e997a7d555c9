/* The patterns of messages from which collectives are planned. Each takes any number of ranks, and
 * about log2(size) rounds unless it is linear or a ring. */
#pragma once

#include "ipc/binomial.h"
#include "ipc/coll/schedule.h"

/* The ranks of an intracommunicator, numbered from a root. */
struct team {
    struct collective *coll;
    struct comm *comm;
    int32_t me, size, root;
    const int32_t *ranks; /* NULL for all of them; otherwise `root` is a place in this list */
};

/* A member's rank in the communicator. `member` may be past the end by less than one turn. */
int32_t team_rank(const struct team *team, int32_t member);

/* Of the collective's communicator, or of its local side. */
static inline struct team team_of(struct collective *coll, int32_t root)
{
    struct comm *comm = coll->request.comm->local ? coll->request.comm->local : coll->request.comm;
    int32_t me = comm->rank - root;
    return (struct team){coll, comm, me < 0 ? me + comm->size : me, comm->size, root};
}

/* A buffer cut into one part for each member: at `starts`, which has one more entry, or else evenly. */
struct parts {
    struct buffer whole;
    int32_t count;
    const int64_t *starts;
};

struct buffer parts_range(const struct parts *parts, int32_t first, int32_t end);

/* Room for the subtree's parts of `bytes` each. Only those parts may be used. */
struct parts subtree_parts(const struct team *team, int64_t bytes);

void plan_tree_bcast(const struct team *team, struct buffer buffer);

/* Down and up the tree: each member gets, or gives, its own part, and the root has all. */
void plan_tree_scatter(const struct team *team, const struct parts *parts);
void plan_tree_gather(const struct team *team, const struct parts *parts);

/* Combines `in` in the order of the members. Returns where the root will have the result. */
struct buffer plan_tree_reduce(const struct team *team, struct buffer in);

/* Each member has its own part, and gets all. */
void plan_doubling_allgather(const struct team *team, const struct parts *parts);

/* The reverse, for an operator that commutes: each member's part is combined from everyone's. */
void plan_halving_reduce(const struct team *team, const struct parts *parts);

/* For an operator that commutes. `own` is a copy that may be overwritten. Returns where the result will be.
 */
struct buffer plan_doubling_allreduce(const struct team *team, struct buffer own);

/* Straight between the root and each member. The operator must commute. */
void plan_linear_bcast(const struct team *team, struct buffer buffer);
struct buffer plan_linear_reduce(const struct team *team, struct buffer in);

/* Round a ring: as plan_doubling_allgather; as plan_halving_reduce, for even parts and a predefined operator;
 * and a broadcast of bytes, in segments that follow each other. */
void plan_ring_allgather(const struct team *team, const struct parts *parts);
void plan_ring_reduce(const struct team *team, const struct parts *parts);
void plan_ring_bcast(const struct team *team, struct buffer bytes);

/* A broadcast of bytes, by a scatter and an allgather. */
void plan_split_bcast(const struct team *team, struct buffer bytes);

/* Has a pattern for bytes broadcast a buffer of any type. */
void plan_bcast_as_bytes(const struct team *team, struct buffer buffer,
                         void (*pattern)(const struct team *team, struct buffer bytes));

/* A tree for a short buffer, and a scatter and an allgather for a long one. */
void plan_bcast(const struct team *team, struct buffer buffer);

/* Whether cutting that much into parts pays for the extra rounds. */
bool team_should_split(const struct team *team, int64_t bytes);

/* Whether the machine has a reduction tree that can serve the communicator. */
bool hardware_tree_serves(struct collective *coll);

/* Through it. The reducer must be predefined, and a rank that wants no result gives an empty `out`. */
void plan_hardware_bcast(struct collective *coll, struct buffer buffer, int32_t root);
void plan_hardware_reduce(struct collective *coll, struct buffer in, struct buffer out);
