#include "kernel/libc/process.h"

#include <unistd.h>

static void destroy(struct cleanup *cleanup)
{
    struct process *process = OWNER(cleanup, struct process, cleanup);
    streams_close(process);
    g_strfreev(process->arguments);
    g_free(process);
}

LIBC(void, exit, (int status))
{
    struct rank *rank = current_rank();
    rank->process->exit_status = status & 0xff;
    image_destruct(&rank->image);
    task_end(&rank->task, 0);
}

LIBC(void, abort, (void))
{
    task_end(current_task, SIGABRT);
}

EXPORT void t3e_compute(double seconds);
void t3e_compute(double seconds)
{
    struct task *task = &RANK_CALL()->task;
    if (seconds > 0)
        task_charge(task, llround(MIN(seconds * SECOND, (double)TIME_LIMIT)));
    task_pace(task);
}

void process_main(struct task *task)
{
    struct rank *rank = OWNER(task, struct rank, task);
    struct process *process = rank->process = g_new(struct process, 1);
    *process = (struct process){.rank = rank, .arguments = g_strdupv(program_app_of(rank)->arguments)};
    streams_open(process);
    world_on_destroy(rank->world, &process->cleanup, destroy);
    int count = (int)g_strv_length(process->arguments);
    image_construct(&rank->image, count, process->arguments, environ);
    t3e_libc_exit(rank->image.abi->main(count, process->arguments, environ));
}
