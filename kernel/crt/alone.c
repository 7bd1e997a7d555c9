/* The only real code in libt3e.so, whose other symbols just tell the linker which calls the emulator has. It
 * hands a program that was started by itself to the t3e beside this library. */
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The host's mpiexec or srun starts a copy for each rank, and each would be a job of one rank. The C library
 * has not set up getenv yet. */
static void refuse_host_launcher(char **environment, const char *program)
{
    static const char *const sizes[] = {"PMI_SIZE=", "OMPI_COMM_WORLD_SIZE=", "SLURM_STEP_NUM_TASKS="};
    for (; *environment; environment++) {
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            size_t length = strlen(sizes[i]);
            if (strncmp(*environment, sizes[i], length) != 0 || strtol(*environment + length, NULL, 10) < 2)
                continue;
            dprintf(
                STDERR_FILENO,
                "t3e: %s was built for t3e, but the host's own launcher started it (%s). Use 't3e mpprun', "
                "or the mpiexec in the folder that 't3e --shims' prints\n",
                program, *environment);
            _exit(1);
        }
    }
}

void t3e_run_alone(int argc, char **argv, char **environment);
void t3e_run_alone(int argc, char **argv, char **environment)
{
    static char emulator[PATH_MAX], program[PATH_MAX];
    const char *words[] = {emulator, "--quiet", "-m", "t3e:1", "mpprun", "-n", "1", program};
    refuse_host_launcher(environment, argv[0]);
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
