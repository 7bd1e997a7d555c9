/* t3ecc, t3ecxx and t3efort: the host's compilers, with what a program needs to run on the emulator. */
#include "pe/base.h"
#include "shell/paths.h"
#include "shell/t3ecc/language.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#define ONE_OF(word, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, word)

enum show { SHOW_NOTHING, SHOW_ALL, SHOW_COMPILE, SHOW_LINK };

struct compilation {
    GPtrArray *words; /* for the compiler */
    const struct language *language;
    const char *foreign_source; /* a file in another language, or NULL */
    enum show show;
    bool has_input, stops_early, shared, no_count;
    bool is_intel_syntax; /* which our assembler cannot read, so every block has the same price */
};

static const char usage[] = "  --no-count        build at native speed; only t3e_compute takes time\n"
                            "  -show             print the command, and run nothing\n"
                            "  -showme:compile   print only the options for compiling\n"
                            "  -showme:link      print only the options for linking\n";

static bool takes_value(const char *word)
{
    return ONE_OF(word, "-o", "-x", "-I", "-L", "-l", "-D", "-U", "-include", "-imacros", "-isystem",
                  "-iquote", "-idirafter", "-MF", "-MT", "-MQ", "-Xlinker", "-Xassembler", "-Xpreprocessor",
                  "-u", "-z", "-T", "-J", "--param");
}

static enum show show_option(const char *word)
{
    const char *name = word + strspn(word, "-");
    if (name == word)
        return SHOW_NOTHING;
    if (ONE_OF(name, "show", "showme", "compile_info", "compile-info", "link_info", "link-info"))
        return SHOW_ALL;
    return g_str_equal(name, "showme:compile") ? SHOW_COMPILE
           : g_str_equal(name, "showme:link")  ? SHOW_LINK
                                               : SHOW_NOTHING;
}

/* `value` is the next word, where this option takes one. */
static bool read_word(struct compilation *request, const char *word, const char *value, GError **error)
{
    bool is_file = *word != '-' || !word[1];
    const char *attached = value || is_file ? value : word + 2;
    if (is_file && language_of_file(word) && language_of_file(word) != request->language)
        request->foreign_source = word;
    if (g_str_equal(word, "-fopenacc"))
        return fail(error, "%s needs an accelerator or threads, and a rank has neither", word);
    if (ONE_OF(word, "-pg", "-m32") ||
        (g_str_has_prefix(word, "-fsanitize=") && !g_str_equal(word, "-fsanitize=undefined")))
        return fail(error, "t3e cannot run a program built with %s", word);
    request->has_input |= is_file || g_str_has_prefix(word, "-l");
    request->stops_early |= ONE_OF(word, "-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r");
    request->shared |= g_str_equal(word, "-shared");
    request->no_count |= g_str_equal(word, "--no-count");
    request->is_intel_syntax |= g_str_equal(word, "-masm=intel");
    request->show = MAX(request->show, show_option(word));
    /* t3e's loader places the program, and the emulator is its MPI and SHMEM library. */
    if (show_option(word) || ONE_OF(word, "--no-count", "-static", "-static-pie", "-no-pie") ||
        (g_str_has_prefix(word, "-l") &&
         ONE_OF(attached, "mpi", "mpich", "mpicxx", "mpifort", "sma", "shmem", "oshmem")))
        return true;
    g_ptr_array_add(request->words, g_strdup(word));
    if (value)
        g_ptr_array_add(request->words, g_strdup(value));
    return true;
}

G_GNUC_NULL_TERMINATED static void add(GPtrArray *words, ...)
{
    va_list arguments;
    va_start(arguments, words);
    for (const char *word; (word = va_arg(arguments, const char *));)
        g_ptr_array_add(words, g_strdup(word));
    va_end(arguments);
}

/* gcc finds our assembler (shell/assembler/) by -B, and leaves it a register for the counter. */
static void add_counting_options(GPtrArray *words, const struct compilation *request)
{
    g_autofree char *folder = installed_path("lib/t3e/counting"), *option = g_strdup_printf("-B%s/", folder);
    if (request->is_intel_syntax)
        add(words, "-fsanitize-coverage=trace-pc", NULL);
    else
        add(words, option, "-ffixed-r11", NULL);
}

static void add_compile_options(GPtrArray *words, const struct compilation *request)
{
    add(words, "-D__t3e__", "-fPIC", "-fno-plt", "-fno-semantic-interposition", "-fstack-clash-protection",
        NULL);
    if (!request->no_count)
        add_counting_options(words, request);
}

