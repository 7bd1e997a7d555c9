/* What MPI keeps for each rank and each application: memory, handles, and the way out of a failing call.
 *
 * A call checks its arguments, then acts. A check that fails calls mpi_raise, which does not return to it:
 * the gate hands the error code straight to the program. */
#pragma once

#include "ipc/match.h"
#include "ipc/world.h"
#include "ipc/wtime.h"

#include <inttypes.h>

#pragma GCC visibility push(default)
#include "ipc/mpi/include/mpi.h"
#pragma GCC visibility pop

/* The top byte of a handle. */
enum kind {
    KIND_COMM = 1,
    KIND_GROUP,
    KIND_DATATYPE,
    KIND_OP,
    KIND_REQUEST,
    KIND_ERRHANDLER,
    KIND_INFO,
    KIND_MESSAGE,
    KIND_KEYVAL,
    KIND_WIN,
    KIND_FILE
};

/* Indices below HANDLE_FIRST are those of predefined objects, which are in no table. */
enum { HANDLE_KIND_SHIFT = 24, HANDLE_INDEX_MASK = 0xffffff, HANDLE_FIRST = 256 };
#define HANDLE_INDEX(handle) ((handle)&HANDLE_INDEX_MASK)

/* Opens a communicator, a datatype or a window: what has attributes, a name and an error handler. */
struct object {
    int handle;
    struct attribute *attributes;  /* the latest first */
    struct errhandler *errhandler; /* NULL is MPI_ERRORS_ARE_FATAL */
    char *name;
};

/* What a library pays for each message: MPI, SHMEM, or the barrier in software. */
struct message_costs {
    time_ns send_ns, receive_ns; /* of CPU */
    double send_byte_ns, receive_byte_ns;
    time_ns latency_ns; /* from the CPU to the network, in which the CPU is free */
};

struct mpi_world {
    struct world *world;
    struct cleanup cleanup;
    struct chain memory;
    GHashTable *groups; /* equal groups are one object, so a rank's state does not grow with the ranks */
    struct group *all;
    struct request *spare_requests;
    struct message_costs costs;
    time_ns poll_ns;
    int64_t eager_bytes, eager_total_bytes;
    struct coll_world *coll; /* NULL at first */
};

enum phase { PHASE_NEW, PHASE_RUNNING, PHASE_FINALIZED };

struct mpi_rank {
    struct rank *rank;
    struct mpi_world *shared;
    struct object *blamed; /* whose handler hears of an error in this call: the first that it looked up */
    struct comm *world;
    enum phase phase;
    int32_t awaited;      /* the completions that must yet come before it is woken */
    int64_t eager_bytes;  /* sent, and not yet matched */
    int64_t idle_polls;   /* since anything last happened to it */
    uint32_t serial;      /* of its latest send or receive */
    int32_t orphan_sends; /* under way, and held by no handle */

    struct chain deferred; /* of struct deferred_work */
    struct matcher matcher;
    struct chain claimed;        /* messages that a matched probe took */
    const struct request *probe; /* that it is blocked in */

    struct handle_slot *slots;
    int32_t slot_count, slot_capacity, free_slot;
    int thread_level;
    uint32_t contexts_made;
    struct wtime wtime;
    struct comm *self; /* NULL until comm_get is asked for it */

    struct mpi_extras *extras; /* see mpi_extras */
    struct rma_rank *rma;      /* NULL at first */
};

/* What few programs use, made on demand. */
struct mpi_extras {
    struct object *predefined_types;
    struct info *environment;
    struct object *null_file; /* see null_file */
    struct datarep *datareps; /* that the program has registered */
    struct user_error *errors;
    int error_count;
    int last_error;  /* MPI_LASTUSEDCODE */
    int *attributes; /* those of the environment, in the rank's heap */
    void *attached;
    int64_t attached_bytes, attached_used;
    bool is_attached;
};

/* Made at the first use, which may be the arrival of a message. */
struct mpi_rank *mpi_state_new(struct rank *rank);

static inline struct mpi_rank *mpi_state(struct rank *rank)
{
    return G_LIKELY(rank->mpi) ? rank->mpi : mpi_state_new(rank);
}

struct mpi_extras *mpi_extras(struct mpi_rank *mpi);

/* Zeroed memory that goes with the application, however that ends. Use no other across a call that may block,
 * raise, or touch the program's memory. NULL may be freed or resized; what resizing adds is not zeroed. */
