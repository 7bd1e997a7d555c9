/* dlopen and its kin, and what an unwinder asks of the loader. A handle is the address of the rank's copy of
 * a module. A module stays until the process ends. */
#include "kernel/libc/process.h"
#include "pe/loader/places.h"
#include "pe/loader/symbols.h"

#include <dlfcn.h>
#include <string.h>

G_GNUC_PRINTF(1, 2) static void *set_error(const char *format, ...)
{
    enum { ERROR_BYTES = 1024 };
    struct process *process = current_process();
    process->loader_error = process->loader_error ? process->loader_error : library_alloc(ERROR_BYTES);
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(process->loader_error, ERROR_BYTES, format, arguments);
    va_end(arguments);
    process->has_loader_error = true;
    return NULL;
}

LIBC(char *, dlerror, (void))
{
    struct process *process = current_process();
    char *text = process->has_loader_error ? process->loader_error : NULL;
    process->has_loader_error = false;
    return text;
}

static struct module *caller(const struct image *image)
{
    struct module *module = image_module_at(image, gate_call_site(current_task->gate.call));
    return module ? module : program_module(image->program, 0);
}

static struct module *add_library(struct image *image, const char *name)
{
    char path[PATH_MAX];
    if (strchr(name, '/') && !t3e_libc_realpath(name, path))
        return set_error("%s: cannot open shared object file: %s", name, strerror(errno));
    g_autoptr(GError) error = NULL;
    struct module *module =
        program_add_library(image->program, caller(image), strchr(name, '/') ? path : name, &error);
    return module ? module : set_error("%s", error->message);
}

LIBC(void *, dlopen, (const char *name, int flags))
{
    struct rank *rank = SYSTEM_CALL("dlopen");
    struct image *image = &rank->image;
    charge_local_call(rank);
    if (!name || !*name || symbols_cover_library(basename(name)))
        return image->base;
    struct module *module = add_library(image, name);
    if (!module || (flags & RTLD_NOLOAD && !image_has_started(image, module)))
        return NULL;
    module->is_global |= (flags & RTLD_GLOBAL) != 0;
    if (!image_start(image, module, 0, (char *[]){NULL}))
        return set_error("%s: the host cannot map another copy of it", name);
    return image->base + module->offset;
}

LIBC(int, dlclose, (void))
{
    return 0;
}

/* The modules in which a handle looks, in order. */
static GPtrArray *scope_of(const struct image *image, const void *handle)
{
    struct module *module = image_module_at(image, handle);
    if (module && module->offset && image_has_started(image, module))
        return module_closure(module);
    GPtrArray *scope = g_ptr_array_new();
    for (unsigned i = 0; i < image->program->modules->len; i++) {
        module = program_module(image->program, i);
        if (image_has_started(image, module) && (i < image->program->initial_count || module->is_global) &&
            (handle != RTLD_NEXT || module->offset > caller(image)->offset))
            g_ptr_array_add(scope, module);
    }
    return scope;
}

LIBC(void *, dlsym, (void *handle, const char *name))
{
    const struct image *image = &current_rank()->image;
    g_autoptr(GPtrArray) scope = scope_of(image, handle);
    void *address = image_symbol(image, scope, name);
    return address ? address : set_error("undefined symbol: %s", name);
}

LIBC_ALIAS(dlvsym, dlsym);

LIBC(int, dladdr, (const void *address, Dl_info *facts))
{
    const struct image *image = &current_rank()->image;
    const struct module *module = image_module_at(image, address);
    if (!module)
        return false;
    char *base = image->base + module->offset;
    size_t into;
    const char *name = module_symbol_at(module, STT_FUNC, (size_t)((char *)address - base), &into);
    *facts = (Dl_info){module->path, base, name, name ? (char *)address - into : NULL};
    return true;
}

LIBC(int, dl_iterate_phdr, (int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument))
{
    const struct image *image = &current_rank()->image;
    int result = 0;
    for (unsigned i = 0; !result && i < image->program->modules->len; i++) {
        const struct module *module = program_module(image->program, i);
        struct dl_phdr_info facts = {(uintptr_t)image->base + module->offset,
                                     module->offset ? module->path : "", module->segments,
                                     (uint16_t)module->segment_count, image->started->len};
        if (image_has_started(image, module))
            result = (int)UPCALL(visit, WORD(&facts), sizeof facts, WORD(argument));
    }
    return result;
}

/* glibc's struct dl_find_object, which older headers lack. */
struct found_object {
    uint64_t flags;
    void *start, *end, *link_map, *unwind_header;
};

LIBC(int, _dl_find_object, (const void *address, struct found_object *found))
{
    const struct image *image = &current_rank()->image;
    const struct module *module = image_module_at(image, address);
    if (!module)
        return -1;
    char *base = image->base + module->offset;
    const ElfW(Phdr) *header = module_segment(module, PT_GNU_EH_FRAME);
    *found =
        (struct found_object){0, base, base + module->bytes, NULL, header ? base + header->p_vaddr : NULL};
    return 0;
}

LIBC(int, backtrace, (const void **places, int room))
{
    struct crash walk = {0};
    crash_walk_stack(&walk);
    int count = CLAMP(room, 0, walk.frame_count);
    for (int i = 0; i < count; i++)
        places[i] = walk.frames[i] + 1;
    return count;
}

enum { PLACE_BYTES = 256 };

static void name_place(char text[PLACE_BYTES], const char *place)
{
    g_autofree char *name = image_name_place(&current_rank()->image, place - 1);
    snprintf(text, PLACE_BYTES, "%s [%p]", name, (const void *)place);
}

LIBC(char **, backtrace_symbols, (void *const *places, int count))
{
    char **names = t3e_libc_malloc(count * (sizeof *names + PLACE_BYTES));
    for (int i = 0; names && i < count; i++)
        name_place(names[i] = (char *)(names + count) + i * PLACE_BYTES, places[i]);
    return names;
}

LIBC(void, backtrace_symbols_fd, (void *const *places, int count, int descriptor))
{
    char name[PLACE_BYTES];
    for (int i = 0; i < count; i++) {
        name_place(name, places[i]);
        t3e_libc_dprintf(descriptor, "%s\n", name);
    }
}
