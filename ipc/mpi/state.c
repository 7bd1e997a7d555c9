/* The state of each rank and application, the memory that goes with them, and handles. */
#include "ipc/check/check.h"
#include "ipc/mpi/transfer.h"

#include <string.h>

PARAM(send_cost, "mpi.send_cost", PARAM_DURATION, "2400ns", "CPU time to send an MPI message",
      .most = SECOND);
PARAM(receive_cost, "mpi.receive_cost", PARAM_DURATION, "2400ns", "CPU time to receive an MPI message",
      .most = SECOND);
PARAM(byte_cost, "mpi.byte_cost", PARAM_NUMBER, "0.41", "Nanoseconds of CPU time to receive or pack a byte",
      .most = 1000);
PARAM(poll_cost, "mpi.poll_cost", PARAM_DURATION, "500ns", "CPU time of a test or probe that does not block",
      .least = 1, .most = SECOND);
PARAM(eager_limit, "mpi.eager_limit", PARAM_SIZE, "64K",
      "Messages smaller than this are sent without waiting for their receive", .most = 1 << 30);
PARAM(eager_memory, "mpi.eager_memory", PARAM_SIZE, "16M",
      "The most that a rank may have sent in that way and not yet had received", .most = 1 << 30);

static void destroy(struct cleanup *cleanup)
{
    struct mpi_world *shared = OWNER(cleanup, struct mpi_world, cleanup);
    for (int32_t i = 0; i < shared->world->size; i++) {
        if (shared->world->ranks[i].mpi)
            envelopes_discard(shared->world->ranks[i].mpi);
    }
    g_hash_table_unref(shared->groups);
    for (struct chain *next, *link = shared->memory.next; link != &shared->memory; link = next) {
        next = link->next;
        g_free(link);
    }
    g_free(shared);
}

static struct mpi_world *shared_state(struct world *world)
{
    if (world->mpi)
        return world->mpi;
    const struct params *params = world->params;
    struct mpi_world *shared = world->mpi = g_new(struct mpi_world, 1);
    *shared = (struct mpi_world){.world = world,
                                 .groups = group_table_new(),
                                 .costs.send_ns = params_integer(params, "mpi.send_cost"),
                                 .costs.receive_ns = params_integer(params, "mpi.receive_cost"),
                                 .poll_ns = params_integer(params, "mpi.poll_cost"),
                                 .costs.receive_byte_ns = params_number(params, "mpi.byte_cost"),
                                 .eager_bytes = params_integer(params, "mpi.eager_limit"),
                                 .eager_total_bytes = params_integer(params, "mpi.eager_memory")};
    list_init(&shared->memory);
    world_on_destroy(world, &shared->cleanup, destroy);
    return shared;
}

struct mpi_rank *mpi_state_new(struct rank *rank)
{
    struct mpi_rank first = {.rank = rank, .shared = shared_state(rank->world)};
    struct mpi_rank *mpi = rank->mpi = mpi_copy(&first, &first, sizeof first);
    matcher_init(&mpi->matcher);
    list_init(&mpi->claimed);
    list_init(&mpi->deferred);
    mpi->world = comm_world_new(mpi);
    return mpi;
}

int mpi_upcall(struct mpi_rank *mpi, const void *function, const uintptr_t arguments[6])
{
    struct object *blamed = mpi->blamed;
    int result = (int)rank_upcall(mpi->rank, function, arguments);
    mpi->blamed = blamed;
    return result;
}

struct mpi_extras *mpi_extras(struct mpi_rank *mpi)
{
    if (!mpi->extras) {
        mpi->extras = mpi_alloc(mpi, sizeof *mpi->extras);
        mpi->extras->last_error = MPI_ERR_LASTCODE;
    }
    return mpi->extras;
}

/* Each allocation follows a link, which is as wide as malloc's alignment. */
static void *keep(struct mpi_rank *mpi, struct chain *link, size_t bytes)
{
    if (!link && current_task == &mpi->rank->task)
        rank_fail(mpi->rank, 1, "the host has no memory for %zu bytes", bytes);
    if (!link)
        g_error("the host has no memory for %zu bytes", bytes);
    list_append(&mpi->shared->memory, link);
    return link + 1;
}

void *mpi_alloc(struct mpi_rank *mpi, size_t bytes)
{
    return keep(mpi, bytes < G_MAXSSIZE ? g_try_malloc0(sizeof(struct chain) + bytes) : NULL, bytes);
}

void *mpi_resize(struct mpi_rank *mpi, void *memory, size_t bytes)
{
    struct chain *old = memory ? (struct chain *)memory - 1 : NULL;
    if (old)
        list_remove(old);
    struct chain *link = bytes < G_MAXSSIZE ? g_try_realloc(old, sizeof *link + bytes) : NULL;
    if (old && !link)
        keep(mpi, old, 0);
    return keep(mpi, link, bytes);
}

void *mpi_copy(struct mpi_rank *mpi, const void *memory, size_t bytes)
{
    void *copy = mpi_resize(mpi, NULL, bytes);
    return bytes ? memcpy(copy, memory, bytes) : copy;
}

