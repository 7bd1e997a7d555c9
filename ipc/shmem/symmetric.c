/* Symmetric addresses: a global is an offset into the rank's image, and a block one into its heap. */
#include "ipc/shmem/heap.h"

#include <string.h>

static bool within(const void *address, size_t bytes, const char *start, size_t length)
{
    size_t offset = (uintptr_t)address - (uintptr_t)start;
    return offset < length && bytes <= length - offset;
}

char *sh_find(const struct shmem_rank *sh, const void *address, size_t bytes, int32_t rank)
{
    const struct image *image = &sh->rank->image;
    if (within(address, bytes, image->base, image->program->bytes)) {
        const struct image *other = &sh->all->world->ranks[rank].image;
        return other->program == image->program ? other->base + ((const char *)address - image->base) : NULL;
    }
    const struct sh_heap *heap = sh->all->heap;
    if (heap && within(address, bytes, sh_heap_of(heap, sh->rank->number), heap->reached_bytes))
        return sh_heap_of(heap, rank) + ((const char *)address - sh_heap_of(heap, sh->rank->number));
    return NULL;
}

char *sh_locate(struct shmem_rank *sh, const void *address, size_t bytes, int32_t rank, const char *role)
{
    char *found = sh_find(sh, address, bytes, rank);
    if (found)
        return found;
    const struct image *image = &sh->rank->image;
    if (!address)
        sh_fail(sh, "%s is a null pointer", role);
    if (sh->all->world->ranks[rank].image.program != image->program && image_module_at(image, address))
        sh_fail(sh, "%s is a global, and PE %d runs another program: use shmem_malloc", role, rank);
    if (sh_find(sh, address, 1, rank))
        sh_fail(sh, "%s, of %zu bytes, runs past the end of symmetric memory", role, bytes);
    sh_fail(sh, "%s is not symmetric: it is %s, and must be global, static or from shmem_malloc", role,
            within(address, 1, image->stack, image->stack_bytes) ? "on the stack" : "private memory");
}

size_t sh_strided_bytes(struct shmem_rank *sh, size_t count, ptrdiff_t stride, size_t width)
{
    if (stride < 1)
        sh_fail(sh, "a stride is %td, and must be at least 1", stride);
    return sh_bytes(sh, count - 1, sh_bytes(sh, stride, width)) + width;
}

/* False if the program was stripped. */
static bool name_global(const struct program *program, size_t offset, GString *text)
{
    const struct module *module = program_module_at(program, offset);
    size_t into;
    const char *name = module ? module_symbol_at(module, STT_OBJECT, offset - module->offset, &into) : NULL;
    if (!name)
        return false;
    /* The compiler numbers a function's static variables, as in flag.0. */
    g_string_append_len(text, name, (gssize)strcspn(name, "."));
    if (into)
        g_string_append_printf(text, "+%zu", into);
    return true;
}

void sh_name_address(const struct shmem_rank *sh, const void *address, GString *text)
{
    const struct image *image = &sh->rank->image;
    size_t offset = (uintptr_t)address - (uintptr_t)image->base;
    if (offset >= image->program->bytes)
        g_string_append_printf(text, "heap+%td",
                               (const char *)address - sh_heap_of(sh->all->heap, sh->rank->number));
    else if (!name_global(image->program, offset, text))
        g_string_append_printf(text, "the global at %#zx", offset);
}
