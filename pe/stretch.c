#include "pe/stretch.h"

#include "pe/host_memory.h"
#include "pe/task.h"
#include "pe/watchdog.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum {
    STRETCH_SLICES = 256,
    TURN_SLICES = 8, /* the main thread computes only so many at once, since it must also move the clock */
    AWAKE_US = 1000, /* for a thread with nothing to do. On a busy host one yield may take as long */
    NAP_US = 100,    /* of the main thread after that */
    CUT_US = 500000, /* a slice that takes so long may never end: it is in code that does not count */
};

struct stretch {
    struct task *task;
    GList link;                         /* in `unclaimed`, unless it is over or has a holder */
    struct host_thread *_Atomic holder; /* that is computing it, or NULL */
    atomic_bool is_over, is_closing;
    atomic_int computed; /* whole slices */
    int spent;
    time_ns costs_ns[STRETCH_SLICES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GQueue unclaimed;
static atomic_int unclaimed_count; /* to look without the lock */

static void offer(struct stretch *stretch)
{
    pthread_mutex_lock(&lock);
    stretch->holder = NULL;
    g_queue_push_tail_link(&unclaimed, &stretch->link);
    unclaimed_count++;
    pthread_mutex_unlock(&lock);
}

/* `wanted` if no thread has it, else any other unless that one is closing, else NULL. */
static struct stretch *claim(struct stretch *wanted)
{
    if (!unclaimed_count)
        return NULL;
    pthread_mutex_lock(&lock);
    struct stretch *stretch = g_queue_peek_head(&unclaimed);
    if (wanted && (!wanted->holder || wanted->is_closing))
        stretch = wanted->holder ? NULL : wanted;
    if (stretch) {
        g_queue_unlink(&unclaimed, &stretch->link);
        unclaimed_count--;
        stretch->holder = this_thread();
    }
    pthread_mutex_unlock(&lock);
    return stretch;
}

/* Once it is over, the main thread may free it at any moment. */
static void compute(struct stretch *stretch, int slices)
{
    for (int next = stretch->computed; slices--; stretch->computed = ++next) {
        if (next == STRETCH_SLICES || stretch->is_closing ||
            !task_run_slice(stretch->task, &stretch->costs_ns[next])) {
            stretch->is_over = true;
            return;
        }
    }
    offer(stretch);
}

/* The job of a thread of the pool. */
static void help(G_GNUC_UNUSED void *data)
{
    if (thread_prepare())
        host_memory_watch_thread();
    for (int64_t busy_us = g_get_monotonic_time(); g_get_monotonic_time() - busy_us < AWAKE_US;) {
        sched_yield();
        for (struct stretch *stretch; (stretch = claim(NULL)); busy_us = g_get_monotonic_time())
            compute(stretch, STRETCH_SLICES + 1);
    }
}

/* Until that many slices are computed, or it is over. Sooner than wait, it computes another stretch. */
static void await(struct stretch *stretch, int slices)
{
    for (int64_t since_us = 0; stretch->computed < slices && !stretch->is_over;) {
        struct stretch *claimed = claim(stretch);
        if (claimed) {
            compute(claimed, TURN_SLICES);
            continue;
        }
        main_thread.awaited = stretch->holder;
        int64_t now_us = g_get_monotonic_time();
        since_us = since_us ? since_us : now_us;
        if (now_us - since_us < AWAKE_US)
            sched_yield();
        else
            g_usleep(NAP_US);
        if (stretch->is_closing && main_thread.awaited && now_us - since_us > CUT_US) {
            watchdog_cut_off(main_thread.awaited, stretch->task);
            since_us = now_us;
        }
        main_thread.awaited = NULL;
    }
}

struct stretch *stretch_open(struct task *task)
{
    struct stretch *stretch = g_malloc(sizeof *stretch);
    memset(stretch, 0, offsetof(struct stretch, costs_ns));
    stretch->task = task;
    stretch->link.data = stretch;
    offer(stretch);
    threads_start(help, NULL);
    return stretch;
}

bool stretch_next(struct stretch *stretch, time_ns *cost_ns)
{
    await(stretch, stretch->spent + 1);
    if (stretch->spent == stretch->computed)
        return false;
    *cost_ns = stretch->costs_ns[stretch->spent++];
    return true;
}

void stretch_finish(struct stretch *stretch)
{
    await(stretch, STRETCH_SLICES + 1);
}

void stretch_close(struct stretch *stretch)
{
    stretch->is_closing = true;
    stretch_finish(stretch);
    g_free(stretch);
}
