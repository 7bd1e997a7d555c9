/* Reads an ELF file, and trusts none of its offsets. */
#include "pe/loader/module.h"

#include "pe/inputs.h"
#include "pe/units.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start");

static const size_t LARGEST_IMAGE = (size_t)1 << 40;
enum { LARGEST_FILE = 2000 << 20 }; /* one write can take no more than 2 GB */

static bool within(size_t offset, size_t bytes, size_t limit)
{
    return offset <= limit && bytes <= limit - offset;
}

const void *module_contents(const struct module *module, const ElfW(Shdr) * section)
{
    return module->file + section->sh_offset;
}

const char *module_string(const struct module *module, unsigned table, size_t offset)
{
    if (table >= (unsigned)module->section_count)
        return "";
    const ElfW(Shdr) *section = &module->sections[table];
    const char *strings = module_contents(module, section);
    bool whole =
        section->sh_type == SHT_STRTAB && offset < section->sh_size && !strings[section->sh_size - 1];
    return whole ? strings + offset : "";
}

const ElfW(Shdr) * module_section(const struct module *module, unsigned type)
{
    for (int i = 0; i < module->section_count; i++) {
        if (module->sections[i].sh_type == type)
            return &module->sections[i];
    }
    return NULL;
}

const ElfW(Phdr) * module_segment(const struct module *module, unsigned type)
{
    for (int i = 0; i < module->segment_count; i++) {
        if (module->segments[i].p_type == type)
            return &module->segments[i];
    }
    return NULL;
}

static bool copy_file(struct module *module, const char *otherwise, GError **error)
{
    const char *path = module->path;
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(error, "cannot run %s: there is no such file", path);
    if (!S_ISREG(status.st_mode))
        return fail(error, "cannot run %s: it is not a file", path);
    if (status.st_size > LARGEST_FILE)
        return fail(error, "cannot run %s: its file is larger than %s", path, size_text(LARGEST_FILE).text);
    input_note(path);
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(path, &contents, &module->file_bytes, error))
        return false;
    if (module->file_bytes < sizeof(ElfW(Ehdr)))
        return fail(error, "%s %s", path, otherwise);
    module->descriptor = memfd_create("t3e-program", MFD_CLOEXEC);
    if (module->descriptor < 0)
        return fail(error, "cannot load %s: %s", path, g_strerror(errno));
    void *file = MAP_FAILED;
    errno = EFBIG; /* what a short write means */
    if (write(module->descriptor, contents, module->file_bytes) == (ssize_t)module->file_bytes)
        file = mmap(NULL, module->file_bytes, PROT_READ, MAP_PRIVATE, module->descriptor, 0);
    if (file == MAP_FAILED)
        return fail(error, "cannot load %s: %s", path, g_strerror(errno));
    module->file = file;
    return true;
}

static bool holds_words(const ElfW(Shdr) * section)
{
    unsigned type = section->sh_type;
    return type == SHT_RELA || type == SECTION_PACKED_RELOCATIONS || type == SHT_DYNAMIC ||
           type == SHT_DYNSYM || type == SHT_SYMTAB;
}

static bool find_tables(struct module *module)
{
    const ElfW(Ehdr) *header = (const void *)module->file;
    size_t limit = module->file_bytes;
    if (memcmp(header->e_ident, own_header.e_ident, EI_VERSION) != 0 || header->e_type != ET_DYN ||
        header->e_machine != own_header.e_machine || (header->e_phoff | header->e_shoff) % sizeof(void *) ||
        !within(header->e_phoff, header->e_phnum * sizeof(ElfW(Phdr)), limit) ||
        !within(header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)), limit))
        return false;
    module->segments = (const void *)(module->file + header->e_phoff);
    module->segment_count = header->e_phnum;
    module->sections = (const void *)(module->file + header->e_shoff);
    module->section_count = header->e_shnum;
    for (int i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type != PT_LOAD && segment->p_type != PT_TLS)
            continue;
        if (!within(segment->p_offset, segment->p_filesz, limit) || segment->p_filesz > segment->p_memsz ||
            !within(segment->p_vaddr, segment->p_memsz, LARGEST_IMAGE) || segment->p_align > 1 << 30 ||
            segment->p_align & (segment->p_align - 1))
            return false;
        size_t in_image = segment->p_type == PT_LOAD ? segment->p_memsz : segment->p_filesz;
        module->bytes = MAX(module->bytes, segment->p_vaddr + in_image);
        module->alignment = MAX(module->alignment, segment->p_align);
    }
    for (int i = 0; i < module->section_count; i++) {
        const ElfW(Shdr) *section = &module->sections[i];
        if (section->sh_type != SHT_NOBITS && !within(section->sh_offset, section->sh_size, limit))
            return false;
        if (holds_words(section) && section->sh_offset % sizeof(void *))
            return false;
        if (section->sh_flags & SHF_ALLOC && !(section->sh_flags & SHF_TLS) &&
            !within(section->sh_addr, section->sh_size, module->bytes))
            return false;
    }
    return true;
}

