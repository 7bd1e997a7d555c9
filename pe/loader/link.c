#include "pe/loader/link.h"

#include "pe/cost/library.h"
#include "pe/loader/symbols.h"
#include "pe/x86_64/processor.h"

#include <string.h>

/* Where a module defines a symbol. Both are NULL if none does. */
struct definition {
    struct module *module;
    const ElfW(Sym) * symbol;
};

static struct definition find_definition(const GPtrArray *scope, unsigned first, const char *name)
{
    /* The emulator's own random_device stands in for libstdc++'s, which would not repeat. */
    if (g_str_equal(name, "_ZNSt13random_device9_M_getvalEv"))
        return (struct definition){0};
    for (unsigned i = first; i < scope->len; i++) {
        const ElfW(Sym) *symbol = module_export(scope->pdata[i], name);
        if (symbol)
            return (struct definition){scope->pdata[i], symbol};
    }
    return (struct definition){0};
}

/* Adds the symbol's address to the fixup. False if nothing has that name. */
static bool bind_address(struct definition definition, const char *name, struct fixup *fixup)
{
    const ElfW(Sym) *symbol = definition.symbol;
    if (symbol && symbol->st_shndx == SHN_ABS) {
        fixup->value += symbol->st_value;
    } else if (symbol) {
        fixup->kind = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? FIXUP_INDIRECT : FIXUP_RELATIVE;
        fixup->value += definition.module->offset + symbol->st_value;
    } else if ((fixup->variable = symbol_variable(name))) {
        fixup->kind = FIXUP_VARIABLE;
    } else {
        const struct gate_entry *entry = symbol_function(name);
        fixup->value += entry ? (uintptr_t)entry->stub : 0;
        return entry != NULL;
    }
    return true;
}

bool link_symbol(const GPtrArray *scope, const char *name, struct fixup *fixup, bool *is_thread_local)
{
    struct definition found = find_definition(scope, 0, name);
    *is_thread_local = found.symbol && ELF64_ST_TYPE(found.symbol->st_info) == STT_TLS;
    *fixup =
        (struct fixup){.value = *is_thread_local ? found.module->thread_offset + found.symbol->st_value : 0};
    return *is_thread_local || bind_address(found, name, fixup);
}

static bool is_writable(const struct module *module, size_t offset, size_t bytes)
{
    for (int i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W && segment->p_memsz >= bytes &&
            offset - segment->p_vaddr <= segment->p_memsz - bytes)
            return true;
    }
    return false;
}

/* The word at `offset` holds an offset in the module. */
static bool add_packed(struct module *module, size_t offset)
{
    for (int i = 0; is_writable(module, offset, sizeof(void *)) && i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        size_t at = offset - segment->p_vaddr;
        struct fixup fixup = {module->offset + offset, 0, FIXUP_RELATIVE};
        if (segment->p_type != PT_LOAD || at >= segment->p_filesz || segment->p_filesz - at < sizeof(void *))
            continue;
        memcpy(&fixup.value, module->file + segment->p_offset + at, sizeof fixup.value);
        fixup.value += module->offset;
        g_array_append_val(module->fixups, fixup);
        return true;
    }
    return false;
}

/* From -z pack-relative-relocs: an even entry is an offset, and an odd one a bitmap of the words after it. */
static bool link_packed(struct module *module)
{
    enum { BITS = 63 };
    const ElfW(Shdr) *section = module_section(module, SECTION_PACKED_RELOCATIONS);
    size_t next = 0;
    for (size_t i = 0; section && i < section->sh_size / sizeof(uint64_t); i++) {
        uint64_t entry = ((const uint64_t *)module_contents(module, section))[i];
        next = entry & 1 ? next : entry;
        for (int bit = 1; bit <= (entry & 1 ? BITS : 1); bit++, next += sizeof(void *)) {
            if ((!(entry & 1) || entry >> bit & 1) && !add_packed(module, next))
                return false;
        }
    }
    return true;
}

struct linker {
    struct program *program;
    struct module *module;
    const GPtrArray *scope;
    const ElfW(Shdr) * symbols;
};

/* A module's number for __tls_get_addr is simply where its data lies from the thread pointer. */
static void bind_thread_local(struct module *module, enum relocation kind, struct definition definition,
                              struct fixup *fixup)
{
    uintptr_t within_module = fixup->value + definition.symbol->st_value;
    uintptr_t start = (uintptr_t)definition.module->thread_offset;
    fixup->value = kind == RELOCATION_THREAD_MODULE   ? start
                   : kind == RELOCATION_THREAD_OFFSET ? within_module
                                                      : start + within_module;
    if (kind == RELOCATION_THREAD_DESCRIPTOR) {
        struct fixup function = {fixup->offset, (uintptr_t)thread_data_offset};
        g_array_append_val(module->fixups, function);
        fixup->offset += sizeof(void *);
    }
}

