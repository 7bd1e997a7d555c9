/* The one engine of collectives, under MPI and SHMEM. It uses MPI's communicators, datatypes and transfers.
 *
 * A collective is a list of steps, which a call plans and the arrival of messages then carries forward, so
 * that its rank is woken once.
 *
 * Steps start in order. A receive starts at once, a send when the receives before it are complete, and any
 * other step when all transfers before it are. */
#pragma once

#include "ipc/coll/ledger.h"
#include "ipc/coll/op.h"
#include "ipc/mpi/request.h"
#include "torus/barrier.h"

#include <stdalign.h>

/* One buffer for each peer: `each` of them, or else copies of `first`, end to end. */
struct blocks {
    struct buffer first;
    struct buffer *each;
    int32_t count;
};

struct collective;

/* Work of an algorithm's own, which may start transfers, or plan more steps at the end. It is called again
 * for as long as it returns true.
 */
typedef bool step_action(struct collective *coll, int32_t argument);

enum step_kind { STEP_RECEIVE, STEP_SEND, STEP_COPY, STEP_COMBINE, STEP_ACTION };

struct step {
    enum step_kind kind;
    int32_t peer;         /* or an action's argument, which counts up as it is repeated */
    struct buffer buffer; /* what is sent or written; an action keeps its first argument in `count` */
    union {
        struct comm *comm;
        struct buffer from;
        step_action *action;
    };
};

enum { INLINE_BYTES = 64, INLINE_STEPS = 6 };

struct collective {
    struct request request;
    struct coll_world *world;
    const struct wait *wait; /* says what it waits for, or NULL to ask the ledger */
    time_ns time_ns;         /* when the steps so far are done; never behind the clock while they run */
    uint32_t number;         /* in the ledger */
    bool is_running, is_nonblocking;
    struct reducer reducer;

    int32_t sends, receives; /* under way */
    int32_t next, step_count, step_capacity, inline_used;
    int32_t tag, local_tag;
    struct step *steps;
    struct scratch_block *scratch;

    /* For actions. Their `each` are freed with the collective. */
    struct blocks in, out;
    char *staging;

    struct deferred_work work;
    alignas(16) char inline_bytes[INLINE_BYTES];
    struct step inline_steps[INLINE_STEPS];
};

/* What the collectives of one application share. */
struct coll_world {
    struct cleanup cleanup;
    struct world *application;
    struct clock *clock;
    double copy_byte_ns, combine_byte_ns;
    struct request *spare_transfers, *spare_collectives; /* linked by `owner` */
    GHashTable *ledgers;                                 /* that some member has yet to find */

    uint64_t barrier_context; /* of the barrier of all ranks that `barrier_arrivals` are in */
    int32_t barrier_arrivals, barrier_first;
    struct reduction_tree tree;
    time_ns tree_free_ns;
    GHashTable *gatherings; /* the tree's operations that some ranks have yet to join */
    int *algorithms;        /* that the keys ask for; see choice.h. NULL at first */
    GHashTable *nodes;      /* by group; see nodes.c */
    struct message_costs barrier_costs;
    struct comm **barrier_comms; /* by rank, for the barrier in software; NULL at first */
};

struct coll_world *coll_world(struct mpi_rank *mpi);

/* Call it once the arguments are checked: nothing may raise between this and one of the four below. */
struct collective *collective_new(struct mpi_rank *mpi, struct comm *comm, struct signature signature);

/* An error in a collective: MPI raises it, and for another library it ends the application. */
G_NORETURN void collective_fail(struct mpi_rank *mpi, bool is_mpi, int code, const char *why);

/* Runs it to the end, frees it, and raises its error if it has one. */
void collective_run(struct collective *coll);

/* Starts it, and returns its request or a handle for that. */
struct request *collective_start(struct collective *coll);
MPI_Request collective_handle(struct collective *coll);