/* The -z options keep a rank's image to four host mappings. */
static void add_link_options(GPtrArray *words, const struct compilation *request)
{
    /* Any of the compilers may link Fortran's objects. Nothing is taken from this unless one calls it. */
    g_autofree char *bindings = installed_path("lib/t3e/libt3efort.a");
    if (g_file_test(bindings, G_FILE_TEST_EXISTS))
        add(words, "-Xlinker", bindings, NULL);
    if (request->shared) {
        add(words, "-Wl,--wrap=__sanitizer_cov_trace_pc", NULL);
        return;
    }
    g_autofree char *folder = installed_path("lib/t3e"), *start = installed_path("lib/t3e/crt.o"),
                    *library = installed_path("lib/t3e/libt3e.so");
    /* The program holds the folder's name. Slashes fill that up, or else its addresses, and so its times,
     * would depend on where t3e is installed. */
    g_autofree char *slashes = g_strnfill(255 - strlen(folder) % 256, '/'),
                    *padded = g_strconcat(slashes, folder, NULL);
    add(words, "-pie", "-Xlinker", start, "-Wl,--push-state,--no-as-needed", "-Xlinker", library,
        "-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker", padded,
        "-Wl,--allow-shlib-undefined,-z,noseparate-code,-z,norelro,-z,now", NULL);
}

static bool links(const struct compilation *request)
{
    return !request->stops_early && (request->has_input || request->show);
}

static GPtrArray *command_for(const struct compilation *request)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *headers = installed_path("include/t3e");
    if (request->show <= SHOW_ALL)
        add(words, request->language->compiler, NULL);
    if (request->show != SHOW_LINK) {
        g_ptr_array_add(words, g_strconcat("-I", headers, NULL));
        for (const char *const *option = request->language->options; *option; option++)
            add(words, *option, NULL);
    }
    for (unsigned i = 0; request->show <= SHOW_ALL && i < request->words->len; i++)
        add(words, request->words->pdata[i], NULL);
    if (request->show != SHOW_LINK)
        add_compile_options(words, request);
    if (request->show != SHOW_COMPILE && links(request))
        add_link_options(words, request);
    g_ptr_array_add(words, NULL);
    return words;
}

static void print_command(char **words)
{
    for (; *words; words++) {
        g_autofree char *quoted =
            strpbrk(*words, " \t\n\"'\\$`&|;<>()*?[]{}#~!") ? g_shell_quote(*words) : NULL;
        printf("%s%c", quoted ? quoted : *words, words[1] ? ' ' : '\n');
    }
}

static int compile(const struct compilation *request, GError **error)
{
    g_autoptr(GPtrArray) words = command_for(request);
    if (request->show) {
        print_command((char **)words->pdata);
        return 0;
    }
    const struct language *language = request->language;
    g_autofree char *compiler = g_find_program_in_path(language->compiler);
    if (!compiler) {
        (void)fail(error, "%s is not installed, and %s needs it", language->compiler, language->name);
        return ERROR_FAILED;
    }
    int status;
    if (!g_spawn_sync(NULL, (char **)words->pdata, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                      NULL, NULL, NULL, NULL, &status, error))
        return ERROR_FAILED;
    if (status && request->foreign_source && links(request)) {
        const struct language *other = language_of_file(request->foreign_source);
        (void)fail(error, "%s is %s, which %s builds", request->foreign_source, other->name, other->command);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : ERROR_FAILED;
}

int main(int argc, char **argv)
{
    const struct language *language = language_of_this_command();
    if (argc == 1 || (argc == 2 && ONE_OF(argv[1], "--help", "-help", "-h"))) {
        fprintf(
            argc == 1 ? stderr : stdout,
            "Usage: %s [OPTIONS OF %s] FILE...\nCompiles and links %s, with MPI and SHMEM, for t3e.\n\n%s",
            language->command, language->compiler, language->name, usage);
        return argc == 1 ? ERROR_USAGE : 0;
    }
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    struct compilation request = {words, language};
    for (char **word = argv + 1; *word && !error; word++) {
        const char *option = *word, *value = takes_value(option) && word[1] ? *++word : NULL;
        read_word(&request, option, value, &error);
    }
    int status = error ? ERROR_FAILED : compile(&request, &error);
    if (error)
        fprintf(stderr, "%s: %s\n", language->command, error->message);
    return status;
}
