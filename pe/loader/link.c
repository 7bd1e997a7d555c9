/* Binds a program's calls. No relocation is known by its processor's number: one with a symbol takes that
 * symbol's address, and one without is relative to the image. */
#include "pe/loader/program.h"

#include <dlfcn.h>
#include <string.h>

static void *open_library(const char *name, const char *run_path, const char *program_path)
{
    g_autofree char *origin = g_path_get_dirname(program_path);
    g_auto(GStrv) folders = g_strsplit(run_path, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autoptr(GString) path = g_string_new(*folder);
        g_string_replace(path, "$ORIGIN", origin, 0);
        g_string_append_printf(path, "/%s", name);
        void *library = dlopen(path->str, RTLD_NOW);
        if (library)
            return library;
    }
    return dlopen(name, RTLD_NOW);
}

static bool open_libraries(struct program *program, GError **error)
{
    const ElfW(Shdr) *section = program_section(program, SHT_DYNAMIC);
    if (!section)
        return true;
    const ElfW(Dyn) *entries = program_contents(program, section);
    size_t count = section->sh_size / sizeof *entries;
    const char *run_path = "";
    for (size_t i = 0; i < count; i++) {
        if (entries[i].d_tag == DT_RUNPATH || entries[i].d_tag == DT_RPATH)
            run_path = program_string(program, section->sh_link, entries[i].d_un.d_val);
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = program_string(program, section->sh_link, entries[i].d_un.d_val);
        /* libt3e only tells the linker which calls the emulator has. */
        if (entries[i].d_tag != DT_NEEDED || g_str_has_prefix(name, "libt3e."))
            continue;
        void *library = open_library(name, run_path, program->path);
        if (!library)
            return fail(error, "%s needs a library that cannot be loaded: %s", program->path, dlerror());
        g_ptr_array_add(program->libraries, library);
    }
    return true;
}

/* Headers send some calls to another spelling, such as fopen64 or __isoc99_scanf, which on a 64-bit host
 * takes the same arguments. */
static void *find_own(const char *name)
{
    if (g_str_has_prefix(name, "__isoc99_") || g_str_has_prefix(name, "__isoc23_"))
        name += strlen("__isoc99_");
    else if (g_str_has_prefix(name, "__"))
        name += strlen("__");
    g_autoptr(GString) own_name = g_string_new("t3e_libc_");
    g_string_append(own_name, name);
    g_string_replace(own_name, "_unlocked", "", 1);
    if (g_str_has_suffix(name, "64") && !g_str_has_suffix(name, "f64"))
        g_string_truncate(own_name, own_name->len - 2);
    return dlsym(RTLD_DEFAULT, own_name->str);
}

static void *find_call(const struct program *program, const char *name)
{
    void *address = find_own(name);
    if (g_str_has_prefix(name, "PMPI_") || g_str_has_prefix(name, "pshmem_"))
        name++;
    for (unsigned i = 0; !address && i < program->libraries->len; i++)
        address = dlsym(program->libraries->pdata[i], name);
    return address ? address : dlsym(RTLD_DEFAULT, name);
}

static bool is_fenv_call(const char *name)
{
    return g_str_has_prefix(name, "fe") && (strstr(name, "except") || strstr(name, "round") ||
                                            g_str_has_suffix(name, "env") || g_str_has_suffix(name, "mode"));
}

static bool bind_symbol(struct program *program, const ElfW(Shdr) * table, size_t index, struct fixup *fixup,
                        GError **error)
{
    if (!table || index >= table->sh_size / sizeof(ElfW(Sym)))
        return fail(error, "%s is damaged: compile it again", program->path);
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)program_contents(program, table) + index;
    const char *name = program_string(program, table->sh_link, symbol->st_name);
    if (symbol->st_shndx != SHN_UNDEF && symbol->st_value == fixup->offset)
        return fail(error, "%s copies the library variable %s: compile all of it with t3ecc or -fPIC",
                    program->path, name);
    fixup->relative = symbol->st_shndx != SHN_UNDEF;
    uintptr_t address = fixup->relative ? symbol->st_value : (uintptr_t)find_call(program, name);
    if (!address && ELF64_ST_BIND(symbol->st_info) != STB_WEAK)
        return fail(error, "%s calls %s, which this emulator lacks", program->path, name);
    program->uses_fenv |= is_fenv_call(name);
    fixup->value += address;
    return true;
}

static bool is_writable(const struct program *program, size_t offset)
{
    for (int i = 0; i < program->segment_count; i++) {
        const ElfW(Phdr) *segment = &program->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W && segment->p_memsz >= sizeof(void *) &&
            offset - segment->p_vaddr <= segment->p_memsz - sizeof(void *))
            return true;
    }
    return false;
}

/* The word at `offset` holds an offset in the image. */
static bool add_packed(struct program *program, size_t offset)
{
    for (int i = 0; is_writable(program, offset) && i < program->segment_count; i++) {
        const ElfW(Phdr) *segment = &program->segments[i];
        size_t at = offset - segment->p_vaddr;
        struct fixup fixup = {offset, 0, true};
        if (segment->p_type != PT_LOAD || at >= segment->p_filesz || segment->p_filesz - at < sizeof(void *))
            continue;
        memcpy(&fixup.value, program->file + segment->p_offset + at, sizeof fixup.value);
        g_array_append_val(program->fixups, fixup);
        return true;
    }
    return false;
}

/* From -z pack-relative-relocs: an even entry is an offset, and an odd one a bitmap of the words after it. */
static bool link_packed(struct program *program)
{
    enum { BITS = 63 };
    const ElfW(Shdr) *section = program_section(program, SECTION_PACKED_RELOCATIONS);
    size_t next = 0;
    for (size_t i = 0; section && i < section->sh_size / sizeof(uint64_t); i++) {
        uint64_t entry = ((const uint64_t *)program_contents(program, section))[i];
        next = entry & 1 ? next : entry;
        for (int bit = 1; bit <= (entry & 1 ? BITS : 1); bit++, next += sizeof(void *)) {
            if ((!(entry & 1) || entry >> bit & 1) && !add_packed(program, next))
                return false;
        }
    }
    return true;
}

bool program_link(struct program *program, GError **error)
{
    if (!open_libraries(program, error))
        return false;
    if (!link_packed(program))
        return fail(error, "%s is damaged: compile it again", program->path);
    const ElfW(Shdr) *symbols = program_section(program, SHT_DYNSYM);
    uint64_t relative_type = 0; /* the linker sorts the relative ones first */
    for (int i = 0; i < program->section_count; i++) {
        const ElfW(Shdr) *section = &program->sections[i];
        if (section->sh_type != SHT_RELA || !(section->sh_flags & SHF_ALLOC))
            continue;
        const ElfW(Rela) *entry = program_contents(program, section);
        for (size_t left = section->sh_size / sizeof *entry; left; left--, entry++) {
            size_t symbol = ELF64_R_SYM(entry->r_info);
            struct fixup fixup = {entry->r_offset, entry->r_addend, true};
            relative_type = relative_type ? relative_type : entry->r_info;
            if (!is_writable(program, fixup.offset) || (!symbol && entry->r_info != relative_type))
                return fail(error,
                            "%s uses indirect functions or patches its own code, which t3e cannot load",
                            program->path);
            if (symbol && !bind_symbol(program, symbols, symbol, &fixup, error))
                return false;
            g_array_append_val(program->fixups, fixup);
        }
    }
    return true;
}
