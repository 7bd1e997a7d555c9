/* The way of an order to its target and back, and waiting for answers. */
#include "ipc/check/check.h"
#include "ipc/mpi/rma/window.h"

#include <string.h>

/* An origin has no more under way than a PE has E-registers, nor more data than this unless in one order. */
enum { MOST_ORDERS = 512, MOST_BYTES = 4 << 20, HEADER_BYTES = 16 };

void window_wait(const struct window_wait *wait)
{
    struct window *window = wait->window;
    window->wait = wait;
    while (!wait->is_over(wait))
        mpi_block(window->mpi, &wait->wait);
    window->wait = NULL;
}

void window_changed(struct window *window)
{
    if (window->wait && window->wait->is_over(window->wait))
        rank_wake(window->mpi->rank);
}

static int32_t describe_answers(G_GNUC_UNUSED const struct wait *wait, GString *text)
{
    g_string_append(text, "for its transfers to complete");
    return -1;
}

static bool all_answered(const struct window_wait *wait)
{
    return !wait->target->unanswered;
}

static bool all_fetched(const struct window_wait *wait)
{
    return !wait->target->fetching;
}

static bool has_room(const struct window_wait *wait)
{
    return wait->window->all.unanswered < MOST_ORDERS && wait->window->bytes_under_way < MOST_BYTES;
}

void window_flush(struct window *window, const struct target *target)
{
    window_wait(&(struct window_wait){{describe_answers}, window, all_answered, target});
}

void window_flush_local(struct window *window, const struct target *target)
{
    window_wait(&(struct window_wait){{describe_answers}, window, all_fetched, target});
}

static void count(const struct order *order, int change)
{
    struct window *window = order->origin;
    struct target *target = window_target(window, order->target);
    int fetching = order->result.type ? change : 0;
    target->unanswered += change;
    target->fetching += fetching;
    window->all.unanswered += change;
    window->all.fetching += fetching;
    window->bytes_under_way += change * order->bytes_held;
}

static void answered(struct message *message, G_GNUC_UNUSED struct endpoint *to)
{
    struct order *order = OWNER(message, struct order, message);
    struct window *window = order->origin;
    struct rank *rank = window->mpi->rank;
    if (order->result.type) {
        if (is_checked(rank))
            check_fetch(rank, order->result, false);
        if (!buffer_copy(order->result, order->items, order->bytes_back))
            world_fail(rank->world, 128 + SIGSEGV, "rank %d fetched into a buffer that is not valid memory",
                       rank->number);
        if (is_checked(rank))
            check_fetch(rank, order->result, true);
        datatype_release(order->result.type);
    }
    if (order->place.type)
        datatype_release(order->place.type);
    if (order->request)
        request_complete(order->request, rank->task.pe->clock->now);
    count(order, -1);
    message_free(message);
    window_changed(window);
    world_release(rank->world);
}

static void answer(struct order *order, const struct rank *from)
{
    order->message.parcel.bytes = order->bytes_back;
    order->message.parcel.is_reply = true;
    order->message.deliver = answered;
    transport_send(&from->endpoint, order->origin->mpi->rank->endpoint.address, &order->message,
                   from->task.pe->clock->now);
}

static void arrived(struct message *message, struct endpoint *to)
{
    struct order *order = OWNER(message, struct order, message);
    struct rank *rank = OWNER(to, struct rank, endpoint);
    if (rank->watched) /* a SHMEM wait, which looks again */
        rank_wake(rank);
    if (order->act(order, order->origin->roster->windows[order->target])) {
        answer(order, rank);
        return;
    }
    message_free(message);
    world_release(rank->world);
}

static struct order *blank_order(struct window *window, int32_t target, int64_t bytes)
{
    struct order *order = message_new(window->mpi->rank->world->transport, sizeof *order + bytes);
    memset(&order->act, 0, sizeof *order - offsetof(struct order, act));
    order->message.drop = message_free;
    order->origin = window;
    order->target = target;
    order->bytes_held = bytes;
    world_hold(window->mpi->rank->world);
    return order;
}

void order_answer_late(struct window *origin, struct window *window)
{
    answer(blank_order(origin, window->comm->rank, 0), window->mpi->rank);
}

struct order *order_new(struct window *window, int32_t target, order_action *act, int64_t bytes)
{
    task_pace(&window->mpi->rank->task);
    window_wait(&(struct window_wait){{describe_answers}, window, has_room});
    struct order *order = blank_order(window, target, bytes);
    order->act = act;
    return order;
}

void order_send(struct order *order)
{
    struct mpi_rank *mpi = order->origin->mpi;
    const struct rank *to = order->origin->roster->windows[order->target]->mpi->rank;
    if (order->place.type)
        datatype_hold(order->place.type);
    if (order->result.type)
        datatype_hold(order->result.type);
    count(order, 1);
    order->message.parcel.bytes = HEADER_BYTES + order->bytes_out;
    order->message.deliver = arrived;
    task_charge(&mpi->rank->task, mpi->shared->costs.send_ns);
    transport_send(&mpi->rank->endpoint, to->endpoint.address, &order->message, task_now(&mpi->rank->task));
}
