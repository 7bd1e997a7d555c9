/* What MPI keeps for each rank and each application: memory, handles, and the way out of a failing call.
 *
 * A call checks its arguments, then acts. A check that fails calls mpi_raise, which does not return to it. */
#pragma once

#include "ipc/mpi/chain.h"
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
    KIND_WIN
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

struct mpi_world {
    struct world *world;
    struct cleanup cleanup;
    struct chain memory;
    GHashTable *groups; /* equal groups are one object, so a rank's state does not grow with the ranks */
    struct group *all;
    struct request *spare_requests;
    time_ns send_ns, receive_ns, poll_ns;
    double byte_ns;
    int64_t eager_bytes, eager_total_bytes;
    struct coll_world *coll; /* NULL at first */
};

/* A call under way. Calls nest when a callback of the program makes one. */
struct frame {
    void *escape[5];
    struct mpi_rank *mpi;
    struct frame *outer;
    const char *call;
    void *call_site;
    struct object *blamed; /* whose handler hears of an error: the first that the call looked up */
    int error;
};

enum phase { PHASE_NEW, PHASE_RUNNING, PHASE_FINALIZED };

struct mpi_rank {
    struct rank *rank;
    struct mpi_world *shared;
    struct frame *frame;
    struct comm *world;
    enum phase phase;
    int32_t awaited;      /* the completions that must yet come before it is woken */
    int64_t eager_bytes;  /* sent, and not yet matched */
    int64_t idle_polls;   /* since anything last happened to it */
    uint32_t serial;      /* of its latest send or receive */
    int32_t orphan_sends; /* under way, and held by no handle */

    struct pile posted;      /* receives from a given source */
    struct chain posted_any; /* and from any */
    struct chain chores;
    struct pile unexpected;         /* messages that no receive has matched */
    struct chain arrivals, claimed; /* the same in one list; those that a matched probe took */
    const struct request *probe;    /* that it is blocked in */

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
    struct user_error *errors;
    int error_count;
    int last_error; /* MPI_LASTUSEDCODE */
    void *attached;
    int64_t attached_bytes, attached_used;
    bool is_attached;
};

/* Made at the first use, which may be the arrival of a message. */
struct mpi_rank *mpi_state(struct rank *rank);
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

/* Opens every call: declares `mpi`, and makes the function return the code of any error that is raised. */
#define MPI_ENTER() MPI_ENTER_IN(true)
#define MPI_ENTER_ANY_TIME() MPI_ENTER_IN(false)
#define MPI_ENTER_IN(must_be_running)                                                                        \
    __attribute__((cleanup(mpi_leave))) struct frame frame;                                                  \
    G_GNUC_UNUSED struct mpi_rank *const mpi = mpi_enter(&frame, RANK_CALL(), must_be_running);              \
    if (__builtin_setjmp(frame.escape))                                                                      \
    return frame.error

G_NORETURN void mpi_refuse_phase(struct mpi_rank *mpi);

static inline struct mpi_rank *mpi_enter(struct frame *frame, struct rank *rank, bool must_be_running)
{
    struct mpi_rank *mpi = G_LIKELY(rank->mpi) ? rank->mpi : mpi_state(rank);
    frame->mpi = mpi;
    frame->outer = mpi->frame;
    frame->call = rank->call;
    frame->call_site = rank->call_site;
    frame->blamed = NULL;
    frame->error = MPI_SUCCESS;
    mpi->frame = frame;
    if (G_UNLIKELY(must_be_running && mpi->phase != PHASE_RUNNING))
        mpi_refuse_phase(mpi);
    return mpi;
}

static inline void mpi_leave(struct frame *frame)
{
    struct mpi_rank *mpi = frame->mpi;
    mpi->frame = frame->outer;
    if (frame->outer) {
        mpi->rank->call = frame->outer->call;
        mpi->rank->call_site = frame->outer->call_site;
    }
}

static inline void mpi_blame(struct mpi_rank *mpi, struct object *object)
{
    if (!mpi->frame->blamed)
        mpi->frame->blamed = object;
}

/* For the running rank, within a call. Under the default handler it ends the application with "rank R, in
 * CALL: TEXT (CLASS)". Otherwise the call returns `code`, after any handler of the program's has run. */
G_NORETURN G_GNUC_PRINTF(3, 4) void mpi_raise(struct mpi_rank *mpi, int code, const char *format, ...);

#define MPI_REQUIRE(condition, code, ...) (G_LIKELY(condition) ? (void)0 : mpi_raise(mpi, code, __VA_ARGS__))

/* `*OUT(size) = ...` raises if the program gave no place for a result. */
#define OUT(pointer) (MPI_REQUIRE(pointer, MPI_ERR_ARG, "the argument '" #pointer "' is NULL"), (pointer))

/* Raises if an array that should have `count` items is NULL, or the count is negative. */
#define MPI_REQUIRE_ARRAY(array, count)                                                                      \
    (MPI_REQUIRE((count) >= 0, MPI_ERR_ARG, "the array '" #array "' cannot have %d items", (int)(count)),    \
     MPI_REQUIRE((array) || !(count), MPI_ERR_ARG, "the array '" #array "' is NULL"))

/* A second name for a call, such as MPI-1's. */
#define MPI_ALIAS(name, call) extern __typeof__(call) name __attribute__((alias(#call)))
