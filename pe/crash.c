#include "pe/crash.h"

#include "pe/stream_copy.h"

#include "pe/task.h"

#include <string.h>
#include <unistd.h>
#include <unwind.h>

/* libgcc's unwinder knows only the files that the host loaded, unless it is told. */
void __register_frame_info(const void *frames, void *object);
void *__deregister_frame_info(const void *frames);

extern char *__glib_assert_msg;

static void *copy_failed[5];
static volatile sig_atomic_t copying;
static struct crash found; /* not on the stack, which a failed walk jumps across */

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *steps_left)
{
    const struct image *image = current_task->image;
    int exact = 0;
    uintptr_t place = _Unwind_GetIPInfo(context, &exact);
    size_t offset = place - !exact - (uintptr_t)image->base;
    if (offset < image->program->image_bytes) {
        found.in_library &= found.frame_count || !exact;
        found.frames[found.frame_count++] = offset;
    }
    return found.frame_count < CRASH_FRAMES && --*(int *)steps_left ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The stack may be garbage, so the walk is guarded as a copy is. */
__attribute__((noinline)) static void walk_stack(void)
{
    int steps_left = 100;
    if (__builtin_setjmp(copy_failed))
        return;
    copying = true;
    _Unwind_Backtrace(note_frame, &steps_left);
    copying = false;
}

G_NORETURN static void end_task(int signal, struct crash crash)
{
    static void *object[16];
    struct task *task = current_task;
    const struct image *image = task->image;
    fiber_swap_library_calls(NULL);
    found = crash;
    found.in_library = crash.has_address;
    const ElfW(Shdr) *frames = image ? program_section_named(image->program, ".eh_frame") : NULL;
    if (frames && frames->sh_flags & SHF_ALLOC && frames->sh_size > sizeof(uint32_t)) {
        __register_frame_info(image->base + frames->sh_addr, object);
        walk_stack();
        __deregister_frame_info(image->base + frames->sh_addr);
    }
    if (image && crash.has_address && crash.address >= image->mapping && crash.address < image->stack)
        found.cause = CRASH_STACK_OVERFLOW;
    task->crash = g_memdup2(&found, sizeof found);
    task_end(task, signal);
}

void crash_now(int signal, const char *cause)
{
    end_task(signal, (struct crash){.cause = cause});
}

static void on_fatal_signal(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    if (copying) {
        copying = false;
        __builtin_longjmp(copy_failed, 1);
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

static void on_watchdog(G_GNUC_UNUSED int number, G_GNUC_UNUSED siginfo_t *info, G_GNUC_UNUSED void *context)
{
    copying = false;
    if (!current_task)
        return;
    current_task->cut_off = true;
    crash_now(SIGINT, "interrupted while no virtual time was passing");
}

void crash_handlers_install(void)
{
    static char stack[256 * 1024];
    static bool installed;
    if (installed)
        return;
    installed = true;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    /* The handlers leave by a jump, so nothing may stay blocked. */
    struct sigaction action = {.sa_sigaction = on_fatal_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
        sigaction(fatal[i], &action, NULL);
    action.sa_sigaction = on_watchdog;
    sigaction(SIGALRM, &action, NULL);
}

static bool guard(void *to, const void *from, size_t bytes, bool streams)
{
    if (!bytes)
        return true;
    if (!to || !from)
        return false;
    if (__builtin_setjmp(copy_failed))
        return false;
    copying = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (streams)
        stream_copy(to, from, bytes);
    else
        memmove(to, from, bytes);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    copying = false;
    return true;
}

bool guarded_copy(void *to, const void *from, size_t bytes)
{
    return guard(to, from, bytes, false);
}

bool guarded_stream(void *to, const void *from, size_t bytes)
{
    return guard(to, from, bytes, true);
}

void crash_watchdog_arm(void)
{
    if (current_task)
        alarm(1);
}

void crash_watchdog_disarm(void)
{
    alarm(0);
}
