/* Gathers a program's modules, and gives each its place. */
#include "pe/loader/program.h"

#include "pe/cost/library.h"
#include "pe/loader/abi.h"
#include "pe/loader/link.h"
#include "pe/loader/search.h"
#include "pe/loader/symbols.h"
#include "pe/pages.h"

#include <string.h>

/* What is set aside for the libraries that a program may yet open. Addresses cost nothing. */
static const size_t DLOPEN_BYTES = (size_t)1 << 30, DLOPEN_THREAD_BYTES = (size_t)1 << 20;

static const size_t DLOPEN_ALIGNMENT = (size_t)2 << 20;

static const char not_ours[] = "was not built by t3ecc: compile it with 't3ecc -o PROGRAM SOURCE.c'";

static bool check_abi(struct program *program, const struct module *module, GError **error)
{
    const ElfW(Shdr) *abi = module_section_named(module, PROGRAM_ABI_SECTION);
    if (!abi || !(abi->sh_flags & SHF_ALLOC) || abi->sh_flags & SHF_TLS || abi->sh_addr % sizeof(void *) ||
        abi->sh_size < PROGRAM_ABI_FIRST_BYTES)
        return fail(error, "%s %s", module->path, not_ours);
    int64_t version;
    memcpy(&version, module_contents(module, abi), sizeof version);
    if (version > PROGRAM_ABI_VERSION)
        return fail(error, "%s was built by a later t3ecc than this emulator's: compile it again",
                    module->path);
    program->abi_offset = abi->sh_addr;
    return true;
}

/* The linker has assumed that the executable's thread-local data ends at the thread pointer, as it does. */
static void place(struct program *program, struct module *module)
{
    g_ptr_array_add(program->modules, module);
    module->offset = round_up(program->bytes, MAX(module->alignment, PAGE_BYTES));
    program->alignment = MAX(program->alignment, MAX(module->alignment, PAGE_BYTES));
    program->bytes = module->offset + round_up(module->bytes, PAGE_BYTES);
    const ElfW(Phdr) *thread_data = module_segment(module, PT_TLS);
    if (thread_data)
        program->thread_bytes =
            round_up(program->thread_bytes + thread_data->p_memsz, MAX(1, thread_data->p_align));
    module->thread_offset = -(ptrdiff_t)program->thread_bytes;
}

/* By its own name for itself, or by its real path. */
static struct module *find_loaded(const struct program *program, const char *name)
{
    for (unsigned i = 1; i < program->modules->len; i++) {
        struct module *module = program_module(program, i);
        if (g_str_equal(name, module->path) ||
            g_str_equal(name, module_dynamic_text(module, module_dynamic(module, DT_SONAME, NULL))))
            return module;
    }
    return NULL;
}

static struct module *add_library(struct program *program, const struct module *asker, const char *name,
                                  GError **error)
{
    struct module *module = *name ? find_loaded(program, name) : NULL;
    if (module)
        return module;
    g_autofree char *path = library_search(name, asker, program_module(program, 0));
    if (!path) {
        (void)fail(error, "%s needs a library that cannot be loaded: %s is not found", asker->path, name);
        return NULL;
    }
    module = find_loaded(program, path);
    if (!module && (module = module_open(path, "is not a shared library for this host", error)))
        place(program, module);
    return module;
}

/* Adds all that the modules from `first` on need, and links them. */
static bool complete(struct program *program, unsigned first, bool is_initial, GError **error)
{
    for (unsigned i = first; i < program->modules->len; i++) {
        struct module *module = program_module(program, i);
        for (const ElfW(Dyn) *entry = NULL; (entry = module_dynamic(module, DT_NEEDED, entry));) {
            const char *name = module_dynamic_text(module, entry);
            if (symbols_cover_library(name))
                continue;
            struct module *library = add_library(program, module, name, error);
            if (!library)
                return false;
            g_ptr_array_add(module->needed, library);
        }
    }
    if (is_initial)
        program->initial_count = program->modules->len;
    for (unsigned i = first; i < program->modules->len; i++) {
        if (!module_link(program, program_module(program, i), error))
            return false;
    }
    return true;
}

static size_t writable_bytes(const struct module *module)
{
    size_t bytes = 0;
    for (int i = 0; i < module->segment_count; i++) {
        if (module->segments[i].p_type == PT_LOAD && module->segments[i].p_flags & PF_W)
            bytes += module->segments[i].p_memsz;
    }
    return bytes;
}

struct program *program_open(const char *path, GError **error)
{
    struct module *executable = module_open(path, not_ours, error);
    if (!executable)
        return NULL;
    struct program *program = g_new(struct program, 1);
    *program = (struct program){.path = executable->path,
                                .modules = g_ptr_array_new_with_free_func((GDestroyNotify)module_close),
                                .costs = g_new0(struct program_costs, 1),
                                .static_bytes = executable->bytes};
    place(program, executable);
    if (!check_abi(program, executable, error) || !complete(program, 0, true, error)) {
        program_close(program);
        return NULL;
    }
    for (unsigned i = 1; i < program->initial_count; i++)
        program->static_bytes += writable_bytes(program_module(program, i));
    program->alignment = MAX(program->alignment, program->uses_dlopen ? DLOPEN_ALIGNMENT : 0);
    program->room = program->bytes + (program->uses_dlopen ? DLOPEN_BYTES : 0);
    program->thread_room = program->thread_bytes + (program->uses_dlopen ? DLOPEN_THREAD_BYTES : 0);
    return program;
}

void program_close(struct program *program)
{
    g_ptr_array_unref(program->modules);
    g_free(program->costs);
    g_free(program);
}

struct module *program_add_library(struct program *program, const struct module *asker, const char *name,
                                   GError **error)
{
    const struct program before = *program;
    unsigned count = program->modules->len;
    struct module *module = add_library(program, asker, name, error);
    for (unsigned i = program->initial_count; i < count && count < program->modules->len; i++) {
        if (program_module(program, i)->is_global)
            g_ptr_array_add(module->needed, program_module(program, i));
    }
    if (module && complete(program, count, false, error)) {
        if (program->bytes <= program->room && program->thread_bytes <= program->thread_room)
            return module;
        (void)fail(error, "%s does not fit in the room that a rank has for dlopen", name);
    }
    g_ptr_array_set_size(program->modules, (int)count);
    *program = before;
    return NULL;
}

struct module *program_module_at(const struct program *program, size_t offset)
{
    for (unsigned i = 0; i < program->modules->len; i++) {
        struct module *module = program_module(program, i);
        if (offset - module->offset < module->bytes)
            return module;
    }
    return NULL;
}

GPtrArray *module_closure(struct module *module)
{
    GPtrArray *closure = g_ptr_array_new();
    g_ptr_array_add(closure, module);
    for (unsigned i = 0; i < closure->len; i++) {
        const GPtrArray *needed = ((struct module *)closure->pdata[i])->needed;
        for (unsigned j = 0; j < needed->len; j++) {
            if (!g_ptr_array_find(closure, needed->pdata[j], NULL))
                g_ptr_array_add(closure, needed->pdata[j]);
        }
    }
    return closure;
}