static bool bind_symbol(const struct linker *linker, enum relocation kind, size_t index, struct fixup *fixup,
                        GError **error)
{
    struct module *module = linker->module;
    if (!linker->symbols || index >= linker->symbols->sh_size / sizeof(ElfW(Sym)))
        return fail(error, "%s is damaged: compile it again", module->path);
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)module_contents(module, linker->symbols) + index;
    const char *name = module_string(module, linker->symbols->sh_link, symbol->st_name);
    bool is_own = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
                  (symbol->st_shndx != SHN_UNDEF && ELF64_ST_VISIBILITY(symbol->st_other) != STV_DEFAULT);
    /* An executable's copy of a library's variable comes from the first definition after its own. */
    struct definition found = is_own ? (struct definition){module, symbol}
                                     : find_definition(linker->scope, kind == RELOCATION_COPY, name);
    linker->program->uses_dlopen |= g_str_equal(name, "dlopen");
    if (kind == RELOCATION_COPY) {
        if (!found.symbol || !is_writable(module, fixup->offset - module->offset, symbol->st_size))
            return fail(error, "%s copies the library variable %s: compile all of it with t3ecc or -fPIC",
                        module->path, name);
        *fixup = (struct fixup){fixup->offset, found.module->offset + found.symbol->st_value, FIXUP_COPY,
                                .bytes = MIN(symbol->st_size, found.symbol->st_size)};
        return true;
    }
    if (kind != RELOCATION_SYMBOL && found.symbol) {
        bind_thread_local(module, kind, found, fixup);
        return true;
    }
    bool is_function = found.symbol && ELF64_ST_TYPE(found.symbol->st_info) == STT_FUNC && !fixup->value;
    void *stub = is_function
                     ? library_stub(linker->program, module, found.module, name, found.symbol->st_value)
                     : NULL;
    if (stub) {
        fixup->value = (uintptr_t)stub;
        return true;
    }
    return (kind == RELOCATION_SYMBOL && bind_address(found, name, fixup)) ||
           ELF64_ST_BIND(symbol->st_info) == STB_WEAK ||
           fail(error, "%s calls %s, which this emulator lacks", module->path, name);
}

static bool link_one(const struct linker *linker, const ElfW(Rela) * entry, GError **error)
{
    struct module *module = linker->module;
    enum relocation kind = relocation_of(ELF64_R_TYPE(entry->r_info));
    struct fixup fixup = {module->offset + entry->r_offset, entry->r_addend};
    size_t bytes =
        kind == RELOCATION_COPY ? 1 : (kind == RELOCATION_THREAD_DESCRIPTOR ? 2 : 1) * sizeof(void *);
    if (kind == RELOCATION_NONE)
        return true;
    if (kind == RELOCATION_UNKNOWN || !is_writable(module, entry->r_offset, bytes))
        return fail(error, "%s patches its own code, which t3e cannot load: compile it with -fPIC",
                    module->path);
    if (kind == RELOCATION_RELATIVE || kind == RELOCATION_INDIRECT) {
        fixup.kind = kind == RELOCATION_RELATIVE ? FIXUP_RELATIVE : FIXUP_INDIRECT;
        fixup.value += module->offset;
    } else if (!bind_symbol(linker, kind, ELF64_R_SYM(entry->r_info), &fixup, error)) {
        return false;
    }
    g_array_append_val(module->fixups, fixup);
    return true;
}

bool module_link(struct program *program, struct module *module, GError **error)
{
    g_autoptr(GPtrArray) scope = module_closure(program_module(program, 0));
    g_ptr_array_extend_and_steal(scope, module_closure(module));
    struct linker linker = {program, module, scope, module_section(module, SHT_DYNSYM)};
    module->fixups = g_array_new(false, false, sizeof(struct fixup));
    if (!link_packed(module))
        return fail(error, "%s is damaged: compile it again", module->path);
    for (int i = 0; i < module->section_count; i++) {
        const ElfW(Shdr) *section = &module->sections[i];
        if (section->sh_type != SHT_RELA || !(section->sh_flags & SHF_ALLOC))
            continue;
        const ElfW(Rela) *entry = module_contents(module, section);
        for (size_t left = section->sh_size / sizeof *entry; left; left--, entry++) {
            if (!link_one(&linker, entry, error))
                return false;
        }
    }
    return true;
}
