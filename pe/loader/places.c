#include "pe/loader/places.h"

#include <string.h>
#include <unistd.h>

/* Two lines: the function, and FILE:LINE. */
static char **look_up_line(const struct module *module, size_t offset)
{
    g_autofree char *file = g_strdup_printf("-fse/proc/%d/fd/%d", getpid(), module->descriptor);
    g_autofree char *place = g_strdup_printf("%#zx", offset), *output = NULL;
    if (module_section_named(module, ".debug_line"))
        g_spawn_sync(NULL, (char *[]){"addr2line", file, place, NULL}, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                     NULL, &output, NULL, NULL, NULL);
    return g_strsplit(output ? output : "", "\n", -1);
}

char *source_name(const char *symbol, bool is_fortran)
{
    /* The compiler's copies of a function are named like main.cold and solve.constprop.0. */
    g_autofree char *name = g_strndup(symbol, strcspn(symbol, "."));
    char *demangled = NULL, *in_module = strstr(name, "_MOD_");
    if (g_str_has_prefix(name, "_Z") && g_spawn_sync(NULL, (char *[]){"c++filt", "--no-params", name, NULL},
                                                     NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                                                     NULL, NULL, &demangled, NULL, NULL, NULL))
        return g_strchomp(demangled);
    if (g_str_equal(name, "MAIN__"))
        return g_strdup("the main program");
    if (g_str_has_prefix(name, "__") && in_module)
        return g_strdup_printf("%.*s::%s", (int)(in_module - name - 2), name + 2,
                               in_module + strlen("_MOD_"));
    return g_strndup(name, strlen(name) - (is_fortran && g_str_has_suffix(name, "_")));
}

static bool is_in_bindings(const struct module *module, size_t offset)
{
    const ElfW(Shdr) *bindings = module_section_named(module, PROGRAM_BINDINGS_SECTION);
    return bindings && offset - bindings->sh_addr < bindings->sh_size;
}

char *image_name_place(const struct image *image, const char *address)
{
    const struct module *module = image_module_at(image, address);
    if (!module)
        return g_strdup("");
    size_t offset = (size_t)(address - image->base) - module->offset, into;
    if (is_in_bindings(module, offset))
        return g_strdup("");
    g_auto(GStrv) lines = look_up_line(module, offset);
    bool has_line = g_strv_length(lines) >= 2 && !strchr(lines[1], '?');
    const char *function = has_line ? lines[0] : module_symbol_at(module, STT_FUNC, offset, &into);
    bool is_fortran = has_line && (strstr(lines[1], ".f") || strstr(lines[1], ".F"));
    g_autofree char *known_as = function ? source_name(function, is_fortran) : NULL;
    GString *name = g_string_new(known_as);
    if (has_line) {
        const char *remark = strstr(lines[1], " (discriminator");
        g_string_append_printf(name, " at %.*s", remark ? (int)(remark - lines[1]) : INT_MAX, lines[1]);
    } else if (module->offset) {
        g_string_append_printf(name, "%s in %s", function ? "" : "a function",
                               strrchr(module->path, '/') + 1);
    }
    return g_string_free(name, false);
}