const ElfW(Shdr) * module_section_named(const struct module *module, const char *name)
{
    const ElfW(Ehdr) *header = (const void *)module->file;
    for (int i = 0; i < module->section_count; i++) {
        const ElfW(Shdr) *section = &module->sections[i];
        if (section->sh_type != SHT_NOBITS &&
            g_str_equal(module_string(module, header->e_shstrndx, section->sh_name), name))
            return section;
    }
    return NULL;
}

const ElfW(Dyn) * module_dynamic(const struct module *module, ElfW(Sxword) tag, const ElfW(Dyn) * after)
{
    const ElfW(Shdr) *section = module_section(module, SHT_DYNAMIC);
    if (!section)
        return NULL;
    const ElfW(Dyn) *first = module_contents(module, section),
                    *end = first + section->sh_size / sizeof *first;
    for (const ElfW(Dyn) *entry = after ? after + 1 : first; entry < end; entry++) {
        if (entry->d_tag == tag)
            return entry;
    }
    return NULL;
}

const char *module_dynamic_text(const struct module *module, const ElfW(Dyn) * entry)
{
    return entry ? module_string(module, module_section(module, SHT_DYNAMIC)->sh_link, entry->d_un.d_val)
                 : "";
}

static GHashTable *list_exports(const struct module *module)
{
    enum { OLD_VERSION = 0x8000 };
    GHashTable *exports = g_hash_table_new(g_str_hash, g_str_equal);
    const ElfW(Shdr) *table = module_section(module, SHT_DYNSYM);
    const ElfW(Shdr) *versions = module_section(module, SHT_GNU_versym);
    for (size_t i = 0; table && i < table->sh_size / sizeof(ElfW(Sym)); i++) {
        const ElfW(Sym) *symbol = (const ElfW(Sym) *)module_contents(module, table) + i;
        const char *name = module_string(module, table->sh_link, symbol->st_name);
        uint16_t version = 0;
        if (versions && i < versions->sh_size / sizeof version)
            memcpy(&version, module->file + versions->sh_offset + i * sizeof version, sizeof version);
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
            !(version & OLD_VERSION && g_hash_table_contains(exports, name)))
            g_hash_table_insert(exports, (void *)name, (void *)symbol);
    }
    return exports;
}

const ElfW(Sym) * module_export(struct module *module, const char *name)
{
    if (!module->exports)
        module->exports = list_exports(module);
    return g_hash_table_lookup(module->exports, name);
}

const char *module_symbol_at(const struct module *module, int type, size_t offset, size_t *into)
{
    const ElfW(Shdr) *table = module_section(module, SHT_SYMTAB);
    table = table ? table : module_section(module, SHT_DYNSYM);
    const ElfW(Sym) *symbol = table ? module_contents(module, table) : NULL;
    for (size_t left = table ? table->sh_size / sizeof *symbol : 0; left; left--, symbol++) {
        *into = offset - symbol->st_value;
        if (ELF64_ST_TYPE(symbol->st_info) == type && *into < symbol->st_size)
            return module_string(module, table->sh_link, symbol->st_name);
    }
    return NULL;
}

struct module *module_open(const char *path, const char *otherwise, GError **error)
{
    struct module *module = g_new(struct module, 1);
    *module = (struct module){.path = g_strdup(path), .descriptor = -1, .needed = g_ptr_array_new()};
    if (copy_file(module, otherwise, error) && (find_tables(module) || fail(error, "%s %s", path, otherwise)))
        return module;
    module_close(module);
    return NULL;
}

void module_close(struct module *module)
{
    if (module->file)
        munmap((void *)module->file, module->file_bytes);
    if (module->descriptor >= 0)
        close(module->descriptor);
    g_clear_pointer(&module->exports, g_hash_table_unref);
    g_clear_pointer(&module->fixups, g_array_unref);
    g_ptr_array_unref(module->needed);
    g_free(module->path);
    g_free(module);
}
