#include "pe/loader/image.h"

#include "pe/cost/library.h"
#include "pe/host_memory.h"
#include "pe/loader/link.h"
#include "pe/loader/symbols.h"
#include "pe/pages.h"
#include "pe/x86_64/processor.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

/* t3ecc has large frames probe the stack page by page, so they cannot step over this. */
enum { GUARD_BYTES = 64 * 1024 };

/* The stack's top shares a page with the variables, so a shallow stack takes none of its own. */
enum { STACK_TOP_BYTES = 512 };

/* Linux allows 65,530 by default. The rest are for the emulator, and for programs' own mmap and dlopen. */
static int spare_mappings = 58000;

static int mappings_of_guarded(const struct program *program)
{
    return 2 + 2 * (int)program->initial_count;
}

static bool is_code(const ElfW(Phdr) * segment)
{
    return segment->p_type == PT_LOAD && !(segment->p_flags & PF_W);
}

/* Read-only segments that lie in memory as they do in the file share one host mapping. */
static bool map_module(const struct image *image, const struct module *module)
{
    char *base = image->base + module->offset;
    const ElfW(Phdr) *end = module->segments + module->segment_count;
    for (const ElfW(Phdr) *first = module->segments, *last; first < end; first = last + 1) {
        last = first;
        bool is_mapped = is_code(first) && image->is_guarded;
        if (first->p_type == PT_LOAD && !is_mapped)
            memcpy(base + first->p_vaddr, module->file + first->p_offset, first->p_filesz);
        if (!is_mapped)
            continue;
        while (last + 1 < end && is_code(last + 1) &&
               last[1].p_vaddr - last[1].p_offset == first->p_vaddr - first->p_offset)
            last++;
        size_t lead = first->p_vaddr % PAGE_BYTES;
        if (mmap(base + first->p_vaddr - lead, lead + last->p_vaddr + last->p_filesz - first->p_vaddr,
                 PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, module->descriptor,
                 (off_t)(first->p_offset - lead)) == MAP_FAILED)
            return false;
    }
    return true;
}

static uintptr_t value_of(const struct image *image, const struct fixup *fixup)
{
    if (fixup->kind == FIXUP_ABSOLUTE)
        return fixup->value;
    if (fixup->kind == FIXUP_RELATIVE)
        return (uintptr_t)image->base + fixup->value;
    if (fixup->kind == FIXUP_INDIRECT)
        return (uintptr_t)UPCALL(image->base + fixup->value, 0);
    uintptr_t address = (uintptr_t)image->variables + fixup->variable->offset;
    if (fixup->variable->is_in_abi)
        memcpy(&address, (const char *)&image->abi + fixup->variable->offset, sizeof address);
    return address + fixup->value;
}

/* Applies the fixups of the kinds from `first` to `last`. */
static void relocate(const struct image *image, const struct module *module, enum fixup_kind first,
                     enum fixup_kind last)
{
    for (unsigned i = 0; i < module->fixups->len; i++) {
        const struct fixup *fixup = &g_array_index(module->fixups, struct fixup, i);
        if (fixup->kind < first || fixup->kind > last)
            continue;
        if (fixup->kind == FIXUP_COPY) {
            memcpy(image->base + fixup->offset, image->base + fixup->value, fixup->bytes);
            continue;
        }
        uintptr_t value = value_of(image, fixup);
        memcpy(image->base + fixup->offset, &value, sizeof value);
    }
}

static bool load_module(struct image *image, const struct module *module)
{
    if (!map_module(image, module))
        return false;
    relocate(image, module, FIXUP_ABSOLUTE, FIXUP_RELATIVE);
    if (!module->offset)
        memcpy(&image->abi, image->base + image->program->abi_offset, PROGRAM_ABI_FIRST_BYTES);
    relocate(image, module, FIXUP_VARIABLE, FIXUP_VARIABLE);
    const ElfW(Phdr) *thread_data = module_segment(module, PT_TLS);
    if (image->thread_pointer && thread_data && thread_data->p_filesz)
        memcpy(image->thread_pointer + module->thread_offset,
               image->base + module->offset + thread_data->p_vaddr, thread_data->p_filesz);
    return true;
}

