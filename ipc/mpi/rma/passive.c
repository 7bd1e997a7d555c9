/* Locks and flushes. A lock is granted at its target, first come first served. MPI_Win_lock waits for that;
 * MPI_Win_lock_all takes its own rank's lock at once and each other at the first access. */
#include "ipc/mpi/rma/window.h"

static bool grant(struct window *window, const struct window *origin)
{
    if (window->writer >= 0 || (origin->wanted == LOCK_EXCLUSIVE && window->readers))
        return false;
    if (origin->wanted == LOCK_EXCLUSIVE)
        window->writer = origin->comm->rank;
    else
        window->readers++;
    return true;
}

static bool hear_lock(struct order *order, struct window *window)
{
    if (window->lock_queue.next == &window->lock_queue && grant(window, order->origin))
        return true;
    list_append(&window->lock_queue, &order->origin->queued);
    return false;
}

static bool hear_unlock(G_GNUC_UNUSED struct order *order, struct window *window)
{
    if (window->writer >= 0)
        window->writer = -1;
    else
        window->readers--;
    while (window->lock_queue.next != &window->lock_queue) {
        struct window *origin = OWNER(window->lock_queue.next, struct window, queued);
        if (!grant(window, origin))
            break;
        list_remove(&origin->queued);
        order_answer_late(origin, window);
    }
    return true;
}

static int32_t describe_lock(const struct wait *wait, GString *text)
{
    const struct window_wait *waiting = OWNER(wait, struct window_wait, wait);
    const struct comm *comm = waiting->window->comm;
    g_string_append_printf(text, "for the lock of rank %d's window", group_at(comm->group, waiting->rank));
    for (int32_t rank = 0; rank < comm->size; rank++) {
        const struct target *page =
            waiting->window->roster->windows[rank]->pages[waiting->rank / TARGETS_A_PAGE];
        if (page && page[waiting->rank % TARGETS_A_PAGE].holds_lock) {
            g_string_append_printf(text, ", which rank %d holds", group_at(comm->group, rank));
            return group_at(comm->group, rank);
        }
    }
    return -1;
}

static bool is_granted(const struct window_wait *wait)
{
    return !wait->target->unanswered;
}

static void acquire(struct window *window, int32_t rank, enum lock lock)
{
    struct target *target = window_target(window, rank);
    window->wanted = lock;
    order_send(order_new(window, rank, hear_lock, 0));
    window_wait(&(struct window_wait){{describe_lock}, window, is_granted, target, rank});
    target->holds_lock = true;
}

static void give_up(struct window *window, int32_t rank)
{
    struct target *target = window_target(window, rank);
    if (target->holds_lock)
        order_send(order_new(window, rank, hear_unlock, 0));
    target->holds_lock = false;
    target->lock = LOCK_NONE;
}

void lock_on_demand(struct window *window, int32_t rank)
{
    if (!window->unchecked && !window_target(window, rank)->holds_lock)
        acquire(window, rank, LOCK_SHARED);
}

static struct window *lockable_get(struct mpi_rank *mpi, MPI_Win win, int assertions)
{
    struct window *window = window_get(mpi, win);
    assertions_check(mpi, assertions, MPI_MODE_NOCHECK);
    MPI_REQUIRE(!window->locked_all && !window->started && !window->fence_used, MPI_ERR_RMA_SYNC,
                "an access epoch is open on the window already");
    return window;
}

/* Moves time on even where nothing was under way, since programs poll by these calls. */
static void flush(struct window *window, const struct target *target, bool is_local)
{
    if (!(is_local ? target->fetching : target->unanswered))
        mpi_poll(window->mpi);
    (is_local ? window_flush_local : window_flush)(window, target);
}

int MPI_Win_lock(int kind, int rank, int assertions, MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = lockable_get(mpi, win, assertions);
    MPI_REQUIRE(kind == MPI_LOCK_SHARED || kind == MPI_LOCK_EXCLUSIVE, MPI_ERR_LOCKTYPE,
                "%d is neither MPI_LOCK_SHARED nor MPI_LOCK_EXCLUSIVE", kind);
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    window_check_rank(window, rank);
    struct target *target = window_target(window, rank);
    MPI_REQUIRE(!target->lock, MPI_ERR_RMA_SYNC, "it has locked rank %d's window already", rank);
    if (!(assertions & MPI_MODE_NOCHECK))
        acquire(window, rank, kind);
    target->lock = (uint8_t)kind;
    window->locks++;
    return MPI_SUCCESS;
}

static struct target *locked_target(struct window *window, int rank, bool or_all)
{
    struct mpi_rank *mpi = window->mpi;
    window_check_rank(window, rank);
    struct target *target = window_target(window, rank);
    MPI_REQUIRE(target->lock || (or_all && window->locked_all), MPI_ERR_RMA_SYNC,
                "it has not locked rank %d's window", rank);
    return target;
}

int MPI_Win_unlock(int rank, MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = window_get(mpi, win);
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    const struct target *target = locked_target(window, rank, false);
    give_up(window, rank);
    window->locks--;
    flush(window, target, false);
    return MPI_SUCCESS;
}

int MPI_Win_lock_all(int assertions, MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = lockable_get(mpi, win, assertions);
    MPI_REQUIRE(!window->locks, MPI_ERR_RMA_SYNC, "it holds a lock on the window already");
    window->locked_all = true;
    window->unchecked = assertions & MPI_MODE_NOCHECK;
    lock_on_demand(window, window->comm->rank);
    return MPI_SUCCESS;
}

int MPI_Win_unlock_all(MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = window_get(mpi, win);
    MPI_REQUIRE(window->locked_all, MPI_ERR_RMA_SYNC, "there was no MPI_Win_lock_all");
    for (int32_t first = 0; first < window->comm->size; first += TARGETS_A_PAGE) {
        int32_t end =
            window->pages[first / TARGETS_A_PAGE] ? MIN(first + TARGETS_A_PAGE, window->comm->size) : 0;
        for (int32_t rank = first; rank < end; rank++)
            give_up(window, rank);
    }
    window->locked_all = false;
    flush(window, &window->all, false);
    return MPI_SUCCESS;
}

static int flush_one(struct window *window, int rank, bool is_local)
{
    if (rank != MPI_PROC_NULL)
        flush(window, locked_target(window, rank, true), is_local);
    return MPI_SUCCESS;
}

static int flush_all(struct window *window, bool is_local)
{
    struct mpi_rank *mpi = window->mpi;
    MPI_REQUIRE(window->locks || window->locked_all, MPI_ERR_RMA_SYNC, "it holds no lock on the window");
    flush(window, &window->all, is_local);
    return MPI_SUCCESS;
}

int MPI_Win_flush(int rank, MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return flush_one(window_get(mpi, win), rank, false);
}

int MPI_Win_flush_local(int rank, MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return flush_one(window_get(mpi, win), rank, true);
}

int MPI_Win_flush_all(MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return flush_all(window_get(mpi, win), false);
}

int MPI_Win_flush_local_all(MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return flush_all(window_get(mpi, win), true);
}

/* A window has one copy, so this only lets what is due arrive. */
int MPI_Win_sync(MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    window_get(mpi, win);
    mpi_poll(mpi);
    return MPI_SUCCESS;
}
