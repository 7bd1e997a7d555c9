/* The only real code in libt3e.so, whose other symbols just tell the linker which calls the emulator has. It
 * hands a program that was started by itself to the t3e beside this library. */
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void t3e_run_alone(int argc, char **argv, char **environment);
void t3e_run_alone(int argc, char **argv, char **environment)
{
    static char emulator[PATH_MAX], program[PATH_MAX];
    const char *words[] = {emulator, "--quiet", "-m", "t3e:1", "mpprun", "-n", "1", program};
    Dl_info library;
    const char **arguments = calloc(sizeof words / sizeof *words + argc, sizeof *arguments);
    if (arguments && dladdr(emulator, &library) && realpath("/proc/self/exe", program)) {
        snprintf(emulator, sizeof emulator, "%s/../../bin/t3e", dirname(strdupa(library.dli_fname)));
        memcpy(mempcpy(arguments, words, sizeof words), argv + 1, (argc - 1) * sizeof *argv);
        execve(emulator, (char **)arguments, environment);
    }
    perror("cannot start t3e");
    _exit(127);
}
