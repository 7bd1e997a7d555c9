/* A process's start and end. */
#include "kernel/libc/descriptors.h"
#include "kernel/libc/streams.h"
#include "kernel/libc/terminal.h"
#include "kernel/libc/variables.h"
#include "kernel/proc/parts.h"
#include "kernel/syscalls/strace.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

struct exit_handler {
    void (*plain)(void *argument);
    void (*with_status)(int status, void *argument);
    void *argument;
};

/* For docs/examples/rank.gdb, which sets the rank, stops at the function and reads the other two. */
EXPORT int t3e_debugged_rank = -1;
EXPORT char t3e_debug_command[PATH_MAX + 64];
EXPORT void *t3e_debug_main;
EXPORT void t3e_debug_start(void);

__attribute__((noinline)) void t3e_debug_start(void)
{
    __asm__ volatile("" ::: "memory");
}

static void offer_to_debugger(const struct rank *rank)
{
    g_snprintf(t3e_debug_command, sizeof t3e_debug_command, "add-symbol-file \"%s\" -o %p",
               rank->image.program->path, (void *)rank->image.base);
    t3e_debug_main = (void *)rank->image.abi.main;
    t3e_debug_start();
}

void process_main(struct task *task)
{
    struct rank *rank = OWNER(task, struct rank, task);
    const struct program_app *own = program_app_of(rank);
    struct image *image = &rank->image;
    if (!rank->process)
        rank->process = g_memdup2(&(struct process){.rank = rank}, sizeof *rank->process);
    task->gate.error_number = &variables_of(rank)->error_number;
    char *input_buffer, **arguments = variables_init(rank, part_of_rank(own, rank->number).arguments,
                                                     own->environment, &input_buffer);
    int count = (int)g_strv_length(arguments);
    streams_open(rank->process, input_buffer);
    if (rank->number == t3e_debugged_rank)
        offer_to_debugger(rank);
    strace_launch(rank);
    image_start(image, program_module(image->program, 0), count, arguments);
    *task->gate.error_number = 0;
    t3e_libc_exit((int)UPCALL(image->abi.main, WORD(count), WORD(arguments), WORD(*image->abi.environment)));
}

void process_inherit(struct rank *rank, struct rank *parent)
{
    struct process process = {.rank = rank, .signals = signals_copy(parent->process->signals)};
    rank->process = g_memdup2(&process, sizeof process);
    descriptors_inherit(rank, parent);
}

static GArray *copy_array(GArray *array)
{
    return array ? g_array_copy(array) : NULL;
}

/* What points into the parent's memory is as good in the child's, which has the same addresses. */
void process_copy(struct process *child, const struct process *parent)
{
    child->own_environment = parent->own_environment;
    child->exit_handlers = copy_array(parent->exit_handlers);
    child->thread_exit_handlers = copy_array(parent->thread_exit_handlers);
    child->quick_exit_handlers = copy_array(parent->quick_exit_handlers);
    child->mappings = copy_array(parent->mappings);
    child->streams = streams_copy(parent->streams);
    child->folders = folders_copy(parent->folders);
    child->option_scan = option_scan_copy(parent->option_scan);
    child->specifics = parent->specifics ? g_ptr_array_copy(parent->specifics, NULL, NULL) : NULL;
    child->locale = parent->locale;
    child->used_locale = parent->used_locale;
    child->rank->task.fiber.locale = parent->rank->task.fiber.locale;
    child->hidden = parent->hidden;
    child->user = parent->user;
    child->group = parent->group;
}

void process_destroy(struct rank *rank)
{
    task_close_stretch(&rank->task);
    g_autofree struct process *process = g_steal_pointer(&rank->process);
    if (!process)
        return;
    clock_cancel(rank->task.pe->clock, &process->wake_up);
    clock_cancel(rank->task.pe->clock, &process->alarm);
    hdestroy_r(&process->table);
    g_clear_pointer(&process->streams, g_ptr_array_unref);
    g_clear_pointer(&process->specifics, g_ptr_array_unref);
    terminal_leave(process);
    g_clear_pointer(&process->mappings, g_array_unref);
    g_clear_pointer(&process->descriptors, g_array_unref);
    g_clear_pointer(&process->folders, g_ptr_array_unref);
    g_clear_pointer(&process->thread_exit_handlers, g_array_unref);
    g_clear_pointer(&process->exit_handlers, g_array_unref);
    g_clear_pointer(&process->quick_exit_handlers, g_array_unref);
    g_free(process->signals);
    g_free(process->close_on_exec);
    g_free(process->shells);
    g_free(process->option_scan);
}

void process_flush(struct rank *rank)
{
    streams_flush(rank->process);
}

static int add_handler(GArray **handlers, struct exit_handler handler)
{
    enum { MOST_HANDLERS = 100000 };
    if (!*handlers)
        *handlers = g_array_new(false, false, sizeof handler);
    if ((*handlers)->len == MOST_HANDLERS)
        return -1;
    g_array_append_val(*handlers, handler);
    return 0;
}

/* A handler may add another, or exit. */
static void run_handlers(GArray *handlers, int status)
{
    while (handlers && handlers->len) {
        struct exit_handler last = g_array_index(handlers, struct exit_handler, handlers->len - 1);
        g_array_set_size(handlers, handlers->len - 1);
        if (last.with_status)
            UPCALL(last.with_status, WORD(status), WORD(last.argument));
        else
            UPCALL(last.plain, WORD(last.argument));
    }
}

/* The host's atexit and at_quick_exit are linked into the program, and call these. */
LIBC(int, cxa_atexit, (void (*handler)(void *), void *argument))
{
    return add_handler(&current_process()->exit_handlers, (struct exit_handler){handler, NULL, argument});
}

/* The destructor of a thread-local object. */
LIBC(int, cxa_thread_atexit_impl, (void (*handler)(void *), void *argument))
{
    return add_handler(&current_process()->thread_exit_handlers,
                       (struct exit_handler){handler, NULL, argument});
}

LIBC(int, cxa_at_quick_exit, (void (*handler)(void *)))
{
    return add_handler(&current_process()->quick_exit_handlers, (struct exit_handler){handler});
}

LIBC(int, on_exit, (void (*handler)(int, void *), void *argument))
{
    return add_handler(&current_process()->exit_handlers, (struct exit_handler){NULL, handler, argument});
}

LIBC(void, cxa_finalize, (void))
{
}

LIBC(void, _exit, (int status))
{
    struct process *process = current_process();
    process->exit_status = status & 0xff;
    terminal_finish_lines(process);
    clock_cancel(current_task->pe->clock, &process->alarm);
    task_end(current_task, 0);
}

LIBC(void, _Exit, (int status))
{
    t3e_libc__exit(status);
}

LIBC(void, exit, (int status))
{
    struct process *process = current_process();
    run_handlers(process->thread_exit_handlers, status);
    run_handlers(process->exit_handlers, status);
    if (!process->destructed) {
        process->destructed = true;
        image_finish(&process->rank->image);
    }
    streams_flush(process);
    t3e_libc__exit(status);
}

LIBC(void, quick_exit, (int status))
{
    run_handlers(current_process()->quick_exit_handlers, status);
    t3e_libc__exit(status);
}

EXPORT void t3e_compute(double seconds);
void t3e_compute(double seconds)
{
    gate_use_default_arithmetic(current_task->gate.call);
    if (seconds > 0)
        task_compute(current_task, llround(MIN(seconds * SECOND, (double)TIME_LIMIT)));
}
