/* Reads a program's ELF file, and trusts none of its offsets. */
#include "pe/loader/program.h"

#include "pe/loader/abi.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start");

static const size_t LARGEST_IMAGE = (size_t)1 << 40;

static bool within(size_t offset, size_t bytes, size_t limit)
{
    return offset <= limit && bytes <= limit - offset;
}

const void *program_contents(const struct program *program, const ElfW(Shdr) * section)
{
    return program->file + section->sh_offset;
}

const char *program_string(const struct program *program, unsigned table, size_t offset)
{
    if (table >= (unsigned)program->section_count)
        return "";
    const ElfW(Shdr) *section = &program->sections[table];
    const char *strings = program_contents(program, section);
    bool whole =
        section->sh_type == SHT_STRTAB && offset < section->sh_size && !strings[section->sh_size - 1];
    return whole ? strings + offset : "";
}

const ElfW(Shdr) * program_section(const struct program *program, unsigned type)
{
    for (int i = 0; i < program->section_count; i++) {
        if (program->sections[i].sh_type == type)
            return &program->sections[i];
    }
    return NULL;
}

static bool copy_file(struct program *program, GError **error)
{
    const char *path = program->path;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "cannot run %s: %s", path,
                    g_file_test(path, G_FILE_TEST_EXISTS) ? "it is not a file" : "there is no such file");
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(path, &contents, &program->file_bytes, error))
        return false;
    if (program->file_bytes < sizeof(ElfW(Ehdr)))
        return fail(error, "%s was not built by t3ecc: compile it with 't3ecc -o PROGRAM SOURCE.c'", path);
    program->descriptor = memfd_create("t3e-program", MFD_CLOEXEC);
    void *file = MAP_FAILED;
    errno = EFBIG; /* what a short write means */
    if (write(program->descriptor, contents, program->file_bytes) == (ssize_t)program->file_bytes)
        file = mmap(NULL, program->file_bytes, PROT_READ, MAP_PRIVATE, program->descriptor, 0);
    if (file == MAP_FAILED)
        return fail(error, "cannot load %s: %s", path, g_strerror(errno));
    program->file = file;
    return true;
}

static bool holds_words(const ElfW(Shdr) * section)
{
    unsigned type = section->sh_type;
    return type == SHT_RELA || type == SECTION_PACKED_RELOCATIONS || type == SHT_DYNAMIC ||
           type == SHT_DYNSYM || type == SHT_SYMTAB;
}

static bool find_tables(struct program *program)
{
    const ElfW(Ehdr) *header = (const void *)program->file;
    size_t limit = program->file_bytes;
    if (memcmp(header->e_ident, own_header.e_ident, EI_VERSION) != 0 || header->e_type != ET_DYN ||
        header->e_machine != own_header.e_machine || (header->e_phoff | header->e_shoff) % sizeof(void *) ||
        !within(header->e_phoff, header->e_phnum * sizeof(ElfW(Phdr)), limit) ||
        !within(header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)), limit))
        return false;
    program->segments = (const void *)(program->file + header->e_phoff);
    program->segment_count = header->e_phnum;
    program->sections = (const void *)(program->file + header->e_shoff);
    program->section_count = header->e_shnum;
    for (int i = 0; i < program->segment_count; i++) {
        const ElfW(Phdr) *segment = &program->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (!within(segment->p_offset, segment->p_filesz, limit) || segment->p_filesz > segment->p_memsz ||
            !within(segment->p_vaddr, segment->p_memsz, LARGEST_IMAGE))
            return false;
        program->image_bytes = MAX(program->image_bytes, segment->p_vaddr + segment->p_memsz);
    }
    for (int i = 0; i < program->section_count; i++) {
        const ElfW(Shdr) *section = &program->sections[i];
        if (section->sh_type != SHT_NOBITS && !within(section->sh_offset, section->sh_size, limit))
            return false;
        if (holds_words(section) && section->sh_offset % sizeof(void *))
            return false;
        if (section->sh_flags & SHF_ALLOC && !(section->sh_flags & SHF_TLS) &&
            !within(section->sh_addr, section->sh_size, program->image_bytes))
            return false;
    }
    return true;
}

const ElfW(Shdr) * program_section_named(const struct program *program, const char *name)
{
    const ElfW(Ehdr) *header = (const void *)program->file;
    for (int i = 0; i < program->section_count; i++) {
        const ElfW(Shdr) *section = &program->sections[i];
        if (section->sh_type != SHT_NOBITS &&
            g_str_equal(program_string(program, header->e_shstrndx, section->sh_name), name))
            return section;
    }
    return NULL;
}

static bool check(struct program *program, GError **error)
{
    const ElfW(Shdr) *abi = find_tables(program) ? program_section_named(program, PROGRAM_ABI_SECTION) : NULL;
    if (!abi || !(abi->sh_flags & SHF_ALLOC) || abi->sh_flags & SHF_TLS || abi->sh_addr % sizeof(void *) ||
        abi->sh_size < PROGRAM_ABI_FIRST_BYTES)
        return fail(error, "%s was not built by t3ecc: compile it with 't3ecc -o PROGRAM SOURCE.c'",
                    program->path);
    int64_t version;
    memcpy(&version, program_contents(program, abi), sizeof version);
    if (version > PROGRAM_ABI_VERSION)
        return fail(error, "%s was built by a later t3ecc than this emulator's: compile it again",
                    program->path);
    program->abi_offset = abi->sh_addr;
    for (int i = 0; i < program->segment_count; i++) {
        if (program->segments[i].p_type == PT_TLS)
            return fail(error, "%s has thread-local variables: compile all of it with t3ecc", program->path);
    }
    return true;
}

static void close_library(void *library)
{
    dlclose(library);
}

struct program *program_open(const char *path, GError **error)
{
    struct program *program = g_new(struct program, 1);
    *program = (struct program){.path = g_strdup(path),
                                .descriptor = -1,
                                .fixups = g_array_new(false, false, sizeof(struct fixup)),
                                .libraries = g_ptr_array_new_with_free_func(close_library)};
    if (copy_file(program, error) && check(program, error) && program_link(program, error))
        return program;
    program_close(program);
    return NULL;
}

void program_close(struct program *program)
{
    if (program->file)
        munmap((void *)program->file, program->file_bytes);
    if (program->descriptor >= 0)
        close(program->descriptor);
    g_array_unref(program->fixups);
    g_ptr_array_unref(program->libraries);
    g_free(program->path);
    g_free(program);
}
