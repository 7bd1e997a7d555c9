/* makecontext starts a fiber; after that, switches use the compiler's own setjmp. Unlike swapcontext it makes
 * no system call, and unlike the C library's longjmp it does not unwind stdio calls that other fibers are in.
 */
#include "pe/fiber.h"

#include "pe/threads.h"
#include "pe/x86_64/arithmetic.h"

#include <errno.h>
#include <pthread.h>
#include <ucontext.h>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#else
#define __tsan_create_fiber(flags) NULL
#define __tsan_get_current_fiber() NULL
#define __tsan_switch_to_fiber(fiber, flags) ((void)(fiber))
#define __tsan_destroy_fiber(fiber) ((void)(fiber))
#endif

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#else
#define __sanitizer_start_switch_fiber(save, stack, bytes) ((void)(stack), (void)(bytes))
#define __sanitizer_finish_switch_fiber(save, stack, bytes) ((void)0)
#define __asan_handle_no_return() ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

#define SWITCHES_STACK __attribute__((noinline, no_sanitize("address", "thread")))

static struct fiber *starting;

SWITCHES_STACK static void jump(void **resume)
{
    __builtin_longjmp(resume, 1);
}

SWITCHES_STACK static void begin(void)
{
    __sanitizer_finish_switch_fiber(NULL, &this_thread()->stack, &this_thread()->stack_bytes);
    fesetenv(FE_DFL_ENV);
    starting->entry(starting);
    g_assert_not_reached();
}

SWITCHES_STACK static void start(struct fiber *fiber)
{
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = fiber->stack_bytes};
    context.uc_link = NULL;
    makecontext(&context, begin, 0);
    fiber->started = true;
    starting = fiber;
    setcontext(&context);
}

SWITCHES_STACK void fiber_enter(struct fiber *fiber)
{
    if (__builtin_setjmp(this_thread()->resume) == 0) {
        __sanitizer_start_switch_fiber(NULL, fiber->stack, fiber->stack_bytes);
        errno = fiber->saved_errno;
        fiber->race_record = fiber->started ? fiber->race_record : __tsan_create_fiber(0);
        this_thread()->race_record = __tsan_get_current_fiber();
        __tsan_switch_to_fiber(fiber->race_record, 0);
        if (fiber->started)
            jump(fiber->resume);
        start(fiber);
    }
    __sanitizer_finish_switch_fiber(NULL, NULL, NULL);
}

/* Setting the mode is slow and reading it quick, so it is set only where it differs. */
static void put_mode_aside(struct fiber *fiber)
{
    fiber->arithmetic = arithmetic_get();
    fiber->has_long_arithmetic = !long_arithmetic_is_untouched();
    if (G_UNLIKELY(fiber->has_long_arithmetic)) {
        fegetenv(&fiber->long_arithmetic);
        fesetenv(FE_DFL_ENV);
    } else if (G_UNLIKELY(!arithmetic_is_default(fiber->arithmetic))) {
        arithmetic_set(ARITHMETIC_DEFAULT);
    }
    if (G_UNLIKELY(fiber->locale))
        uselocale(LC_GLOBAL_LOCALE);
}

static void take_mode_back(const struct fiber *fiber)
{
    if (G_UNLIKELY(fiber->has_long_arithmetic))
        fesetenv(&fiber->long_arithmetic);
    else if (G_UNLIKELY(!long_arithmetic_is_untouched()))
        fesetenv(FE_DFL_ENV);
    if (arithmetic_get() != fiber->arithmetic)
        arithmetic_set(fiber->arithmetic);
    if (G_UNLIKELY(fiber->locale))
        uselocale(fiber->locale);
}

SWITCHES_STACK void fiber_leave(struct fiber *fiber)
{
    fiber->saved_errno = errno;
    put_mode_aside(fiber);
    if (__builtin_setjmp(fiber->resume) == 0) {
        __sanitizer_start_switch_fiber(NULL, this_thread()->stack, this_thread()->stack_bytes);
        __tsan_switch_to_fiber(this_thread()->race_record, 0);
        jump(this_thread()->resume);
    }
    __sanitizer_finish_switch_fiber(NULL, &this_thread()->stack, &this_thread()->stack_bytes);
    take_mode_back(fiber);
}

void fiber_forget_red_zones(void)
{
    __asan_handle_no_return();
}

void cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                  void *argument) __asm__("_pthread_cleanup_push");
void cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute) __asm__("_pthread_cleanup_pop");

void *fiber_swap_library_calls(void *list)
{
    struct _pthread_cleanup_buffer buffer;
    cleanup_push(&buffer, NULL, NULL);
    void *old = buffer.__prev;
    buffer.__prev = list;
    cleanup_pop(&buffer, false);
    return old;
}

void fiber_abandon(struct fiber *fiber)
{
    /* Frames that never returned left their red zones behind. */
    if (fiber->started)
        ASAN_UNPOISON_MEMORY_REGION(fiber->stack, fiber->stack_bytes);
    if (fiber->race_record)
        __tsan_destroy_fiber(g_steal_pointer(&fiber->race_record));
}
