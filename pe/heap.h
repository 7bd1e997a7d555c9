/* An allocator over one range of zeroed memory, which it opens as needed and which is dropped whole. Its
 * tables lie outside the range, and each block's header is checked before use, so an overrun harms only its
 * owner. */
#pragma once

#include "pe/base.h"

enum { HEAP_ALIGNMENT = 16 };

struct heap {
    char *start, *end;
    char *top;     /* nothing from here on is in use */
    char *touched; /* nothing from here on was ever written */
    char *usable;  /* nothing from here on can be reached, so that a runaway loop soon crashes */
    struct heap_bins *bins;
};

void heap_init(struct heap *heap, char *start, size_t bytes, bool is_open);
void heap_destroy(struct heap *heap);

/* For a second owner of the same addresses, who gets a copy of their contents. */
void heap_copy(struct heap *copy, const struct heap *heap);

/* For the running task, which it ends if the heap proves damaged. `alignment` is a power of two. NULL if
 * there is no room. */
void *heap_alloc(struct heap *heap, size_t bytes, size_t alignment);

/* Zeroes a new block, given the heap as it was before. Memory that was never touched is zero already, and
 * takes none of the host's while it stays so. Returns the block. */
void *heap_zero(const struct heap *before, void *pointer, size_t bytes);

/* The usable size of a block in use. 0 if `pointer` is not one, or if its ends were overwritten. */
size_t heap_size(const struct heap *heap, const void *pointer);

/* The bytes from an address inside a block in use to its end. 0 if it is in none, or lies beyond the first
 * few thousand blocks, since it walks from the first. */
size_t heap_room_at(const struct heap *heap, const void *address);

/* These take a block whose heap_size is not 0. heap_resize never moves it, and so may fail. */
void heap_free(struct heap *heap, void *pointer);
bool heap_resize(struct heap *heap, void *pointer, size_t bytes);