void *mpi_alloc(struct mpi_rank *mpi, size_t bytes);
void *mpi_resize(struct mpi_rank *mpi, void *memory, size_t bytes);
void *mpi_copy(struct mpi_rank *mpi, const void *memory, size_t bytes);
void mpi_free(void *memory);

/* `SCRATCH int *x = mpi_alloc(...)` is freed at the end of its scope, or with the application after a raise.
 */
#define SCRATCH __attribute__((cleanup(mpi_free_at)))
static inline void mpi_free_at(void *pointer)
{
    mpi_free(*(void **)pointer);
}

struct handle_slot {
    void *object;
    int handle; /* or, in a free slot, the next one */
};

int handle_new(struct mpi_rank *mpi, enum kind kind, void *object);
void handle_free(struct mpi_rank *mpi, int handle);

/* Raises unless the handle is a live one of that kind. Predefined handles are for the caller to know. */
void *handle_get(struct mpi_rank *mpi, enum kind kind, int handle);

/* The same without raising: NULL if there is none. */
static inline void *handle_find(const struct mpi_rank *mpi, enum kind kind, int handle)
{
    uint32_t index = (uint32_t)handle - ((uint32_t)kind << HANDLE_KIND_SHIFT) - HANDLE_FIRST;
    return index < (uint32_t)mpi->slot_count
               ? (mpi->slots[index].handle == handle ? mpi->slots[index].object : NULL)
               : NULL;
}

G_NORETURN void mpi_refuse_call(struct mpi_rank *mpi);

/* Opens a call that only tells what is known, and so may come before MPI_Init, or from a signal's handler. */
static inline struct mpi_rank *mpi_enter_any_time(const char *call)
{
    struct mpi_rank *mpi = mpi_state(rank_enter(call, false));
    mpi->blamed = NULL;
    return mpi;
}

/* Opens a call that a signal's handler may make. */
static inline struct mpi_rank *mpi_enter_query(const char *call)
{
    struct mpi_rank *mpi = mpi_enter_any_time(call);
    if (G_UNLIKELY(mpi->phase != PHASE_RUNNING))
        mpi_refuse_call(mpi);
    return mpi;
}

/* Opens any other. */
static inline struct mpi_rank *mpi_enter(const char *call)
{
    struct mpi_rank *mpi = mpi_enter_query(call);
    if (rank_is_reentering(mpi->rank))
        mpi_refuse_call(mpi);
    return mpi;
}

/* UPCALL from within a call. The program's function may make calls of its own. */
int mpi_upcall(struct mpi_rank *mpi, const void *function, const uintptr_t arguments[6]);
#define MPI_UPCALL(mpi, function, ...)                                                                       \
    mpi_upcall(mpi, (const void *)(function), (const uintptr_t[6]){__VA_ARGS__})

static inline void mpi_blame(struct mpi_rank *mpi, struct object *object)
{
    if (!mpi->blamed)
        mpi->blamed = object;
}

/* For the running rank, within a call. Under the default handler it ends the application with "rank R, in
 * CALL: TEXT (CLASS)". Otherwise the call returns `code`, after any handler of the program's has run. */
G_NORETURN G_GNUC_PRINTF(3, 4) void mpi_raise(struct mpi_rank *mpi, int code, const char *format, ...);

/* Raises unless the condition holds. Like the next two, it uses the caller's `mpi`. */
#define MPI_REQUIRE(condition, code, ...) (G_LIKELY(condition) ? (void)0 : mpi_raise(mpi, code, __VA_ARGS__))

/* `*OUT(size) = ...` raises if the program gave no place for a result. */
#define OUT(pointer) (MPI_REQUIRE(pointer, MPI_ERR_ARG, "the argument '" #pointer "' is NULL"), (pointer))

/* Raises if an array that should have `count` items is NULL, or the count is negative. */
#define MPI_REQUIRE_ARRAY(array, count)                                                                      \
    (MPI_REQUIRE((count) >= 0, MPI_ERR_ARG, "the array '" #array "' cannot have %d items", (int)(count)),    \
     MPI_REQUIRE((array) || !(count), MPI_ERR_ARG, "the array '" #array "' is NULL"))

/* A second name for a call, such as MPI-1's. */
#define MPI_ALIAS(name, call) extern __typeof__(call) name __attribute__((alias(#call)))
