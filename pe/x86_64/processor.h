/* All that the gate and the loader need to know of x86-64. */
#pragma once

#include "pe/gate.h"

/* Thread-local data lies below the thread pointer, and the C library's control block above it. */
enum { THREAD_BLOCK_BYTES = 4096 };
void thread_block_init(void *thread_pointer);

/* In gate.S. */
intptr_t gate_switch_to_program(struct gate *gate, const void *function, const uintptr_t arguments[6],
                                uintptr_t program_stack, uintptr_t limit);
void gate_enter(void), gate_upcall_returned(void);
void thread_data_address(void); /* __tls_get_addr, where a module's number is the offset of its data */
void thread_data_offset(void);  /* the function of a TLS descriptor */

/* In hooks.S. The first works once hooks_open has been given the stub of the function that ends a slice. */
void t3e_price_block(void), hook_library_call(void), hook_gate_call(void);
void hooks_open(void *slice_end_stub);

/* Called by gate.S, when a function of the program's returns to an upcall that is not the innermost. */
G_NORETURN void gate_report_lost_upcall(void);

/* Whether the code uses the address that lies `distance` bytes from its start, as its instructions' last
 * field. */
bool code_refers_to(const char *code, size_t bytes, ptrdiff_t distance);

enum relocation {
    RELOCATION_NONE,
    RELOCATION_RELATIVE,
    RELOCATION_SYMBOL,
    RELOCATION_INDIRECT,
    RELOCATION_COPY,
    RELOCATION_THREAD_MODULE,
    RELOCATION_THREAD_OFFSET, /* within the module's thread-local data */
    RELOCATION_THREAD_STATIC, /* from the thread pointer */
    RELOCATION_THREAD_DESCRIPTOR,
    RELOCATION_UNKNOWN,
};

enum relocation relocation_of(uint32_t elf_type);
