#include "pe/cost/library.h"

#include "pe/cost/uncounted.h"
#include "pe/names.h"
#include "pe/x86_64/processor.h"

#include <string.h>

TABLE_DECLARE(routine_tables, struct routine_table);

struct priced_call library_planned = {{.function = (void *)hook_library_call, .kind = GATE_DIRECT}};

static GPtrArray *calls; /* by number. They last, as their stubs do */

static const struct routine *find_routine(enum routine_family family, const char *name)
{
    TABLE_EACH (routine_tables, struct routine_table, table) {
        for (const struct routine *row = (*table)->routines; (*table)->family == family && row->names;
             row++) {
            if (name_is_among(name, row->names))
                return row;
        }
    }
    return NULL;
}

static struct priced_call *keep(const struct priced_call *call)
{
    calls = calls ? calls : g_ptr_array_new();
    g_assert(calls->len < MOST_PRICED_CALLS);
    struct priced_call *kept = g_memdup2(call, sizeof *call);
    kept->number = (int)calls->len;
    g_ptr_array_add(calls, kept);
    return kept;
}

/* The headers turn sscanf into __isoc99_sscanf, and sprintf into __sprintf_chk, which has more arguments. */
static const struct routine *find_in_c_library(const char *name)
{
    name += g_str_has_prefix(name, "__isoc") ? strlen("__isoc99_") : 0;
    const struct routine *routine = find_routine(ROUTINE_OF_C, name);
    routine = routine ? routine : find_routine(ROUTINE_OF_MATHS, name);
    if (routine || !(g_str_has_suffix(name, "f") || g_str_has_suffix(name, "l")))
        return routine;
    g_autofree char *stem = g_strndup(name, strlen(name) - 1);
    return find_routine(ROUTINE_OF_MATHS, stem);
}

struct gate_entry *library_price_entry(const struct gate_entry *entry)
{
    /* libmvec's names, such as _ZGVdN4v_sin, give the number of lanes. */
    bool is_vector = g_str_has_prefix(entry->name, "_ZGV") && strlen(entry->name) > 6;
    const char *name = is_vector ? strrchr(entry->name, '_') + 1 : entry->name;
    const struct routine *routine = entry->function ? find_in_c_library(name) : NULL;
    if (!routine || (entry->kind != GATE_PURE && entry->kind != GATE_OURS))
        return g_memdup2(entry, sizeof *entry);
    struct priced_call *call =
        keep(&(struct priced_call){*entry, routine, .element_bytes = 1, .function = entry->function,
                                   .flops = is_vector ? (int)g_ascii_strtoll(entry->name + 6, NULL, 10) : 1});
    call->entry.function = (void *)hook_gate_call;
    return &call->entry;
}

/* The names are dgemm_, cblas_dgemm, and with two letters of precision dznrm2_. */
static void find_in_blas(struct priced_call *call, const char *name)
{
    call->is_by_reference = !g_str_has_prefix(name, "cblas_");
    if (call->is_by_reference && !g_str_has_suffix(name, "_"))
        return;
    g_autofree char *whole = call->is_by_reference ? g_strndup(name, strlen(name) - 1) : g_strdup(name + 6);
    const char *precision = whole + (*whole == 'i');
    if (name_is_among(precision, "dznrm2 scnrm2 dzasum scasum"))
        precision++;
    if (!*precision || !strchr("sdcz", *precision))
        return;
    call->routine = find_routine(ROUTINE_OF_BLAS, precision + 1);
    call->flops = strchr("cz", *precision) ? 4 : 1;
    call->element_bytes = *precision == 's' ? 4 : *precision == 'z' ? 16 : 8;
    /* The routines on vectors alone are those that open with their length and have no other size. */
    const char *arguments = call->routine ? call->routine->arguments : "";
    call->has_order = !call->is_by_reference && *arguments != 'n';
}

static void find_in_fftw(struct priced_call *call, const char *name)
{
    const char *rest = strchr(name, '_');
    call->routine = rest ? find_routine(ROUTINE_OF_FFTW, rest + 1) : NULL;
    call->element_bytes = g_str_has_prefix(name, "fftwf") ? 8 : 16;
    if (!library_planned.entry.stub)
        gate_open(&library_planned.entry);
}

static bool is_counted(const struct module *module)
{
    const ElfW(Shdr) *names = module_section_named(module, ".dynstr");
    static const char old_hook[] = "__wrap___sanitizer_cov_trace_pc";
    return !module->offset || module_section_named(module, BLOCK_SECTION) ||
           (names && memmem(module_contents(module, names), names->sh_size, old_hook, sizeof old_hook));
}

/* Whether it is a library whose routines have prices. */
static bool is_priced(struct module *module)
{
    static const char *const signs[] = {"dgemm_",       "cblas_dgemm",   "dgetrf_",
                                        "fftw_execute", "fftwf_execute", "fftwl_execute"};
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        found |= module_export(module, signs[i]) != NULL;
    return found && !is_counted(module);
}

/* Calls among such libraries go directly, since the first one has paid for them. So do
 * OpenBLAS's own settings, which do no work. */
void *library_stub(const struct program *program, struct module *caller, struct module *library,
                   const char *name, size_t offset)
{
    if (caller == library || g_str_has_prefix(name, "openblas_") || !is_priced(library) || is_priced(caller))
        return NULL;
    struct priced_call wanted = {
        {.function = (void *)hook_library_call, .kind = GATE_DIRECT, .name = name_intern(name)},
        .flops = 1,
        .offset = offset};
    g_ptr_array_find(program->modules, library, &wanted.module);
    for (unsigned i = 0; calls && i < calls->len; i++) {
        const struct priced_call *call = calls->pdata[i];
        if (call->entry.name == wanted.entry.name && call->module == wanted.module && call->offset == offset)
            return call->entry.stub;
    }
    (g_str_has_prefix(name, "fftw") ? find_in_fftw : find_in_blas)(&wanted, name);
    struct priced_call *call = keep(&wanted);
    gate_open(&call->entry);
    return call->entry.stub;
}

/* Whether only priced libraries need it, as OpenBLAS needs libgfortran. Modules come after those that need
 * them. */
static bool is_paid_for(const struct program *program, unsigned index)
{
    struct module *module = program_module(program, index);
    bool is_needed = false;
    for (unsigned i = 0; !is_priced(module) && i < index; i++) {
        if (!g_ptr_array_find(program_module(program, i)->needed, module, NULL))
            continue;
        if (!i || !is_paid_for(program, i))
            return false;
        is_needed = true;
    }
    return is_needed || (is_priced(module) && index < program->initial_count);
}

char **library_uncounted(const struct program *program)
{
    GPtrArray *names = g_ptr_array_new();
    for (unsigned i = 0; i < program->modules->len; i++) {
        const struct module *module = program_module(program, i);
        if (!i || module_section_named(module, BLOCK_SECTION))
            uncounted_code(module, names);
        const char *own_name = module_dynamic_text(module, module_dynamic(module, DT_SONAME, NULL));
        if (!is_counted(module) && !is_paid_for(program, i))
            g_ptr_array_add(names, g_path_get_basename(*own_name ? own_name : module->path));
    }
    for (unsigned i = 0; calls && i < calls->len; i++) {
        const char *name = ((const struct priced_call *)calls->pdata[i])->entry.name;
        if (program->costs->uncounted[i / 8] >> i % 8 & 1)
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, name_compare);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}
