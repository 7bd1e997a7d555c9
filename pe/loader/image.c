#include "pe/loader/image.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* t3ecc has large frames probe the stack page by page, so they cannot step over this. */
enum { GUARD_BYTES = 64 * 1024 };

static size_t whole_pages(size_t bytes)
{
    size_t page = (size_t)getpagesize();
    return (bytes + page - 1) / page * page;
}

/* Images are asked for at the same addresses in every run, so that a program that prints or sorts pointers
 * repeats itself. The host is free to put one elsewhere. */
static const uintptr_t FIRST_ADDRESS = (uintptr_t)0x20 << 40, ADDRESS_ROOM = (uintptr_t)0x30 << 40;
static uintptr_t next_offset;
static int64_t images_mapped;

static void *next_address(size_t bytes)
{
    uintptr_t offset = images_mapped && next_offset + bytes <= ADDRESS_ROOM ? next_offset : 0;
    next_offset = offset + bytes;
    return (void *)(FIRST_ADDRESS + offset);
}

static bool map_segment(const struct image *image, const ElfW(Phdr) * segment)
{
    const struct program *program = image->program;
    char *start = image->base + segment->p_vaddr;
    if (segment->p_flags & PF_W) {
        memcpy(start, program->file + segment->p_offset, segment->p_filesz);
        return true;
    }
    size_t lead = segment->p_vaddr % (size_t)getpagesize();
    int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
    return mmap(start - lead, lead + segment->p_filesz, protection, MAP_PRIVATE | MAP_FIXED,
                program->descriptor, (off_t)(segment->p_offset - lead)) != MAP_FAILED;
}

static bool map_image(struct image *image)
{
    const struct program *program = image->program;
    size_t program_bytes = whole_pages(program->image_bytes);
    image->mapping_bytes = GUARD_BYTES + image->stack_bytes + program_bytes + image->heap_bytes;
    char *mapping = mmap(next_address(image->mapping_bytes), image->mapping_bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    images_mapped++;
    image->mapping = mapping;
    image->stack = mapping + GUARD_BYTES;
    image->base = image->stack + image->stack_bytes;
    image->heap = image->base + program_bytes;
    madvise(mapping, image->mapping_bytes, MADV_NOHUGEPAGE);
    for (int i = 0; i < program->segment_count; i++) {
        if (program->segments[i].p_type == PT_LOAD && !map_segment(image, &program->segments[i]))
            return false;
    }
    return mprotect(mapping, GUARD_BYTES, PROT_NONE) == 0;
}

bool image_load(struct image *image, const struct program *program, size_t stack_bytes, size_t heap_bytes,
                GError **error)
{
    *image = (struct image){
        .program = program, .stack_bytes = whole_pages(stack_bytes), .heap_bytes = whole_pages(heap_bytes)};
    if (!map_image(image)) {
        int cause = errno;
        image_unload(image);
        return fail(error,
                    "the host cannot map another copy of %s (%s); each rank takes 4 of vm.max_map_count",
                    program->path, g_strerror(cause));
    }
    for (unsigned i = 0; i < program->fixups->len; i++) {
        const struct fixup *fixup = &g_array_index(program->fixups, struct fixup, i);
        uintptr_t value = fixup->value + (fixup->relative ? (uintptr_t)image->base : 0);
        memcpy(image->base + fixup->offset, &value, sizeof value);
    }
    image->abi = (const void *)(image->base + program->abi_offset);
    return true;
}

void image_unload(struct image *image)
{
    if (image->mapping) {
        munmap(image->mapping, image->mapping_bytes);
        images_mapped--;
    }
    *image = (struct image){0};
}

void image_construct(const struct image *image, int argc, char **argv, char **environment)
{
    const ElfW(Shdr) *section = program_section(image->program, SHT_INIT_ARRAY);
    for (size_t at = 0; section && at < section->sh_size; at += sizeof(void *))
        (*(void (**)(int, char **, char **))(void *)(image->base + section->sh_addr + at))(argc, argv,
                                                                                           environment);
}

void image_destruct(const struct image *image)
{
    const ElfW(Shdr) *section = program_section(image->program, SHT_FINI_ARRAY);
    for (size_t at = section ? section->sh_size : 0; at; at -= sizeof(void *))
        (*(void (**)(void))(void *)(image->base + section->sh_addr + at - sizeof(void *)))();
}
