/* What MPI keeps for each rank and each application: memory, handles, and the way out of a failing call.
 *
 * A call checks its arguments, then acts. A check that fails calls mpi_raise, which does not return to it. */
#pragma once

#include "ipc/world.h"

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
    KIND_MEMORY
};

/* Indices below HANDLE_FIRST are those of predefined objects, which are in no table. */
enum { HANDLE_KIND_SHIFT = 24, HANDLE_INDEX_MASK = 0xffffff, HANDLE_FIRST = 256 };

/* A place in a circular list. The list itself is a link too. */
struct chain {
    struct chain *next, *previous;
};

static inline void list_init(struct chain *list)
{
    list->next = list->previous = list;
}

static inline void list_append(struct chain *list, struct chain *link)
{
    *link = (struct chain){list, list->previous};
    list->previous->next = link;
    list->previous = link;
}

static inline void list_remove(struct chain *link)
{
    link->next->previous = link->previous;
    link->previous->next = link->next;
    link->next = NULL;
}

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
    enum phase phase;
    int thread_level;

    struct handle_slot *slots;
    int32_t slot_count, slot_capacity, free_slot;
    struct comm *world, *self;

    struct chain posted, unexpected, chores;
    int32_t awaited;      /* the completions that must yet come before it is woken */
    int32_t orphan_sends; /* under way, and held by no handle */
    uint32_t letters_sent, contexts_made;
    int64_t eager_bytes; /* sent, and not yet matched */
    struct probe *probe; /* that it is blocked in */

    struct mpi_extras *extras; /* see mpi_extras */
    struct coll_rank *coll;    /* NULL at first */
    struct rma_rank *rma;      /* NULL at first */
};

/* What few programs use, made on demand. */
struct mpi_extras {
    struct object *predefined_types;
    struct info *environment;
    struct user_error *errors;
    int last_error;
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

/* Opens every call: declares `mpi`, and makes the function return the code of any error that is raised. */
#define MPI_ENTER() MPI_ENTER_IN(true)
#define MPI_ENTER_ANY_TIME() MPI_ENTER_IN(false)
#define MPI_ENTER_IN(must_be_running)                                                                        \
    __attribute__((cleanup(mpi_leave))) struct frame frame;                                                  \
    G_GNUC_UNUSED struct mpi_rank *const mpi = mpi_enter(&frame, RANK_CALL(), must_be_running);              \
    if (__builtin_setjmp(frame.escape))                                                                      \
    return frame.error

struct mpi_rank *mpi_enter(struct frame *frame, struct rank *rank, bool must_be_running);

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

/* A second name for a call, such as MPI-1's. */
#define MPI_ALIAS(name, call) extern __typeof__(call) name __attribute__((alias(#call)))
