/* One rank's address space: a guard, its stack, the program's code, its private data, and room for its heap.
 * It takes four host mappings, and only the pages that are touched take memory. Every image of a program has
 * the same layout, so a symmetric address is an offset from `base`. */
#pragma once

#include "pe/loader/abi.h"
#include "pe/loader/program.h"

struct image {
    const struct program *program;
    char *mapping, *stack, *base, *heap;
    size_t mapping_bytes, stack_bytes, heap_bytes;
    const struct program_abi *abi;
};

bool image_load(struct image *image, const struct program *program, size_t stack_bytes, size_t heap_bytes,
                GError **error);

/* Does nothing to a zeroed image. */
void image_unload(struct image *image);

/* On the rank's own fiber: run the program's constructors, or its destructors. */
void image_construct(const struct image *image, int argc, char **argv, char **environment);
void image_destruct(const struct image *image);