void mpi_free(void *memory)
{
    if (!memory)
        return;
    struct chain *link = (struct chain *)memory - 1;
    list_remove(link);
    g_free(link);
}

/* Free slots are numbered from 1, so they never look like handles. */
int handle_new(struct mpi_rank *mpi, enum kind kind, void *object)
{
    int32_t index = mpi->free_slot - 1;
    if (index >= 0) {
        mpi->free_slot = mpi->slots[index].handle;
    } else {
        if (mpi->slot_count > HANDLE_INDEX_MASK - HANDLE_FIRST)
            rank_fail(mpi->rank, 1, "it has %d requests and other objects that it has not freed, the limit",
                      mpi->slot_count);
        if (mpi->slot_count == mpi->slot_capacity) {
            if (mpi->slot_count * (int64_t)sizeof(struct request) > mpi->rank->task.pe->memory_bytes)
                rank_warn(mpi->rank, "handles",
                          "it has %d requests and other objects that it has not freed, more than its PE's "
                          "memory could hold",
                          mpi->slot_count);
            mpi->slot_capacity = MAX(16, 2 * mpi->slot_capacity);
            mpi->slots = mpi_resize(mpi, mpi->slots, mpi->slot_capacity * sizeof *mpi->slots);
        }
        index = mpi->slot_count++;
    }
    mpi->slots[index] = (struct handle_slot){object, (int)kind << HANDLE_KIND_SHIFT | (index + HANDLE_FIRST)};
    if (is_checked(mpi->rank))
        check_handle(mpi, index);
    return mpi->slots[index].handle;
}

void handle_free(struct mpi_rank *mpi, int handle)
{
    int32_t index = HANDLE_INDEX(handle) - HANDLE_FIRST;
    mpi->slots[index] = (struct handle_slot){NULL, mpi->free_slot};
    mpi->free_slot = index + 1;
}

static const struct {
    const char *noun, *null;
    int error;
} kinds[] = {
    [KIND_COMM] = {"communicator", "MPI_COMM_NULL", MPI_ERR_COMM},
    [KIND_GROUP] = {"group", "MPI_GROUP_NULL", MPI_ERR_GROUP},
    [KIND_DATATYPE] = {"datatype", "MPI_DATATYPE_NULL", MPI_ERR_TYPE},
    [KIND_OP] = {"operator", "MPI_OP_NULL", MPI_ERR_OP},
    [KIND_REQUEST] = {"request", "MPI_REQUEST_NULL", MPI_ERR_REQUEST},
    [KIND_ERRHANDLER] = {"error handler", "MPI_ERRHANDLER_NULL", MPI_ERR_ARG},
    [KIND_INFO] = {"info object", "MPI_INFO_NULL", MPI_ERR_INFO},
    [KIND_MESSAGE] = {"message", "MPI_MESSAGE_NULL", MPI_ERR_REQUEST},
    [KIND_KEYVAL] = {"attribute key", "MPI_KEYVAL_INVALID", MPI_ERR_KEYVAL},
    [KIND_WIN] = {"window", "MPI_WIN_NULL", MPI_ERR_WIN},
    [KIND_FILE] = {"file", "MPI_FILE_NULL", MPI_ERR_FILE},
};

G_NORETURN static void refuse_handle(struct mpi_rank *mpi, enum kind kind, int handle)
{
    const char *noun = kinds[kind].noun;
    int error = kinds[kind].error;
    unsigned given = (unsigned)handle >> HANDLE_KIND_SHIFT;
    if (!handle)
        mpi_raise(mpi, error, "the %s is %s", noun, kinds[kind].null);
    if (given == kind && HANDLE_INDEX(handle) < HANDLE_FIRST)
        mpi_raise(mpi, error, "a predefined %s cannot be used here", noun);
    if (given == kind)
        mpi_raise(mpi, error, "the %s has been freed", noun);
    if (given && given < G_N_ELEMENTS(kinds))
        mpi_raise(mpi, error, "the argument for the %s is a handle of another kind: %s", noun,
                  kinds[given].noun);
    mpi_raise(mpi, error, "the %s is not a handle: was it ever set?", noun);
}

void *handle_get(struct mpi_rank *mpi, enum kind kind, int handle)
{
    void *object = handle_find(mpi, kind, handle);
    if (G_UNLIKELY(!object))
        refuse_handle(mpi, kind, handle);
    return object;
}

/* Fortran's handles are the same numbers. */
#define CONVERSIONS(kind)                                                                                    \
    int MPI_##kind##_c2f(int handle)                                                                         \
    {                                                                                                        \
        return handle;                                                                                       \
    }                                                                                                        \
    MPI_ALIAS(MPI_##kind##_f2c, MPI_##kind##_c2f)

CONVERSIONS(Comm);
CONVERSIONS(Errhandler);
CONVERSIONS(File);
CONVERSIONS(Group);
CONVERSIONS(Info);
CONVERSIONS(Message);
CONVERSIONS(Op);
CONVERSIONS(Request);
CONVERSIONS(Type);
CONVERSIONS(Win);