static bool open_pages(const struct image *image)
{
    if (image->is_guarded)
        return mprotect(image->stack, (size_t)(image->heap - image->stack), PROT_READ | PROT_WRITE) == 0;
    return mprotect(image->mapping, image->mapping_bytes, PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
}

static bool map_image(struct image *image)
{
    const struct program *program = image->program;
    size_t thread_bytes = round_up(program->thread_room, PAGE_BYTES);
    size_t below =
        GUARD_BYTES + image->stack_bytes + image->variable_bytes + thread_bytes + THREAD_BLOCK_BYTES;
    image->mapping_bytes = below + program->alignment + program->room + image->heap_bytes;
    if (!(image->mapping = addresses_take(ADDRESSES_OF_PROGRAMS, image->mapping_bytes)))
        return false;
    image->mappings = image->is_guarded ? mappings_of_guarded(program) : 0;
    spare_mappings -= image->mappings;
    image->stack = image->mapping + GUARD_BYTES;
    image->variables = image->stack + image->stack_bytes;
    image->base = (char *)round_up((uintptr_t)image->mapping + below, program->alignment);
    image->heap = image->base + program->room;
    image->thread_pointer = thread_bytes ? image->base - THREAD_BLOCK_BYTES : NULL;
    if (!open_pages(image))
        return false;
    if (thread_bytes)
        thread_block_init(image->thread_pointer);
    for (unsigned i = 0; i < program->initial_count; i++) {
        if (!load_module(image, program_module(program, i)))
            return false;
    }
    relocate(image, program_module(program, 0), FIXUP_COPY, FIXUP_COPY);
    return true;
}

bool image_load(struct image *image, struct program *program, struct image_sizes sizes, GError **error)
{
    size_t page_bytes = round_up(STACK_TOP_BYTES + sizes.variable_bytes, PAGE_BYTES);
    *image = (struct image){.program = program,
                            .stack_bytes = round_up(sizes.stack_bytes, PAGE_BYTES) + STACK_TOP_BYTES,
                            .variable_bytes = page_bytes - STACK_TOP_BYTES,
                            .heap_bytes = round_up(sizes.heap_bytes, PAGE_BYTES),
                            .is_guarded = spare_mappings >= mappings_of_guarded(program)};
    if (!image->is_guarded && host_memory_is_spent())
        return fail(error, "the host has no memory for another copy of %s (host.memory sets the limit)",
                    program->path);
    if (map_image(image))
        return true;
    int cause = errno;
    image_unload(image);
    return fail(error,
                "the host cannot map another copy of %s (%s): look at vm.max_map_count and 'ulimit -v'",
                program->path, g_strerror(cause));
}

void image_unload(struct image *image)
{
    if (image->mapping) {
        addresses_give(ADDRESSES_OF_PROGRAMS, image->mapping, image->mapping_bytes);
        spare_mappings += image->mappings;
    }
    g_clear_pointer(&image->started, g_ptr_array_unref);
    *image = (struct image){0};
}

size_t image_touched_bytes(const struct image *image)
{
    const struct module *executable = program_module(image->program, 0);
    size_t pages = round_up(executable->bytes, PAGE_BYTES) / PAGE_BYTES, touched = 0;
    g_autofree unsigned char *resident = g_malloc0(pages);
    mincore(image->base, pages * PAGE_BYTES, resident);
    for (size_t i = 0; i < pages; i++)
        touched += resident[i] & 1;
    return touched * PAGE_BYTES;
}

bool image_has_started(const struct image *image, const struct module *module)
{
    return image->started && g_ptr_array_find(image->started, module, NULL);
}

/* An old executable's .preinit_array has an empty entry, for the hook that only the host's loader runs. */
static void call_array(const struct image *image, const struct module *module, unsigned type, int argc,
                       char **argv)
{
    const ElfW(Shdr) *section = module_section(module, type);
    size_t count = section && section->sh_flags & SHF_ALLOC ? section->sh_size / sizeof(void *) : 0;
    for (size_t i = 0; i < count; i++) {
        void *const *functions = (void *)(image->base + module->offset + section->sh_addr);
        void *function = functions[type == SHT_FINI_ARRAY ? count - 1 - i : i];
        if (function)
            UPCALL(function, WORD(argc), WORD(argv), WORD(*image->abi.environment));
    }
}

static void call_tagged(const struct image *image, const struct module *module, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = module_dynamic(module, tag, NULL);
    if (entry)
        UPCALL(image->base + module->offset + entry->d_un.d_ptr, 0);
}

/* Appends the modules that have yet to start, each after those that it needs. */
static void add_in_order(struct image *image, struct module *module, GPtrArray *seen)
{
    if (image_has_started(image, module) || g_ptr_array_find(seen, module, NULL))
        return;
    g_ptr_array_add(seen, module);
    for (unsigned i = 0; i < module->needed->len; i++)
        add_in_order(image, module->needed->pdata[i], seen);
    g_ptr_array_add(image->started, module);
}

bool image_start(struct image *image, struct module *module, int argc, char **argv)
{
    bool is_initial = !image->started;
    image->started = is_initial ? g_ptr_array_new() : image->started;
    GPtrArray *order = image->started, *seen = g_ptr_array_new();
    unsigned first = order->len;
    add_in_order(image, module, seen);
    g_ptr_array_unref(seen);
    unsigned end = order->len; /* a constructor may open more */
    for (unsigned i = first; !is_initial && i < end; i++) {
        if (!load_module(image, order->pdata[i])) {
            g_ptr_array_set_size(order, (int)first);
            return false;
        }
    }
    for (unsigned i = first; i < end; i++)
        relocate(image, order->pdata[i], FIXUP_INDIRECT, FIXUP_INDIRECT);
    if (is_initial)
        call_array(image, module, SHT_PREINIT_ARRAY, argc, argv);
    for (unsigned i = first; i < MIN(end, order->len); i++) {
        call_tagged(image, order->pdata[i], DT_INIT);
        call_array(image, order->pdata[i], SHT_INIT_ARRAY, argc, argv);
    }
    return true;
}

void image_finish(struct image *image)
{
    for (unsigned i = image->started->len; i--;) {
        call_array(image, image->started->pdata[i], SHT_FINI_ARRAY, 0, NULL);
        call_tagged(image, image->started->pdata[i], DT_FINI);
    }
}

void *image_symbol(const struct image *image, const GPtrArray *scope, const char *name)
{
    struct fixup fixup;
    bool is_thread_local;
    if (!link_symbol(scope, name, &fixup, &is_thread_local))
        return NULL;
    return (void *)((is_thread_local ? (uintptr_t)image->thread_pointer : 0) + value_of(image, &fixup));
}
