/* t3ecc: the host's C compiler, with what a program needs to run on the emulator. */
#include "pe/base.h"
#include "shell/paths.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static bool has(char **arguments, const char *wanted)
{
    return g_strv_contains((const char *const *)arguments, wanted);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autofree char *include = installed_path("include/t3e"), *library = installed_path("lib/t3e");
    g_autofree char *start = installed_path("lib/t3e/crt.o");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "gcc", "-I", include, NULL);
    g_strv_builder_addv(words, (const char **)argv + 1);
    g_strv_builder_add_many(words, "-fPIC", "-fsanitize-coverage=trace-pc", "-fstack-clash-protection",
                            "-U_FORTIFY_SOURCE", "-D__thread=", "-D_Thread_local=", NULL);
    if (!has(argv, "-c") && !has(argv, "-E") && !has(argv, "-S"))
        g_strv_builder_add_many(words, "-pie", "-x", "none", start, "-L", library, "-lt3e", "-Xlinker",
                                "-rpath", "-Xlinker", library, "-Wl,-z,noseparate-code,-z,norelro,-z,now",
                                NULL);
    g_auto(GStrv) command = g_strv_builder_end(words);
    execvp(command[0], command);
    fprintf(stderr, "t3ecc: cannot run %s: %s\n", command[0], g_strerror(errno));
    return 1;
}
