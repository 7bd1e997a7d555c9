/* lib/t3e/counting/as, which gcc runs in the place of the host's assembler when t3e's compilers pass it -B.
 * It adds the counting to the compiler's output, and hands that on. So it sees the code after every
 * optimization, in any language, and also at link time under -flto. */
#include "shell/assembler/rewrite.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char *read_input(const char *path)
{
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        fprintf(stderr, "t3ecc: %s\n", error->message);
    return text;
}

/* Assembly that a person wrote, or that has the counting hook of -masm=intel, stays as it is. */
static GString *counted(const char *text)
{
    if (!g_str_has_prefix(text, "\t.file\t\"") || strstr(text, "\n\t.intel_syntax noprefix\n\t.text") ||
        strstr(text, "__sanitizer_cov_trace_pc@"))
        return g_string_new(text);
    struct source *source = source_parse(text);
    if (source->uses_r11)
        fprintf(stderr, "t3ecc: warning: the code of %s uses the register r11, so it will take no time\n",
                source->texts[0] + strlen("\t.file\t"));
    GString *result = source->uses_r11 ? g_string_new(text) : rewrite(source);
    source_free(source);
    return result;
}

static bool become_input(const GString *text)
{
    int file = memfd_create("assembly", 0);
    return file >= 0 && write(file, text->str, text->len) == (ssize_t)text->len &&
           !lseek(file, 0, SEEK_SET) && dup2(file, STDIN_FILENO) >= 0;
}

/* gcc puts the input last, after "-o OUTPUT"; with -pipe there is none. */
int main(int argc, char **argv)
{
    bool has_file = argc > 3 && g_str_equal(argv[argc - 3], "-o") && *argv[argc - 1] != '-';
    bool has_pipe = (argc > 2 && g_str_equal(argv[argc - 2], "-o")) || g_str_equal(argv[argc - 1], "-");
    if (has_file || has_pipe) {
        g_autofree char *text = read_input(has_file ? argv[argc - 1] : "/dev/stdin");
        if (!text)
            return ERROR_FAILED;
        g_autoptr(GString) result = counted(text);
        bool is_changed = !g_str_equal(result->str, text);
        if ((is_changed || has_pipe) && !become_input(result)) {
            fprintf(stderr, "t3ecc: cannot hand the code to the assembler: %s\n", g_strerror(errno));
            return ERROR_FAILED;
        }
        if (is_changed && has_file)
            argv[argc - 1] = NULL;
    }
    /* Or else the shim of that name (shell/shims/assembler) would send the code back here. */
    g_unsetenv("COLLECT_GCC_OPTIONS");
    argv[0] = "as";
    execvp(argv[0], argv);
    fprintf(stderr, "t3ecc: cannot run as: %s\n", g_strerror(errno));
    return ERROR_FAILED;
}
