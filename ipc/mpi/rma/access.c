/* Puts, gets and atomic operations. What an origin sends is copied at the call, so it is complete locally at
 * once; each operation is applied whole, at the moment of its arrival. */
#include "ipc/check/check.h"
#include "ipc/mpi/rma/window.h"

#include <string.h>

/* A transfer's arguments, as the program gave them. */
struct side {
    const void *base;
    int count;
    MPI_Datatype type;
};

struct access {
    const struct side *sent, *result; /* either may be NULL */
    int target;
    MPI_Aint place;
    int count;
    MPI_Datatype type;
    const MPI_Op *op; /* NULL for a plain put or get */
    MPI_Request *request;
};

static bool blame_target(const struct window *window)
{
    const struct rank *rank = window->mpi->rank;
    world_fail(rank->world, 128 + SIGSEGV, "rank %d's window is not valid memory", rank->number);
    return true;
}

static bool store(struct order *order, struct window *window)
{
    return buffer_copy(order->place, order->items, order->bytes_out) || blame_target(window);
}

static bool load(struct order *order, struct window *window)
{
    return buffer_copy(order->items, order->place, order->bytes_back) || blame_target(window);
}

/* The operands are in the first half of the data, and the old values go to the second. */
static bool accumulate(struct order *order, struct window *window)
{
    struct buffer operands = order->items;
    order->items.base += order->bytes_held / 2;
    if (!buffer_copy(order->items, order->place, MAX(order->bytes_out, order->bytes_back)))
        return blame_target(window);
    if (order->reducer.op < MPI_REPLACE && order->bytes_out)
        reducer_apply(&order->reducer, order->items.base, operands.base,
                      order->bytes_out / operands.type->size);
    return buffer_copy(order->place, operands, order->bytes_out) || blame_target(window);
}

/* The data are the new value and the expected one. */
static bool compare_and_swap(struct order *order, struct window *window)
{
    int64_t bytes = order->bytes_back;
    order->items.base += 2 * bytes;
    if (!buffer_copy(order->items, order->place, bytes))
        return blame_target(window);
    return memcmp(order->items.base, order->data + bytes, bytes) != 0 ||
           buffer_unpack(order->place, order->data, bytes) || blame_target(window);
}

static int32_t describe(const struct request *request, GString *text)
{
    g_string_append_printf(text, "for data from rank %d's window", request->peer);
    return request->peer;
}

static const struct request_kind access_kind = {.describe = describe, .release = request_recycle};

/* One that has nothing to fetch is complete at once. */
static struct request *request_for(struct window *window, const struct access *access, bool fetches)
{
    struct mpi_rank *mpi = window->mpi;
    if (!access->request)
        return NULL;
    struct request *request = request_new(mpi, &access_kind, NULL);
    request->status = (MPI_Status){MPI_ANY_SOURCE, MPI_ANY_TAG};
    *access->request = handle_new(mpi, KIND_REQUEST, request);
    if (!fetches) {
        request_complete(request, task_now(&mpi->rank->task));
        return NULL;
    }
    request->peer = group_at(window->comm->group, access->target);
    return request;
}

static struct buffer side_get(struct mpi_rank *mpi, const struct side *side)
{
    return side ? buffer_get(mpi, side->base, side->count, side->type) : buffer_of_bytes(NULL, 0);
}

static void check_items(struct mpi_rank *mpi, const struct reducer *reducer, struct buffer buffer)
{
    MPI_REQUIRE(!buffer_bytes(buffer) || buffer.type->uniform == reducer->item->uniform, MPI_ERR_TYPE,
                "the origin's datatype is not made of %s, as the target's is",
                object_name(&reducer->item->object));
}

static void fill(struct order *order, struct buffer to, struct buffer from)
{
    struct rank *rank = order->origin->mpi->rank;
    if (buffer_copy(to, from, buffer_bytes(from)))
        return;
    message_free(&order->message);
    rank_fail(rank, 128 + SIGSEGV, "the origin's buffer is not valid memory");
}

static struct order *order_for(struct window *window, const struct access *access,
                               const struct reducer *reducer, int64_t bytes)
{
    struct order *order;
    if (!access->op) {
        order = order_new(window, access->target, access->sent ? store : load, bytes);
        order->items = buffer_of_bytes(order->data, bytes);
        return order;
    }
    int64_t count = bytes / reducer->item->size;
    order = order_new(window, access->target, accumulate, 2 * count * reducer->item->extent);
    order->items = (struct buffer){order->data, count, reducer->item};
    order->reducer = *reducer;
    return order;
}

static void watch_access(struct window *window, const struct order *order, struct buffer local,
                         bool is_atomic)
{
    struct rank *rank = window->mpi->rank;
    int32_t target = group_at(window->comm->group, order->target);
    watch_peer(rank, target, -1);
    watch_data(rank, target, order->bytes_out);
    if (order->bytes_back)
        watch_data(&rank->world->ranks[target], rank->number, order->bytes_back);
    if (is_checked(rank))
        check_access(rank,
                     &(struct remote_access){target, order->place, local, order->bytes_out > 0, is_atomic,
                                             window_target(window, order->target)->lock == LOCK_EXCLUSIVE});
}

