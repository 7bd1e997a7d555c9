#include "pe/threads.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { HOOK_STACK_BYTES = 128 * 1024, SIGNAL_STACK_BYTES = 256 * 1024 };

struct job {
    uv_work_t work;
    void (*run)(void *data);
    void *data;
};

struct host_thread main_thread = {.self = &main_thread};

static int thread_count;
static atomic_int jobs_under_way;

bool thread_prepare(void)
{
    static _Thread_local char *stacks;
    if (stacks)
        return false;
    stacks = mmap(NULL, SIGNAL_STACK_BYTES + HOOK_STACK_BYTES, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    g_assert(stacks != MAP_FAILED);
    sigaltstack(&(stack_t){.ss_sp = stacks, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    struct host_thread *thread = this_thread();
    thread->hook_stack_top = stacks + SIGNAL_STACK_BYTES + HOOK_STACK_BYTES;
    thread->thread_pointer = __builtin_thread_pointer();
    thread->error_number = &errno;
    thread->id = pthread_self();
    return true;
}

int threads_count(void)
{
    return thread_count = thread_count ? thread_count : (int)MIN(uv_available_parallelism(), MOST_THREADS);
}

void threads_set_count(int count)
{
    thread_count = count;
}

/* An io_uring for each loop, as libuv 1.45 to 1.48 would open, makes a launch many times slower. libuv
 * reads the setting once. */
int loop_open(uv_loop_t *loop)
{
    static bool has_read;
    if (has_read || getenv("UV_USE_IO_URING"))
        return uv_loop_init(loop);
    has_read = true;
    setenv("UV_USE_IO_URING", "0", false);
    int status = uv_loop_init(loop);
    unsetenv("UV_USE_IO_URING");
    return status;
}

static void run_job(uv_work_t *work)
{
    struct job *job = OWNER(work, struct job, work);
    static _Thread_local struct host_thread own;
    if (!own.self)
        this_thread_set(&own);
    job->run(job->data);
    jobs_under_way--;
}

static void free_job(uv_work_t *work, G_GNUC_UNUSED int status)
{
    g_free(OWNER(work, struct job, work));
}

/* A PE's turn ends only when all its loop's requests have, so jobs have a loop of their own. libuv reads the
 * size of its pool from the environment, at the first job. */
bool threads_start(void (*run)(void *data), void *data)
{
    static uv_loop_t loop;
    static bool is_open;
    if (jobs_under_way >= threads_count() - 1 || (!is_open && loop_open(&loop) < 0))
        return false;
    bool sets_size = !is_open && !getenv("UV_THREADPOOL_SIZE");
    is_open = true;
    if (sets_size) {
        g_autofree char *size = g_strdup_printf("%d", threads_count() - 1);
        setenv("UV_THREADPOOL_SIZE", size, false);
    }
    uv_run(&loop, UV_RUN_NOWAIT); /* frees the jobs that have ended */
    struct job *job = g_memdup2(&(struct job){.run = run, .data = data}, sizeof *job);
    jobs_under_way++;
    uv_queue_work(&loop, &job->work, run_job, free_job);
    if (sets_size)
        unsetenv("UV_THREADPOOL_SIZE");
    return true;
}
