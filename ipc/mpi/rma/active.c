/* Epochs in which the target takes part: fences, and post, start, complete and wait.
 *
 * MPI_Win_start does not wait; the first access to each target waits for its post. Posts are sent and
 * counted whatever is asserted, so MPI_MODE_NOCHECK only saves that wait. */
#include "ipc/mpi/collectives.h"
#include "ipc/mpi/rma/window.h"

void assertions_check(struct mpi_rank *mpi, int assertions, int allowed)
{
    MPI_REQUIRE(!(assertions & ~allowed), MPI_ERR_ASSERT, "%d is not a set of assertions that it takes",
                assertions);
}

static int32_t describe_post(const struct wait *wait, GString *text)
{
    const struct window_wait *waiting = OWNER(wait, struct window_wait, wait);
    int32_t rank = group_at(waiting->window->comm->group, waiting->rank);
    g_string_append_printf(text, "for rank %d to call MPI_Win_post", rank);
    return rank;
}

static bool has_posted(const struct window_wait *wait)
{
    return wait->target->posts >= 0 || wait->window->unchecked;
}

static void wait_for_post(struct window *window, int32_t rank)
{
    window_wait(
        &(struct window_wait){{describe_post}, window, has_posted, window_target(window, rank), rank});
}

void epoch_enter(struct window *window, int32_t rank)
{
    struct mpi_rank *mpi = window->mpi;
    const struct target *target = window_target(window, rank);
    if (target->lock)
        return;
    if (window->locked_all) {
        lock_on_demand(window, rank);
    } else if (target->is_started) {
        wait_for_post(window, rank);
    } else {
        MPI_REQUIRE(window->in_fence && !window->started && !window->locks, MPI_ERR_RMA_SYNC,
                    "no fence, lock or MPI_Win_start has opened rank %d's window to it", rank);
        window->fence_used = true;
    }
}

int MPI_Win_fence(int assertions, MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = window_get(mpi, win);
    assertions_check(mpi, assertions,
                     MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED |
                         MPI_MODE_NOCHECK);
    MPI_REQUIRE(!window->locks && !window->locked_all && !window->started && !window->posted,
                MPI_ERR_RMA_SYNC, "another kind of epoch is open on the window");
    window_flush(window, &window->all);
    coll_barrier(mpi, window->comm);
    window->in_fence = !(assertions & MPI_MODE_NOSUCCEED);
    window->fence_used = false;
    return MPI_SUCCESS;
}

static int32_t member_rank(const struct window *window, const struct group *group, int32_t member)
{
    return group_rank(window->comm->group, group_at(group, member));
}

static struct group *partners_hold(const struct window *window, MPI_Group handle)
{
    struct mpi_rank *mpi = window->mpi;
    struct group *group = group_get(mpi, handle);
    for (int32_t i = 0; i < group->size; i++)
        MPI_REQUIRE(member_rank(window, group, i) != MPI_UNDEFINED, MPI_ERR_GROUP,
                    "the group has rank %d, which the window does not", group_at(group, i));
    return group_hold(group);
}

static bool hear_post(struct order *order, struct window *window)
{
    window_target(window, order->origin->comm->rank)->posts++;
    window_changed(window);
    return true;
}

static bool hear_completion(struct order *order, struct window *window)
{
    window_target(window, order->origin->comm->rank)->has_completed = true;
    window->completions++;
    window_changed(window);
    return true;
}

int MPI_Win_post(MPI_Group group, int assertions, MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = window_get(mpi, win);
    assertions_check(mpi, assertions, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT);
    MPI_REQUIRE(!window->posted, MPI_ERR_RMA_SYNC, "the last MPI_Win_post has had no MPI_Win_wait");
    window->posted = partners_hold(window, group);
    for (int32_t i = 0; i < window->posted->size; i++)
        order_send(order_new(window, member_rank(window, window->posted, i), hear_post, 0));
    return MPI_SUCCESS;
}

int MPI_Win_start(MPI_Group group, int assertions, MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = window_get(mpi, win);
    assertions_check(mpi, assertions, MPI_MODE_NOCHECK);
    MPI_REQUIRE(!window->started && !window->locks && !window->locked_all && !window->fence_used,
                MPI_ERR_RMA_SYNC, "an access epoch is open on the window already");
    window->started = partners_hold(window, group);
    window->unchecked = assertions & MPI_MODE_NOCHECK;
    for (int32_t i = 0; i < window->started->size; i++) {
        struct target *target = window_target(window, member_rank(window, window->started, i));
        target->is_started = true;
        target->posts--;
    }
    return MPI_SUCCESS;
}

int MPI_Win_complete(MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = window_get(mpi, win);
    MPI_REQUIRE(window->started, MPI_ERR_RMA_SYNC, "there was no MPI_Win_start");
    for (int32_t i = 0; i < window->started->size; i++) {
        int32_t rank = member_rank(window, window->started, i);
        wait_for_post(window, rank);
        order_send(order_new(window, rank, hear_completion, 0));
        window_target(window, rank)->is_started = false;
    }
    window_flush_local(window, &window->all);
    group_release(mpi, g_steal_pointer(&window->started));
    return MPI_SUCCESS;
}

static bool all_completed(const struct window_wait *wait)
{
    return wait->window->completions >= wait->window->posted->size;
}

static int32_t describe_completion(const struct wait *wait, GString *text)
{
    struct window *window = OWNER(wait, struct window_wait, wait)->window;
    int32_t late = 0;
    while (late + 1 < window->posted->size &&
           window_target(window, member_rank(window, window->posted, late))->has_completed)
        late++;
    g_string_append_printf(text, "for rank %d to call MPI_Win_complete", group_at(window->posted, late));
    return group_at(window->posted, late);
}

static struct window_wait exposure_get(struct mpi_rank *mpi, MPI_Win win)
{
    struct window *window = window_get(mpi, win);
    MPI_REQUIRE(window->posted, MPI_ERR_RMA_SYNC, "there was no MPI_Win_post");
    return (struct window_wait){{describe_completion}, window, all_completed};
}

static void end_exposure(struct window *window)
{
    for (int32_t i = 0; i < window->posted->size; i++)
        window_target(window, member_rank(window, window->posted, i))->has_completed = false;
    window->completions -= window->posted->size;
    group_release(window->mpi, g_steal_pointer(&window->posted));
}

int MPI_Win_wait(MPI_Win win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window_wait wait = exposure_get(mpi, win);
    window_wait(&wait);
    end_exposure(wait.window);
    return MPI_SUCCESS;
}

int MPI_Win_test(MPI_Win win, int *flag)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window_wait wait = exposure_get(mpi, win);
    mpi_poll(mpi);
    *OUT(flag) = all_completed(&wait);
    if (*flag)
        end_exposure(wait.window);
    return MPI_SUCCESS;
}
