/* What t3e's assembler (shell/assembler/) leaves in a program for each basic block, and the emulator prices.
 * It says what the block does and nothing of what that costs, so one binary runs on every machine.
 * Compiled programs keep these layouts for good: a new one needs a hook of a new name. */
#pragma once

#include <stdint.h>

#define BLOCK_HOOK "t3e_price_block"
#define BLOCK_SECTION ".t3e.blocks"
#define ASSEMBLY_SECTION ".t3e.asm" /* the functions that hold asm statements, a line each */

enum operation_kind {
    OP_MOVE, /* between registers or a vector's lanes; a RISC with 32 scalar registers would not need it */
    OP_INTEGER,
    OP_SELECT,
    OP_LOAD,
    OP_STORE,
    OP_MULTIPLY_32,
    OP_MULTIPLY_64,
    OP_DIVIDE,
    OP_FLOAT_ADD,
    OP_FLOAT_MULTIPLY,
    OP_FLOAT_DIVIDE_32,
    OP_FLOAT_DIVIDE_64,
    OP_SQUARE_ROOT,
    OP_CONVERT,
    OP_BRANCH,
    OP_CALL, /* or a return */
    OP_KINDS
};

/* A place holds a value: a register, or a word of memory whose address is the same throughout the block.
 * The first 16 are the general registers, in the host's order. */
enum { GENERAL_REGISTERS = 16, NO_PLACE = 255, PLACES = 256, MOST_SOURCES = 3 };

struct block_operation {
    uint8_t kind, lanes;
    uint8_t target, sources[MOST_SOURCES];
};

/* Its address is base + index * scale + offset, with the registers as they are where the block is counted. */
struct block_access {
    int32_t offset;
    uint8_t base, index, scale;
    uint8_t is_store;
};

/* In read-only data, followed by its accesses and then its operations. Where an address depends on what the
 * block has loaded, the rest of the block has a record of its own, with no operations. */
struct block_record {
    int32_t price, counter; /* from this record to its struct block_price, and to its module's counter */
    uint16_t access_count, operation_count;
    uint16_t is_loop; /* it ends with a jump to its own start */
    uint16_t unused;
};

/* In each rank's data, and zero at first. The block adds `minus_ps` to the counter, and calls the hook unless
 * that carries: so when the counter has run out, and when the block has no price yet. */
struct block_price {
    uint32_t minus_ps;
    uint32_t pipeline_ps;
    uint32_t visits, stall_ns; /* of late, while its accesses were traced */
};

static inline const struct block_access *block_accesses(const struct block_record *block)
{
    return (const struct block_access *)(block + 1);
}

static inline const struct block_operation *block_operations(const struct block_record *block)
{
    return (const struct block_operation *)(block_accesses(block) + block->access_count);
}
