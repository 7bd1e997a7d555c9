/* A running program: its ranks, and the count of what can still happen by which a deadlock is known at once.
 */
#pragma once

#include "ipc/transport.h"
#include "pe/crash.h"
#include "pe/heap.h"
#include "pe/random.h"
#include "pe/task.h"

/* What a blocked rank waits for. It lives on that rank's stack. */
struct wait {
    /* Appends, say, "from rank 3, tag 7". Returns the rank that is waited for, or -1 if it is no single one.
     */
    int32_t (*describe)(const struct wait *wait, GString *text);
};

/* Run when the world is destroyed, however it ended, last registered first. All images are still mapped. */
struct cleanup {
    void (*run)(struct cleanup *cleanup);
    struct cleanup *next;
};

struct rank {
    struct task task;
    struct endpoint endpoint;
    struct world *world;
    int32_t number;
    int32_t program_number;          /* in a launch of several, as A : B */
    int32_t first_on_pe, last_on_pe; /* of the ranks that share its PE; task.sharers counts them */
    const char *call;                /* its latest call into the emulator */
    void *call_site;
    uintptr_t bindings, bindings_bytes; /* Fortran's, in its executable */
    const struct wait *wait;            /* NULL unless blocked */
    int64_t memory_bytes;               /* taken from its PE */
    int64_t spare_bytes;                /* of those: freed, and kept for now (rank_memory.h) */
    int64_t peak_memory_bytes;
    size_t refused_bytes; /* of its latest allocation that failed, or 0 */

    /* Each library's state, made at its first call. */
    struct mpi_rank *mpi;
    struct shmem_rank *shmem;
    struct process *process;
    struct image image;
    struct heap heap;
    struct random entropy; /* what it gets from /dev/urandom and the like */

    const char *watched; /* while it is blocked on its own memory */
    size_t watched_bytes;

    bool is_lost; /* it has failed, and the others go on without it */
};

struct world {
    struct transport *transport;
    const struct params *params;
    struct rank *ranks;
    char *kernel_stacks;
    struct meters *meters;
    int32_t size, living;
    int64_t active; /* ranks that can run, and holds */
    struct cleanup *cleanups;

    struct mpi_world *mpi;
    struct shmem_world *shmem;
    struct trees *trees;
    struct watch *watch;       /* NULL unless it is profiled, traced, checked or shuffled */
    struct survival *survival; /* NULL unless its ranks may fail alone */

    /* The kernel's to set. `failed` is called from an event of its own, so it may destroy the world;
     * `why` is NULL for a deadlock, and "" after rank_exit_all. */
    void (*failed)(struct world *world, int status, const char *why);
    void (*flush)(struct rank *rank); /* the running rank's streams */
    void (*warn)(const struct rank *rank, const char *text);
    GHashTable *warned; /* the topics of the warnings so far; NULL at first */
    struct event failure;
    int failure_status;
    char *failure_why;
    const struct rank *culprit; /* whose call failed, or NULL */
    const char *culprit_site;
};

/* Ranks are zeroed but for `world` and their numbers. False if the host has no room for them; destroy it
 * anyway.
 */
bool world_init(struct world *world, struct transport *transport, const struct params *params, int32_t size);

/* Before any starts: ranks with equal numbers in `pes` will share a PE. Otherwise each is taken to be alone.
 */
void world_share_pes(struct world *world, const int32_t *pes);

/* Its image must be loaded, and the task's `main` and `ended` set; `ended` must call rank_ended. */
void rank_start(struct rank *rank, struct pe *pe, int nice);
void rank_ended(struct rank *rank);

void world_destroy(struct world *world);
void world_on_destroy(struct world *world, struct cleanup *cleanup, void (*run)(struct cleanup *cleanup));

/* Whatever may yet wake a rank (a message, a timer, an RPC) holds the world while it is under way, and
 * releases it after any waking. A message that is dropped releases nothing, since its world is gone. */
static inline void world_hold(struct world *world)
{
    world->active++;
}
void world_release(struct world *world);

/* Ends the application with that exit status, at the running task's time if there is one. The first failure
 * is the one reported. */
G_GNUC_PRINTF(3, 4) void world_fail(struct world *world, int status, const char *format, ...);

/* Before world_fail: the failure is that of this rank's call from that place. */
void world_blame(const struct rank *rank, const void *call_site);

/* Tells the user, unless the application has been warned on that topic, which is a constant. */
G_GNUC_PRINTF(3, 4) void rank_warn(const struct rank *rank, const char *topic, const char *format, ...);

/* Does nothing unless it is blocked. */
void rank_wake(struct rank *rank);

/* The rest is for the running rank itself. */

static inline struct rank *current_rank(void)
{
    return OWNER(current_task, struct rank, task);
}

/* rank_enter's slow path. */
void rank_attend(struct rank *rank, const char *call, bool system);

/* The place in the program's own source. From Fortran's bindings, that is the place of their caller. */
static inline void *rank_call_site(const struct rank *rank, const struct gate_call *call)
{
    void **frame = call->program_frame;
    if (G_UNLIKELY((uintptr_t)frame[1] - rank->bindings < rank->bindings_bytes))
        frame = (void **)frame[0];
    return frame[1];
}

/* Opens a call that the program has made: notes its name and place, and returns the caller. */
static inline struct rank *rank_enter(const char *call, bool system)
{
    struct rank *rank = current_rank();
    struct gate_call *gate_call = rank->task.gate.call;
    if (G_UNLIKELY(rank->task.needs_attention))
        rank_attend(rank, call, system);
    rank->call = call;
    if (G_LIKELY(gate_call)) {
        rank->call_site = rank_call_site(rank, gate_call);
        gate_use_default_arithmetic(gate_call);
    }
    return rank;
}

/* rank_enter for a call of MPI or SHMEM, and for a system call. */
#define RANK_CALL() rank_enter(__func__, false)
#define SYSTEM_CALL(name) rank_enter(name, true)

/* For a call of MPI or SHMEM that may wait or change their state: whether a signal's handler has made it
 * while another such call is under way. */
static inline bool rank_is_reentering(const struct rank *rank)
{
    return G_UNLIKELY(rank->task.is_interrupted) && gate_has_interrupted_library(&rank->task.gate);
}

#define REENTRY_CAUSE "a signal's handler cannot make this call while it interrupts another of MPI or SHMEM"

/* gate_upcall, after which the call under way is still known by its name and place. */
static inline intptr_t rank_upcall(struct rank *rank, const void *function, const uintptr_t arguments[6])
{
    const char *call = rank->call;
    void *call_site = rank->call_site;
    intptr_t result = gate_upcall(function, arguments);
    rank->call = call;
    rank->call_site = call_site;
    return result;
}

/* Until rank_wake. Callers loop on their own condition. */
void rank_block(struct rank *rank, const struct wait *wait);

/* world_fail, with the rank and its call named before the text. */
G_NORETURN G_GNUC_PRINTF(3, 4) void rank_fail(struct rank *rank, int status, const char *format, ...);

/* Flushes this rank's streams and ends every rank: the application has exited, with that status. */
G_NORETURN void rank_exit_all(struct rank *rank, int status);
