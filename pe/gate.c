/* Upcalls. The way in, and the changes of stack, are in x86_64/gate.S. */
#include "pe/gate.h"

#include "pe/crash.h"
#include "pe/task.h"
#include "pe/x86_64/processor.h"

#include <errno.h>

enum {
    RED_ZONE_BYTES = 128,         /* below a function's stack pointer, which it may be using */
    UPCALL_ROOM_BYTES = 96 * 1024 /* of kernel stack: enough for any one call that the function may make */
};

bool gate_has_interrupted_library(const struct gate *gate)
{
    bool found = false;
    for (const struct upcall *upcall = gate->upcall; upcall && !found; upcall = upcall->outer)
        found = upcall->call && upcall->call->entry->kind == GATE_LIBRARY && upcall->limit == UINTPTR_MAX;
    return found;
}

intptr_t gate_upcall(const void *function, const uintptr_t arguments[6])
{
    struct task *task = current_task;
    struct gate *gate = &task->gate;
    struct gate_call *call = gate->call;
    if ((char *)__builtin_frame_address(0) - task->fiber.stack < UPCALL_ROOM_BYTES)
        crash_now(SIGSEGV, "handlers and callbacks are nested too deeply");
    uintptr_t stack =
        (call ? (uintptr_t)call->program_frame - RED_ZONE_BYTES : (uintptr_t)gate->stack_top) & -16;
    bool in_library = call && call->entry->kind == GATE_LIBRARY;
    /* Messages on their way point into the frames of a waiting call, so those are never used again. */
    bool keeps_frames = !call || (in_library && task->is_interrupted);
    if (call && !in_library)
        *gate->error_number = errno;
    if (call && call->program_arithmetic) {
        arithmetic_set((uint32_t)call->program_arithmetic);
        call->program_arithmetic = 0;
    }
    fiber_forget_red_zones();
    intptr_t result =
        gate_switch_to_program(gate, function, arguments, stack, keeps_frames ? UINTPTR_MAX : stack);
    if (in_library)
        gate_use_default_arithmetic(call);
    else
        errno = *gate->error_number;
    return result;
}

void gate_report_lost_upcall(void)
{
    crash_now(SIGABRT, gate_has_interrupted_library(&current_task->gate)
                           ? "a signal handler jumped out of a call of MPI or SHMEM"
                           : "a buffer on the stack was overrun");
}
