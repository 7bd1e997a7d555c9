/* An allocator over one range of zeroed, lazily committed memory, which is dropped whole. Its tables lie
 * outside the range, and each block's header is checked before use, so an overrun harms only its owner. */
#pragma once

#include "pe/base.h"

enum { HEAP_ALIGNMENT = 16 };

struct heap {
    char *start, *end;
    char *top;     /* nothing from here on is in use */
    char *touched; /* nothing from here on was ever written */
    struct heap_bins *bins;
};

void heap_init(struct heap *heap, char *start, size_t bytes);
void heap_destroy(struct heap *heap);

/* `alignment` is a power of two. NULL if there is no room. */
void *heap_alloc(struct heap *heap, size_t bytes, size_t alignment);

/* The usable size of a block in use. 0 if `pointer` is not one, or if its ends were overwritten. */
size_t heap_size(const struct heap *heap, const void *pointer);

/* These take a block whose heap_size is not 0. heap_resize never moves it, and so may fail. */
void heap_free(struct heap *heap, void *pointer);
bool heap_resize(struct heap *heap, void *pointer, size_t bytes);
