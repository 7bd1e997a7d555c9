/* A rank's heap, which counts against its PE's memory and is dropped whole. */
#include "kernel/libc/descriptors.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>

/* The host's C library allocated it, in a function that has no version here. */
static bool is_foreign(const struct rank *rank, const void *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)rank->image.mapping >= rank->image.mapping_bytes;
}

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

/* Memory that was never touched is zero already, and takes none of the host's while it stays so. */
static void *allocate_zeroed(size_t alignment, size_t bytes)
{
    const char *touched = current_rank()->heap.touched + HEAP_ALIGNMENT;
    char *pointer = t3e_libc_memalign(alignment, bytes);
    if (pointer && pointer < touched)
        memset(pointer, 0, MIN(bytes, (size_t)(touched - pointer)));
    return pointer;
}

static size_t product(size_t count, size_t bytes)
{
    size_t total;
    return __builtin_mul_overflow(count, bytes, &total) ? SIZE_MAX : total;
}

LIBC(void *, calloc, (size_t count, size_t bytes))
{
    return allocate_zeroed(HEAP_ALIGNMENT, product(count, bytes));
}

LIBC(void, free, (void *pointer))
{
    if (!pointer)
        return;
    struct rank *rank = current_rank();
    if (is_foreign(rank, pointer))
        free(pointer);
    else if (!rank_free(rank, pointer))
        checked_size(rank, pointer);
}

LIBC(size_t, malloc_usable_size, (void *pointer))
{
    struct rank *rank = current_rank();
    return is_foreign(rank, pointer) ? malloc_usable_size(pointer) : checked_size(rank, pointer);
}

LIBC(void *, realloc, (void *pointer, size_t bytes))
{
    struct rank *rank = current_rank();
    size_t old_bytes = t3e_libc_malloc_usable_size(pointer);
    if (pointer && !bytes) {
        t3e_libc_free(pointer);
        return NULL;
    }
    if (!is_foreign(rank, pointer) && rank_resize(rank, pointer, bytes))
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

static int read_mapped(struct rank *rank, int descriptor, char *to, size_t bytes, off_t offset)
{
    int target = descriptor_target(rank->process, descriptor);
    for (size_t done = 0; done < bytes;) {
        ssize_t more = file_pread(rank, target, to + done, bytes - done, offset + (off_t)done);
        if (more <= 0)
            return (int)more;
        done += (size_t)more;
    }
    return 0;
}

/* A mapping is whole pages of the heap, and a file's is a copy. So it cannot be fixed, or write to a file. */
LIBC(void *, mmap,
     (G_GNUC_UNUSED void *hint, size_t bytes, int protection, int flags, int descriptor, off_t offset))
{
    struct rank *rank = SYSTEM_CALL("mmap");
    size_t page = (size_t)getpagesize();
    bool of_file = !(flags & MAP_ANONYMOUS),
         writes_file = of_file && flags & MAP_SHARED && protection & PROT_WRITE;
    if (posix_result(writes_file ? -ENODEV : !bytes || flags & MAP_FIXED ? -EINVAL : 0) < 0)
        return MAP_FAILED;
    char *pointer = allocate_zeroed(page, product(bytes / page + (bytes % page != 0), page));
    int result = !pointer ? -ENOMEM : of_file ? read_mapped(rank, descriptor, pointer, bytes, offset) : 0;
    if (result < 0)
        t3e_libc_free(pointer);
    return posix_result(result) < 0 ? MAP_FAILED : pointer;
}

/* Part of a mapping stays until the program ends. */
LIBC(int, munmap, (void *pointer, size_t bytes))
{
    struct rank *rank = SYSTEM_CALL("munmap");
    size_t page = (size_t)getpagesize(), held = heap_size(&rank->heap, pointer);
    if ((uintptr_t)pointer % page || !bytes)
        return (int)posix_result(-EINVAL);
    if (held && held / page * page < bytes + page) {
        mprotect(pointer, held / page * page, PROT_READ | PROT_WRITE);
        rank_free(rank, pointer);
    }
    return 0;
}

/* The break is the emulator's own. */
LIBC(void *, sbrk, (intptr_t change))
{
    return (void *)(change ? posix_result(-ENOMEM) : (intptr_t)current_rank()->heap.top);
}
