#include "pe/crash.h"

#include "pe/guarded.h"
#include "pe/task.h"
#include "pe/watchdog.h"

#include <unwind.h>

/* libgcc's unwinder knows only the files that the host loaded, unless it is told. */
void __register_frame_info(const void *frames, void *object);
void *__deregister_frame_info(const void *frames);

extern char *__glib_assert_msg;

static _Thread_local struct crash found; /* not on the stack, which a failed walk jumps across */

static void add_frame(const char *place)
{
    if (found.frame_count < CRASH_FRAMES && image_module_at(current_task->image, place))
        found.frames[found.frame_count++] = place;
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *steps_left)
{
    int exact = 0;
    uintptr_t place = _Unwind_GetIPInfo(context, &exact);
    if (found.frame_count && !found.frame_ends[found.frame_count - 1])
        found.frame_ends[found.frame_count - 1] = (const char *)_Unwind_GetCFA(context);
    add_frame((const char *)(place - !exact));
    return found.frame_count < CRASH_FRAMES && --*(int *)steps_left ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The stack may be garbage, so the walk is guarded as a copy is. */
__attribute__((noinline)) static void walk_stack(void)
{
    int steps_left = 100;
    if (__builtin_setjmp(guard.failed))
        return;
    guard.is_up = true;
    _Unwind_Backtrace(note_frame, &steps_left);
    /* The unwinder stops at an upcall. Beyond it, the calls that made the upcalls are known. */
    for (const struct upcall *upcall = current_task->gate.upcall; upcall; upcall = upcall->outer) {
        if (upcall->call)
            add_frame((const char *)gate_call_site(upcall->call) - 1);
    }
    guard.is_up = false;
}

/* NULL if the module has no unwind tables. */
static const void *unwind_tables(const struct image *image, unsigned index)
{
    const struct module *module = image->started->pdata[index];
    const ElfW(Shdr) *tables = module_section_named(module, ".eh_frame");
    bool usable = tables && tables->sh_flags & SHF_ALLOC && tables->sh_size > sizeof(uint32_t);
    return usable ? image->base + module->offset + tables->sh_addr : NULL;
}

void crash_walk_stack(struct crash *crash)
{
    enum { MOST_MODULES = 64 };
    static _Thread_local void *objects[MOST_MODULES][16];
    const struct image *image = current_task->image;
    unsigned count = image && image->started ? MIN(image->started->len, MOST_MODULES) : 0;
    if (!count)
        return;
    found = *crash;
    for (unsigned i = 0; i < count; i++) {
        if (unwind_tables(image, i))
            __register_frame_info(unwind_tables(image, i), objects[i]);
    }
    walk_stack();
    for (unsigned i = 0; i < count; i++) {
        if (unwind_tables(image, i))
            __deregister_frame_info(unwind_tables(image, i));
    }
    *crash = found;
}

__attribute__((noinline)) G_NORETURN static void end_task(int signal, struct crash crash)
{
    struct task *task = current_task;
    fiber_swap_library_calls(NULL);
    crash.in_library = crash.has_address && task->gate.call;
    crash_walk_stack(&crash);
    task->crash = g_memdup2(&crash, sizeof crash);
    task_end(task, signal);
}

IN_HANDLER void crash_from_handler(int signal, const char *cause)
{
    gate_restore_thread_pointer();
    crash_now(signal, cause);
}

__attribute__((noinline)) void crash_now(int signal, const char *cause)
{
    end_task(signal, (struct crash){.cause = cause});
}

__attribute__((noinline)) static void take_fatal_signal(int number, const siginfo_t *info)
{
    if (guard.is_up) {
        guard.is_up = false;
        __builtin_longjmp(guard.failed, 1);
    }
    bool has_address = (number == SIGSEGV || number == SIGBUS) && info->si_code != SI_KERNEL;
    const char *cause = number == SIGFPE && info->si_code == FPE_INTDIV ? "integer division by zero" : NULL;
    /* A failed assertion of the emulator's own is no fault of the program that happens to be running. */
    if (current_task && !__glib_assert_msg)
        end_task(number,
                 (struct crash){.cause = cause, .address = info->si_addr, .has_address = has_address});
    signal(number, SIG_DFL);
    raise(number);
}

IN_HANDLER static void on_fatal_signal(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    if (current_task && current_task->gate.thread_pointer)
        gate_restore_thread_pointer();
    take_fatal_signal(number, info);
}

void crash_handlers_install(void)
{
    if (!thread_prepare())
        return;
    /* The handlers leave by a jump, so nothing may stay blocked. */
    struct sigaction action = {.sa_sigaction = on_fatal_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
        sigaction(fatal[i], &action, NULL);
    action.sa_sigaction = watchdog_on_alarm;
    sigaction(SIGALRM, &action, NULL);
}
