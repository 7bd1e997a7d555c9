#include "pe/loader/symbols.h"

#include "pe/cost/library.h"
#include "pe/names.h"
#include "pe/x86_64/processor.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>

TABLE_DECLARE(symbol_lists, struct symbol_list);
TABLE_DECLARE(symbol_variables, struct symbol_variable);

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start");

/* C promises a call 127 arguments, and a long double takes 16 bytes. No other call has more than 16. */
enum { ARGUMENT_BYTES = 80, VARIADIC_BYTES = 2048 };

bool symbols_cover_library(const char *file_name)
{
    g_autofree char *stem = g_strndup(file_name, strcspn(file_name, ".-"));
    return name_is_among(stem, "libt3e libc libm libmvec libdl librt libpthread libutil libanl ld libubsan");
}

const struct symbol_variable *symbol_variable(const char *name)
{
    TABLE_EACH (symbol_variables, struct symbol_variable, row) {
        if (name_is_among(name, (*row)->names))
            return *row;
    }
    return NULL;
}

/* `name` is NULL for the list of all the rest. */
static const struct symbol_list *list_of(const char *name)
{
    TABLE_EACH (symbol_lists, struct symbol_list, row) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the linker fills the table */
        if (name ? (*row)->names && name_is_among(name, (*row)->names) : !(*row)->names)
            return *row;
    }
    return NULL;
}

/* The libraries stay open, since an entry lasts. */
static void *in_host(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_NOW);
    return handle ? dlsym(handle, name) : NULL;
}

static void *in_emulator(const char *prefix, const char *name)
{
    g_autofree char *whole = g_strconcat(prefix, name, NULL);
    return dlsym(RTLD_DEFAULT, whole);
}

/* The C library's headers send some calls to another spelling, such as fopen64 or __isoc99_scanf, which on a
 * 64-bit host takes the same arguments. */
static char *usual_spelling(const char *name)
{
    static const char *const prefixes[] = {"__isoc99_", "__isoc23_", "__libc_", "_IO_", "__"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i])) {
            name += strlen(prefixes[i]);
            break;
        }
    }
    GString *usual = g_string_new(name);
    g_string_replace(usual, "_unlocked", "", 1);
    if (!strstr(name, "f64") || g_str_equal(name, "lockf64"))
        g_string_replace(usual, "64", "", 1);
    return g_string_free(usual, false);
}

/* A fortified function, such as __strcpy_chk, is as pure as the one that it checks. */
static const struct symbol_list *classify(const char *name, const char *usual)
{
    const struct symbol_list *list = list_of(name);
    list = list ? list : list_of(usual);
    if (!list && g_str_has_suffix(usual, "_chk")) {
        g_autofree char *checked = g_strndup(usual, strlen(usual) - strlen("_chk"));
        list = list_of(checked);
    }
    return list ? list : list_of(NULL);
}

static struct gate_entry bind_in_c_library(const char *name, void *host_function)
{
    g_autofree char *usual = usual_spelling(name);
    void *own = in_emulator("t3e_libc_", usual);
    if (own)
        return (struct gate_entry){.function = own, .kind = GATE_OURS};
    const struct symbol_list *list = classify(name, usual);
    return (struct gate_entry){
        .function = list->refuse ? list->refuse : host_function, .kind = list->kind, .list = list};
}

/* The profiling interfaces are second names. */
static struct gate_entry bind_in_emulator(const char *name)
{
    bool is_second_name = g_str_has_prefix(name, "PMPI_") || g_str_has_prefix(name, "pshmem_");
    void *function = in_emulator("", name + is_second_name);
    Dl_info found;
    if (!function || !dladdr(function, &found) || found.dli_fbase != &own_header)
        return (struct gate_entry){0};
    enum gate_kind kind = g_str_has_prefix(name, "__wrap_") ? GATE_DIRECT
                          : g_str_has_prefix(name, "t3e_")  ? GATE_OURS
                                                            : GATE_LIBRARY;
    return (struct gate_entry){.function = function, .kind = kind};
}

static struct gate_entry bind(const char *name)
{
    if (g_str_equal(name, "__tls_get_addr"))
        return (struct gate_entry){.function = (void *)thread_data_address, .kind = GATE_DIRECT};
    if (g_str_equal(name, BLOCK_HOOK))
        return (struct gate_entry){.function = (void *)t3e_price_block, .kind = GATE_DIRECT};
    void *function = in_emulator("t3e_libc_", name);
    if (function)
        return (struct gate_entry){.function = function, .kind = GATE_OURS};
    struct gate_entry own = bind_in_emulator(name);
    if (own.function)
        return own;
    if ((function = in_host(LIBC_SO, name)))
        return bind_in_c_library(name, function);
    /* These three have no state that a program can see, and only libubsan's reports reach the host. */
    function = in_host(g_str_has_prefix(name, "__ubsan_") ? "libubsan.so.1"
                       : g_str_has_prefix(name, "_ZGV")   ? LIBMVEC_SO
                                                          : LIBM_SO,
                       name);
    return (struct gate_entry){.function = function, .kind = GATE_PURE};
}

/* Whether it touches nothing but its arguments and the caller's own process, and tells nothing of the thread.
 * The allocators end a stretch themselves when they need more. */
static bool is_private(const char *name)
{
    if (g_str_has_prefix(name, "_ZGV") || (in_host(LIBM_SO, name) && !in_host(LIBC_SO, name)))
        return true;
    return name_is_among(name,
                         "t3e_slice_end_at memcpy memmove mempcpy memset memcmp bcmp memchr strlen strcmp "
                         "strncmp strcpy strncpy strchr abs labs frexp ldexp modf scalbn copysign "
                         "rand random rand_r drand48 erand48 lrand48 "
                         "malloc calloc realloc free memalign aligned_alloc posix_memalign");
}

static bool is_variadic(const char *name)
{
    return strstr(name, "printf") || strstr(name, "scanf") ||
           name_is_among(name,
                         "err errx warn warnx error error_at_line argp_error argp_failure strfmon strfmon_l");
}

const struct gate_entry *symbol_function(const char *name)
{
    static GHashTable *entries;
    entries = entries ? entries : g_hash_table_new(g_str_hash, g_str_equal);
    struct gate_entry *entry = g_hash_table_lookup(entries, name);
    if (!entry) {
        struct gate_entry bound = bind(name);
        bound.name = name_intern(name);
        bound.argument_bytes = is_variadic(name) ? VARIADIC_BYTES : ARGUMENT_BYTES;
        bound.is_private = is_private(name);
        entry = library_price_entry(&bound);
        if (entry->function)
            gate_open(entry);
        g_hash_table_insert(entries, (void *)entry->name, entry);
    }
    return entry->function ? entry : NULL;
}
