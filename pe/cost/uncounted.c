#include "pe/cost/uncounted.h"

#include "pe/cost/block.h"
#include "pe/loader/places.h"
#include "pe/names.h"
#include "pe/x86_64/processor.h"

#include <string.h>

enum { MOST_NAMED = 12 };

/* What the compiler links into programs unasked, and which does no work to speak of. The complex multiplies
 * run only after a NaN. */
static const char runtime_functions[] =
    "_start set_fast_math atexit at_quick_exit pthread_atfork __pthread_atfork "
    "__stack_chk_fail_local __sanitizer_cov_trace_pc __mulsc3 __muldc3 __mulxc3";

struct symbols {
    const struct module *module;
    const ElfW(Shdr) * table, *text;
    const ElfW(Sym) * first, *end;
};

static const char *name_of(const struct symbols *symbols, const ElfW(Sym) * symbol)
{
    return module_string(symbols->module, symbols->table->sh_link, symbol->st_name);
}

/* 0 if there is none. */
static size_t address_of(const struct symbols *symbols, const char *name)
{
    for (const ElfW(Sym) *symbol = symbols->first; symbol < symbols->end; symbol++) {
        if (g_str_equal(name_of(symbols, symbol), name))
            return symbol->st_value;
    }
    return 0;
}

/* A label that assembly exports may have neither a type nor a size. A cold part goes with its function. */
static bool is_function(const struct symbols *symbols, const ElfW(Sym) * symbol)
{
    size_t start = symbol->st_value - symbols->text->sh_addr;
    if (start >= symbols->text->sh_size || symbol->st_size > symbols->text->sh_size - start)
        return false;
    int type = ELF64_ST_TYPE(symbol->st_info);
    bool is_code = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ? type == STT_FUNC && symbol->st_size
                                                               : type == STT_FUNC || type == STT_NOTYPE;
    const char *name = name_of(symbols, symbol);
    return is_code && !strstr(name, ".cold") && !name_is_among(name, runtime_functions);
}

static bool refers_to(const struct symbols *symbols, const ElfW(Sym) * function, size_t target)
{
    const char *text = module_contents(symbols->module, symbols->text);
    return target && code_refers_to(text + (function->st_value - symbols->text->sh_addr), function->st_size,
                                    (ptrdiff_t)(target - function->st_value));
}

/* A counted function loads the counter, or, from an earlier release, calls the hook. Returns whether any
 * does. */
static bool find_uncounted(const struct symbols *symbols, GPtrArray *functions)
{
    size_t counter = address_of(symbols, "t3e_counter"),
           hook = address_of(symbols, "__sanitizer_cov_trace_pc");
    bool has_counted = false;
    /* Global symbols come last, and are the ones that a user knows. */
    for (const ElfW(Sym) *symbol = symbols->end; symbol-- > symbols->first;) {
        if (!is_function(symbols, symbol))
            continue;
        if (refers_to(symbols, symbol, counter) || refers_to(symbols, symbol, hook))
            has_counted = true;
        else
            g_ptr_array_add(functions, (void *)name_of(symbols, symbol));
    }
    return has_counted;
}

static void add_once(GPtrArray *names, char *name)
{
    if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_free(name);
    else
        g_ptr_array_add(names, name);
}

static void add_inline_assembly(const struct module *module, GPtrArray *names)
{
    const ElfW(Shdr) *section = module_section_named(module, ASSEMBLY_SECTION);
    g_autofree char *text = section ? g_strndup(module_contents(module, section), section->sh_size) : NULL;
    g_auto(GStrv) functions = g_strsplit(text ? text : "", "\n", -1);
    for (int i = 0; i < MOST_NAMED && functions[i] && *functions[i]; i++) {
        g_autofree char *function = source_name(functions[i], false);
        add_once(names, g_strconcat("asm in ", function, NULL));
    }
}

void uncounted_code(const struct module *module, GPtrArray *names)
{
    add_inline_assembly(module, names);
    struct symbols symbols = {module, module_section(module, SHT_SYMTAB),
                              module_section_named(module, ".text")};
    if (!symbols.table || !symbols.text)
        return;
    symbols.first = module_contents(module, symbols.table);
    symbols.end = symbols.first + symbols.table->sh_size / sizeof *symbols.first;
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autofree char *file = g_path_get_basename(module->path);
    if (!find_uncounted(&symbols, functions)) {
        add_once(names, g_steal_pointer(&file));
        return;
    }
    for (unsigned i = 0; i < MIN(functions->len, MOST_NAMED); i++)
        add_once(names, source_name(functions->pdata[i], false));
    if (functions->len > MOST_NAMED)
        add_once(names, g_strdup_printf("%u more functions in %s", functions->len - MOST_NAMED, file));
}
