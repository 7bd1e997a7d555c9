/* A rank's heap, which counts against its PE's memory and is dropped whole. */
#include "kernel/libc/process.h"

#include <malloc.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

static size_t checked_size(const struct rank *rank, const void *pointer)
{
    size_t bytes = heap_size(&rank->heap, pointer);
    if (!bytes)
        crash_now(SIGABRT, "free or realloc of memory that was freed before, overrun, or not from malloc");
    return bytes;
}

LIBC(void *, memalign, (size_t alignment, size_t bytes))
{
    bool valid = alignment && !(alignment & (alignment - 1));
    void *pointer = valid ? rank_alloc(current_rank(), bytes, alignment) : NULL;
    if (!pointer)
        errno = valid ? ENOMEM : EINVAL;
    if (!pointer && valid)
        current_rank()->refused_bytes = bytes;
    return pointer;
}

LIBC_ALIAS(aligned_alloc, memalign);

LIBC(int, posix_memalign, (void **to, size_t alignment, size_t bytes))
{
    if (alignment < sizeof(void *))
        return EINVAL;
    void *pointer = t3e_libc_memalign(alignment, bytes);
    if (pointer)
        *to = pointer;
    return pointer ? 0 : errno;
}

LIBC(void *, valloc, (size_t bytes))
{
    return t3e_libc_memalign((size_t)getpagesize(), bytes);
}

LIBC(void *, malloc, (size_t bytes))
{
    return t3e_libc_memalign(HEAP_ALIGNMENT, bytes);
}

static size_t product(size_t count, size_t bytes)
{
    size_t total;
    return __builtin_mul_overflow(count, bytes, &total) ? SIZE_MAX : total;
}

LIBC(void *, calloc, (size_t count, size_t bytes))
{
    const struct heap before = current_rank()->heap;
    void *pointer = t3e_libc_malloc(product(count, bytes));
    return pointer ? heap_zero(&before, pointer, count * bytes) : NULL;
}

LIBC(void, free, (void *pointer))
{
    if (!pointer)
        return;
    struct rank *rank = current_rank();
    if (!rank_free(rank, pointer))
        checked_size(rank, pointer);
}

LIBC(size_t, malloc_usable_size, (void *pointer))
{
    return pointer ? checked_size(current_rank(), pointer) : 0;
}

LIBC(void *, realloc, (void *pointer, size_t bytes))
{
    struct rank *rank = current_rank();
    size_t old_bytes = t3e_libc_malloc_usable_size(pointer);
    if (pointer && !bytes) {
        t3e_libc_free(pointer);
        return NULL;
    }
    if (pointer && rank_resize(rank, pointer, bytes))
        return pointer;
    void *moved = t3e_libc_malloc(bytes);
    if (moved && pointer) {
        memcpy(moved, pointer, MIN(bytes, old_bytes));
        t3e_libc_free(pointer);
    }
    return moved;
}

LIBC(void *, reallocarray, (void *pointer, size_t count, size_t bytes))
{
    return t3e_libc_realloc(pointer, product(count, bytes));
}

LIBC(char *, strndup, (const char *text, size_t most))
{
    size_t length = strnlen(text, most);
    char *copy = t3e_libc_malloc(length + 1);
    if (copy)
        *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

LIBC(char *, strdup, (const char *text))
{
    return t3e_libc_strndup(text, strlen(text));
}

LIBC(wchar_t *, wcsdup, (const wchar_t *text))
{
    size_t bytes = (wcslen(text) + 1) * sizeof *text;
    wchar_t *copy = t3e_libc_malloc(bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

/* The heap has nothing to tune, and gives large blocks back by itself. */
LIBC(int, mallopt, (void))
{
    return true;
}

LIBC_ALIAS(malloc_trim, mallopt);

LIBC(struct mallinfo2, mallinfo2, (void))
{
    const struct rank *rank = current_rank();
    size_t arena = (size_t)(rank->heap.top - rank->heap.start);
    size_t used = MIN(arena, (size_t)rank_memory_in_use(rank));
    return (struct mallinfo2){.arena = arena, .uordblks = used, .fordblks = arena - used};
}

LIBC(struct mallinfo, mallinfo, (void))
{
    struct mallinfo2 wide = t3e_libc_mallinfo2();
    return (struct mallinfo){
        .arena = (int)wide.arena, .uordblks = (int)wide.uordblks, .fordblks = (int)wide.fordblks};
}

LIBC(void *, sbrk, (intptr_t change))
{
    return (void *)(change ? posix_result(-ENOMEM) : (intptr_t)current_rank()->heap.top);
}
