/* What an x86-64 instruction does, in the operations of a RISC. */
#pragma once

#include "shell/assembler/source.h"

struct meaning {
    enum operation_kind kind;
    int lanes;
    bool is_fused;                    /* a multiply, and then an add */
    bool reads_target, writes_target; /* its last operand */
    bool reads_flags, clobbers_flags; /* the second only where that is certain */
    const struct operand *memory;     /* that it loads or stores, or NULL */
    int memory_bytes;
    uint32_t changed_registers; /* a bit for each general one */
};

struct meaning decode(const struct line *line);

/* Appends the struct block_operations of a basic block, which is an array of its instructions' lines. */
void decode_block(const GPtrArray *block, const struct meaning *meanings, GArray *operations);
