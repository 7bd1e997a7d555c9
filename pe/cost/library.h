/* Binds a program's calls of library routines to their prices, and names the code that has none. */
#pragma once

#include "pe/cost/routine.h"
#include "pe/gate.h"
#include "pe/loader/program.h"

/* What lies behind the stub of a call that is priced, or whose use is noted. */
struct priced_call {
    struct gate_entry entry;
    const struct routine *routine; /* NULL if its work takes no time */
    int number;                    /* among all such calls */
    int element_bytes, flops;
    bool is_by_reference, has_order; /* Fortran's way, and CBLAS's extra first argument */
    void *function;                  /* the emulator's or the host's; or NULL for one in the program: */
    unsigned module;
    size_t offset;
};

enum { MOST_PRICED_CALLS = 1 << 14 };

/* What the ranks of a program share. */
struct program_costs {
    uint8_t uncounted[MOST_PRICED_CALLS / 8]; /* a bit for each call that was made, and took no time */
};

/* A copy of the entry that lasts, and that charges for the call if the function has a price. */
struct gate_entry *library_price_entry(const struct gate_entry *entry);

/* The stub through which `caller` is to reach a function of another module, or NULL if it calls directly. */
void *library_stub(const struct program *program, struct module *caller, struct module *library,
                   const char *name, size_t offset);

/* The libraries, functions and calls whose work has taken no time, sorted. Free it with g_strfreev. */
char **library_uncounted(const struct program *program);

/* For x86_64/hooks.S: charges for the call, and returns the function to go on to. `frame` has the six
 * registers of arguments, the register of results, the return address, and then the other arguments. */
void *library_visit(const struct priced_call *call, uintptr_t *frame);

/* Where FFTW's planners return to, so that the plan is seen. */
extern struct priced_call library_planned;
