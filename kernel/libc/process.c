/* A process's start, identity and end. */
#include "kernel/libc/streams.h"
#include "kernel/libc/terminal.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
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
    t3e_debug_main = (void *)rank->image.abi->main;
    t3e_debug_start();
}

/* Both lists and their text in one block, as a process finds them at its start. */
static char **copy_lists(char *const *first, char *const *second)
{
    char *const *lists[] = {first, second};
    size_t pointers = 2, bytes = 0;
    for (int i = 0; i < 2; i++) {
        for (char *const *word = lists[i]; *word; word++, pointers++)
            bytes += strlen(*word) + 1;
    }
    char **block = g_malloc(pointers * sizeof *block + bytes), **next = block;
    char *text = (char *)(block + pointers);
    for (int i = 0; i < 2; i++) {
        for (char *const *word = lists[i]; *word; word++)
            text = stpcpy(*next++ = text, *word) + 1;
        *next++ = NULL;
    }
    return block;
}

void process_main(struct task *task)
{
    struct rank *rank = OWNER(task, struct rank, task);
    const struct program_abi *abi = rank->image.abi;
    char **given = program_app_of(rank)->arguments, **arguments = copy_lists(given, environ);
    int count = (int)g_strv_length(given);
    rank->process = g_memdup2(&(struct process){.rank = rank, .arguments = arguments}, sizeof *rank->process);
    *abi->environment = arguments + count + 1;
    *abi->invocation_name = arguments[0];
    *abi->invocation_short_name = basename(arguments[0]);
    streams_open(rank->process);
    if (rank->number == t3e_debugged_rank)
        offer_to_debugger(rank);

    /* A program built with -ffast-math changes the arithmetic in a constructor. */
    femode_t before = {0}, after = {0};
    fegetmode(&before);
    image_construct(&rank->image, count, arguments, *abi->environment);
    fegetmode(&after);
    task->fiber.own_arithmetic |= memcmp(&before, &after, sizeof before) != 0; /* NOLINT: zeroed above */
    errno = 0;
    t3e_libc_exit(abi->main(count, arguments, *abi->environment));
}

void process_destroy(struct rank *rank)
{
    g_autofree struct process *process = g_steal_pointer(&rank->process);
    if (!process)
        return;
    clock_cancel(rank->task.pe->clock, &process->wake_up);
    clock_cancel(rank->task.pe->clock, &process->alarm);
    streams_destroy(process);
    memory_streams_destroy(process);
    terminal_leave(process);
    g_clear_pointer(&process->descriptors, g_array_unref);
    g_clear_pointer(&process->folders, g_ptr_array_unref);
    g_clear_pointer(&process->exit_handlers, g_array_unref);
    g_clear_pointer(&process->quick_exit_handlers, g_array_unref);
    g_free(process->signals);
    g_free(process->hidden);
    g_free(process->option_scan);
    g_free(process->arguments);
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
            last.with_status(status, last.argument);
        else
            last.plain(last.argument);
    }
}

/* The host's atexit and at_quick_exit are linked into the program, and call these. */
LIBC(int, cxa_atexit, (void (*handler)(void *), void *argument))
{
    return add_handler(&current_process()->exit_handlers, (struct exit_handler){handler, NULL, argument});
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

EXPORT G_NORETURN void t3e_libc__exit(int status);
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
    run_handlers(process->exit_handlers, status);
    if (!process->destructed) {
        process->destructed = true;
        image_destruct(&process->rank->image);
    }
    streams_flush(process);
    t3e_libc__exit(status);
}

LIBC(void, quick_exit, (int status))
{
    run_handlers(current_process()->quick_exit_handlers, status);
    t3e_libc__exit(status);
}

pid_t process_id(const struct rank *rank)
{
    enum { RANKS = 100000, APPLICATIONS = 20000 };
    return ((program_app_of(rank)->app.apid - 1) % APPLICATIONS + 1) * RANKS + rank->number;
}

LIBC(pid_t, getpid, (void))
{
    return process_id(current_rank());
}

LIBC_ALIAS(gettid, getpid);

LIBC(pid_t, getppid, (void))
{
    return 1;
}

LIBC(int, gethostname, (char *name, size_t bytes))
{
    bool fits = (size_t)snprintf(name, bytes, "pe%d", current_task->pe->number) < bytes;
    return (int)posix_result(fits ? 0 : -ENAMETOOLONG);
}

LIBC(int, uname, (struct utsname * names))
{
    *names =
        (struct utsname){.sysname = "t3e", .release = T3E_VERSION, .version = "emulated", .machine = "T3E"};
    return t3e_libc_gethostname(names->nodename, sizeof names->nodename);
}

LIBC(long, sysconf, (int name))
{
    switch (name) {
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN:
        return 1;
    case _SC_PHYS_PAGES:
        return current_task->pe->memory_bytes / getpagesize();
    case _SC_AVPHYS_PAGES:
        return MAX(0, pe_memory_free(current_task->pe)) / getpagesize();
    default:
        return sysconf(name);
    }
}

/* The limits are the emulator's own, which a program may not lower. */
LIBC(int, setrlimit, (void))
{
    return (int)posix_result(-EPERM);
}

EXPORT void t3e_compute(double seconds);
void t3e_compute(double seconds)
{
    if (seconds > 0)
        task_compute(current_task, llround(MIN(seconds * SECOND, (double)TIME_LIMIT)));
}