/* Returns the handle of a persistent request, each start of which takes the same steps again. */
MPI_Request collective_persist(struct collective *coll);

/* Memory that lasts as long as the collective: plain, or laid out as `count` items of a type. */
void *plan_memory(struct collective *coll, int64_t bytes);
struct buffer plan_buffer(struct collective *coll, int64_t count, struct datatype *type);

static inline struct buffer plan_bytes(struct collective *coll, int64_t bytes)
{
    return buffer_of_bytes(plan_memory(coll, bytes), bytes);
}

void plan_grow(struct collective *coll);

static inline struct step *plan_step(struct collective *coll, enum step_kind kind, struct buffer buffer,
                                     int32_t peer)
{
    if (G_UNLIKELY(coll->step_count == coll->step_capacity))
        plan_grow(coll);
    struct step *step = &coll->steps[coll->step_count++];
    step->kind = kind;
    step->peer = peer;
    step->buffer = buffer;
    return step;
}

/* `comm` is the collective's, or the local side of that. */
static inline void plan_send(struct collective *coll, struct comm *comm, struct buffer buffer, int32_t to)
{
    plan_step(coll, STEP_SEND, buffer, to)->comm = comm;
}

static inline void plan_receive(struct collective *coll, struct comm *comm, struct buffer buffer,
                                int32_t from)
{
    plan_step(coll, STEP_RECEIVE, buffer, from)->comm = comm;
}

static inline void plan_copy(struct collective *coll, struct buffer to, struct buffer from)
{
    if (to.base != from.base || to.type != from.type)
        plan_step(coll, STEP_COPY, to, 0)->from = from;
}

/* inout = in OP inout, by the collective's reducer. Both are the collective's own memory. */
static inline void plan_combine(struct collective *coll, struct buffer inout, struct buffer in)
{
    plan_step(coll, STEP_COMBINE, inout, 0)->from = in;
}

static inline void plan_action(struct collective *coll, step_action *action, int32_t argument)
{
    plan_step(coll, STEP_ACTION, (struct buffer){.count = argument}, argument)->action = action;
}

/* An action whose argument counts from 0, and which finds `state` with action_state. */
static inline void plan_action_with(struct collective *coll, step_action *action, void *state)
{
    plan_step(coll, STEP_ACTION, (struct buffer){state}, 0)->action = action;
}

static inline void *action_state(const struct collective *coll)
{
    return coll->steps[coll->next].buffer.base;
}

/* For actions: these act now, and take their time. */
void collective_send(struct collective *coll, struct comm *comm, struct buffer buffer, int32_t to);
void collective_receive(struct collective *coll, struct comm *comm, struct buffer buffer, int32_t from);
void collective_copy(struct collective *coll, struct buffer to, struct buffer from);
void collective_blame_buffer(const struct collective *coll);

/* Work done while the program computes is time that it loses, and is charged when it learns of the end. */
static inline void collective_spend(struct collective *coll, time_ns cost_ns)
{
    coll->time_ns += cost_ns;
    if (coll->is_nonblocking && !coll->request.mpi->rank->wait &&
        current_task != &coll->request.mpi->rank->task)
        coll->request.finish_ns += cost_ns;
}

/* Ends a wait that an action began by adding one to `receives`. */
void collective_resume(struct collective *coll, time_ns when);

static inline struct buffer no_buffer(void)
{
    return buffer_of_bytes(NULL, 0);
}

/* `count` items of a buffer, from its item `first`. */
static inline struct buffer buffer_part(struct buffer buffer, int64_t first, int64_t count)
{
    return (struct buffer){(char *)((uintptr_t)buffer.base + first * buffer.type->extent), count,
                           buffer.type};
}

static inline struct buffer block_at(const struct blocks *blocks, int64_t index)
{
    return blocks->each ? blocks->each[index]
                        : buffer_part(blocks->first, index * blocks->first.count, blocks->first.count);
}
