/* mmap and its kin. A mapping is whole pages of the heap, and a file's is a copy. So it cannot be fixed, or
 * write to a file. */
#include "kernel/libc/descriptors.h"
#include "pe/pages.h"

#include <string.h>

struct mapping {
    char *start;
    size_t bytes;
    bool is_charged; /* against the PE's memory */
};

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

/* A library such as OpenBLAS maps more than a PE has as a matter of course, and touches little of it. So only
 * the executable's mappings count against the PE; the host's memory bounds the rest. */
static char *add_mapping(struct rank *rank, size_t bytes)
{
    const struct module *caller = image_module_at(&rank->image, gate_call_site(rank->task.gate.call));
    struct mapping mapping = {.bytes = round_up(bytes, PAGE_BYTES), .is_charged = !caller || !caller->offset};
    const struct heap before = rank->heap;
    char *block = bytes < rank->image.heap_bytes
                      ? heap_alloc(&rank->heap, mapping.bytes + PAGE_BYTES, PAGE_BYTES)
                      : NULL;
    if (block && mapping.is_charged && !rank_memory_take(rank, (int64_t)mapping.bytes))
        heap_free(&rank->heap, g_steal_pointer(&block));
    if (!block)
        return NULL;
    /* A page into its block, so that free does not take it for one of malloc's. */
    mapping.start = (char *)heap_zero(&before, block, mapping.bytes + PAGE_BYTES) + PAGE_BYTES;
    struct process *process = rank->process;
    process->mappings = process->mappings ? process->mappings : g_array_new(false, false, sizeof mapping);
    g_array_append_val(process->mappings, mapping);
    return mapping.start;
}

/* Part of a mapping stays until the program ends. */
LIBC(int, munmap, (char *start, size_t bytes))
{
    struct rank *rank = SYSTEM_CALL("munmap");
    GArray *mappings = rank->process->mappings;
    if ((uintptr_t)start % PAGE_BYTES || !bytes)
        return (int)posix_result(-EINVAL);
    for (unsigned i = mappings ? mappings->len : 0; i--;) {
        struct mapping mapping = g_array_index(mappings, struct mapping, i);
        if (mapping.start != start || round_up(bytes, PAGE_BYTES) < mapping.bytes)
            continue;
        g_array_remove_index(mappings, i);
        mprotect(start, mapping.bytes, PROT_READ | PROT_WRITE);
        rank_memory_give(rank, mapping.is_charged ? (int64_t)mapping.bytes : 0);
        if (heap_size(&rank->heap, start - PAGE_BYTES))
            heap_free(&rank->heap, start - PAGE_BYTES);
        break;
    }
    return 0;
}

LIBC(void *, mmap,
     (G_GNUC_UNUSED void *hint, size_t bytes, int protection, int flags, int descriptor, off_t offset))
{
    struct rank *rank = SYSTEM_CALL("mmap");
    bool of_file = !(flags & MAP_ANONYMOUS),
         writes_file = of_file && flags & MAP_SHARED && protection & PROT_WRITE;
    if (posix_result(writes_file ? -ENODEV : !bytes || flags & MAP_FIXED ? -EINVAL : 0) < 0)
        return MAP_FAILED;
    rank->process->has_shared_mapping |= !of_file && flags & MAP_SHARED;
    char *start = add_mapping(rank, bytes);
    int result = !start ? -ENOMEM : of_file ? read_mapped(rank, descriptor, start, bytes, offset) : 0;
    if (start && result < 0)
        t3e_libc_munmap(start, bytes);
    return posix_result(result) < 0 ? MAP_FAILED : start;
}

LIBC(void *, mremap, (char *old, size_t old_bytes, size_t bytes, int flags))
{
    char *start = flags == MREMAP_MAYMOVE ? add_mapping(SYSTEM_CALL("mremap"), bytes) : NULL;
    if (posix_result(start ? 0 : -ENOMEM) < 0)
        return MAP_FAILED;
    memcpy(start, old, MIN(bytes, old_bytes));
    t3e_libc_munmap(old, old_bytes);
    return start;
}

/* Only within the heap: the emulator itself reads and writes the rest. */
static bool is_in_heap(const char *start, size_t bytes)
{
    const struct heap *heap = &current_rank()->heap;
    return start >= heap->start && start <= heap->top && bytes <= (size_t)(heap->top - start);
}

LIBC(int, mprotect, (char *start, size_t bytes, int protection))
{
    return is_in_heap(start, bytes) ? mprotect(start, bytes, protection) : (int)posix_result(-EACCES);
}

LIBC(int, madvise, (char *start, size_t bytes, int advice))
{
    return advice == MADV_DONTNEED && is_in_heap(start, bytes) ? madvise(start, bytes, advice) : 0;
}

/* A PE has no paging, so its memory is always locked and written. */
LIBC(int, mlock, (void))
{
    return 0;
}

LIBC_ALIAS(munlock, mlock);
LIBC_ALIAS(mlockall, mlock);
LIBC_ALIAS(munlockall, mlock);
LIBC_ALIAS(msync, mlock);
LIBC_ALIAS(posix_madvise, mlock);
