/* The gate: the one way from a program into the emulator, and back.
 *
 * A task has two stacks. The program's code runs on its own, and all else (the emulator, the host's C
 * library) on a kernel stack that the program cannot reach by an overrun or a stale pointer. Each function
 * that a program imports is a stub, which changes stacks, thread pointer and errno, as a trap would, and then
 * calls the function behind it. The emulator calls the program's functions only through gate_upcall. */
#pragma once

#include "pe/base.h"
#include "pe/x86_64/arithmetic.h"

enum gate_kind {
    GATE_DIRECT,  /* a pure function that has to stay on the program's stack, such as setjmp */
    GATE_PURE,    /* the host's own, which touches nothing but its arguments */
    GATE_OURS,    /* the emulator's version of a function of the C library */
    GATE_LIBRARY, /* MPI and SHMEM */
    GATE_REFUSED,
};

/* What lies behind one stub. The offsets in this and the next three are known to x86_64/gate.S. */
struct gate_entry {
    void *enter; /* where the stub jumps */
    void *function;
    uint32_t argument_bytes; /* how much of the caller's stack may hold arguments */
    enum gate_kind kind;
    const char *name;
    const struct symbol_list *list; /* that names it, or NULL */
    void *stub;
    bool is_private; /* it touches only the task's own memory, so it does not end a stretch */
};

/* A call under way, on the kernel stack. */
struct gate_call {
    const struct gate_entry *entry;
    void **program_frame;        /* the program's frame pointer, then its return address */
    uint64_t program_arithmetic; /* 0 unless the call has set the program's rounding mode aside */
    uintptr_t program_registers[5];
};

/* A call of one of the program's functions. The kernel frames of calls that it makes lie just below this. */
struct upcall {
    uintptr_t limit; /* a call from this high on the program's stack shows that it was left by longjmp */
    uintptr_t program_stack;
    struct upcall *outer;
    struct gate_call *call; /* that made it, or NULL */
};

/* A task's side of the gate. */
struct gate {
    struct upcall *upcall;  /* the innermost */
    struct gate_call *call; /* NULL while the program's own code runs */
    void *thread_pointer;   /* NULL unless it has thread-local data */
    int *error_number;      /* the program's errno */
    char *stack_top;
    bool is_in_stretch; /* any thread may be running it */
};

/* Makes the stub of an entry whose other fields are set. Stubs lie at addresses that repeat, and last. */
void gate_open(struct gate_entry *entry);

/* The rest is for the running task. */

/* Calls one of the program's functions with up to six integers or pointers, and returns its integer result.
 */
intptr_t gate_upcall(const void *function, const uintptr_t arguments[6]);

/* The same, with the arguments spelt out: UPCALL(compare, WORD(a), WORD(b)). */
#define UPCALL(function, ...) gate_upcall((const void *)(function), (const uintptr_t[6]){__VA_ARGS__})
#define WORD(value) ((uintptr_t)(value))

/* Ends the program's current call at once, with that result. The frames in between are dropped. */
G_NORETURN void gate_return(intptr_t result);

/* Makes the rest of the current call immune to the program's rounding mode and floating-point traps. */
static inline void gate_use_default_arithmetic(struct gate_call *call)
{
    uint32_t mode = arithmetic_get();
    if (G_LIKELY(arithmetic_is_default(mode)))
        return;
    call->program_arithmetic = UINT64_C(1) << 32 | mode;
    arithmetic_set(ARITHMETIC_DEFAULT);
}

/* For a signal handler that will not return to the program: thread-local data is the host's again. */
void gate_restore_thread_pointer(void);

/* Whether a signal's handler has interrupted a call of MPI or SHMEM, and has not returned to it. */
bool gate_has_interrupted_library(const struct gate *gate);

/* Where the program will go on after the call. */
static inline void *gate_call_site(const struct gate_call *call)
{
    return call->program_frame[1];
}