static int perform(struct mpi_rank *mpi, struct window *window, const struct access *access)
{
    bool sends = access->sent && !(access->op && *access->op == MPI_NO_OP && access->result);
    if (access->target == MPI_PROC_NULL) {
        request_for(window, access, false);
        return MPI_SUCCESS;
    }
    struct buffer sent = side_get(mpi, sends ? access->sent : NULL), result = side_get(mpi, access->result);
    window_check_rank(window, access->target);
    struct reducer reducer;
    if (access->op) {
        reducer = reducer_for_window(mpi, *access->op, access->type);
        MPI_REQUIRE(*access->op != MPI_NO_OP || access->result, MPI_ERR_OP, "MPI_NO_OP is only for fetching");
        check_items(mpi, &reducer, sent);
        check_items(mpi, &reducer, result);
    }
    epoch_enter(window, access->target);
    struct buffer place = window_place(window, access->target, access->place, access->count, access->type);
    int64_t bytes_out = buffer_bytes(sent), bytes_back = access->result ? buffer_bytes(place) : 0;
    MPI_REQUIRE(bytes_out <= buffer_bytes(place) && bytes_back <= buffer_bytes(result), MPI_ERR_TRUNCATE,
                "the origin's buffer is %" PRId64 " bytes, but the target's is %" PRId64,
                bytes_out > buffer_bytes(place) ? bytes_out : buffer_bytes(result), buffer_bytes(place));
    if (!bytes_out && !bytes_back) {
        request_for(window, access, false);
        return MPI_SUCCESS;
    }
    struct order *order = order_for(window, access, &reducer, MAX(bytes_out, bytes_back));
    order->bytes_out = bytes_out;
    order->bytes_back = bytes_back;
    order->place = place;
    order->result = access->result ? result : (struct buffer){0};
    fill(order, order->items, sent);
    order->request = request_for(window, access, access->result);
    if (mpi->rank->world->watch)
        watch_access(window, order, bytes_out ? sent : result, access->op != NULL);
    order_send(order);
    return MPI_SUCCESS;
}

#define ORIGIN (&(struct side){buffer, count, type})
#define RESULT (&(struct side){result, result_count, result_type})
#define TARGET target, place, target_count, target_type
#define TARGET_PARAMETERS int target, MPI_Aint place, int target_count, MPI_Datatype target_type

/* Defines a call, and its twin with a request. */
#define ACCESS(plain, with_request, sent, fetched, op, ...)                                                  \
    int plain(__VA_ARGS__, MPI_Win win)                                                                      \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return perform(mpi, window_get(mpi, win), &(struct access){sent, fetched, TARGET, op});              \
    }                                                                                                        \
    int with_request(__VA_ARGS__, MPI_Win win, MPI_Request *request)                                         \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        struct window *window = window_get(mpi, win);                                                        \
        return perform(mpi, window, &(struct access){sent, fetched, TARGET, op, OUT(request)});              \
    }

ACCESS(MPI_Put, MPI_Rput, ORIGIN, NULL, NULL, const void *buffer, int count, MPI_Datatype type,
       TARGET_PARAMETERS)

ACCESS(MPI_Get, MPI_Rget, NULL, ORIGIN, NULL, void *buffer, int count, MPI_Datatype type, TARGET_PARAMETERS)

ACCESS(MPI_Accumulate, MPI_Raccumulate, ORIGIN, NULL, &op, const void *buffer, int count, MPI_Datatype type,
       TARGET_PARAMETERS, MPI_Op op)

ACCESS(MPI_Get_accumulate, MPI_Rget_accumulate, ORIGIN, RESULT, &op, const void *buffer, int count,
       MPI_Datatype type, void *result, int result_count, MPI_Datatype result_type, TARGET_PARAMETERS,
       MPI_Op op)

int MPI_Fetch_and_op(const void *buffer, void *result, MPI_Datatype type, int target, MPI_Aint place,
                     MPI_Op op, MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = window_get(mpi, win);
    MPI_REQUIRE(datatype_get(mpi, type)->predefined, MPI_ERR_TYPE, "the datatype must be a predefined one");
    return perform(mpi, window,
                   &(struct access){&(struct side){buffer, 1, type}, &(struct side){result, 1, type}, target,
                                    place, 1, type, &op});
}

int MPI_Compare_and_swap(const void *buffer, const void *compare, void *result, MPI_Datatype type, int target,
                         MPI_Aint place, MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = window_get(mpi, win);
    MPI_REQUIRE(type_is_comparable(datatype_get(mpi, type)), MPI_ERR_TYPE,
                "the datatype must be a predefined integer, logical or byte");
    if (target == MPI_PROC_NULL)
        return MPI_SUCCESS;
    struct buffer value = buffer_get(mpi, buffer, 1, type), expected = buffer_get(mpi, compare, 1, type);
    struct buffer old = buffer_get(mpi, result, 1, type);
    window_check_rank(window, target);
    epoch_enter(window, target);
    struct buffer word = window_place(window, target, place, 1, type);
    int64_t bytes = buffer_bytes(word);
    struct order *order = order_new(window, target, compare_and_swap, 3 * bytes);
    order->bytes_out = 2 * bytes;
    order->bytes_back = bytes;
    order->place = word;
    order->result = old;
    order->items = buffer_of_bytes(order->data, bytes);
    fill(order, order->items, value);
    fill(order, buffer_of_bytes(order->data + bytes, bytes), expected);
    if (mpi->rank->world->watch)
        watch_access(window, order, value, true);
    order_send(order);
    return MPI_SUCCESS;
}
