#include "pe/loader/places.h"

#include <string.h>
#include <unistd.h>

static const char *function_at(const struct program *program, size_t offset)
{
    const ElfW(Shdr) *table = program_section(program, SHT_SYMTAB);
    if (!table)
        return "";
    const ElfW(Sym) *symbol = program_contents(program, table);
    for (size_t left = table->sh_size / sizeof *symbol; left; left--, symbol++) {
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && offset - symbol->st_value < symbol->st_size)
            return program_string(program, table->sh_link, symbol->st_name);
    }
    return "";
}

/* Two lines an offset: the function, and FILE:LINE. */
static char **look_up_lines(const struct program *program, const size_t *offsets, int count)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup("addr2line"));
    g_ptr_array_add(words, g_strdup_printf("-fse/proc/%d/fd/%d", getpid(), program->descriptor));
    for (int i = 0; i < count; i++)
        g_ptr_array_add(words, g_strdup_printf("%#zx", offsets[i]));
    g_ptr_array_add(words, NULL);
    g_autofree char *output = NULL;
    if (count && program_section_named(program, ".debug_line"))
        g_spawn_sync(NULL, (char **)words->pdata, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                     NULL, &output, NULL, NULL, NULL);
    return g_strsplit(output ? output : "", "\n", -1);
}

char **program_name_places(const struct program *program, const size_t *offsets, int count)
{
    g_auto(GStrv) lines = look_up_lines(program, offsets, count);
    bool has_lines = g_strv_length(lines) >= 2 * (unsigned)count;
    char **names = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++) {
        bool known = has_lines && !strchr(lines[2 * i + 1], '?');
        const char *function = known ? lines[2 * i] : function_at(program, offsets[i]);
        /* The compiler's copies of a function are named like main.cold and solve.constprop.0. */
        names[i] = g_strdup_printf("%.*s%s%s", (int)strcspn(function, "."), function, known ? " at " : "",
                                   known ? lines[2 * i + 1] : "");
        char *remark = strstr(names[i], " (discriminator");
        if (remark)
            *remark = '\0';
    }
    return names;
}
