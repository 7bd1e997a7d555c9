#include "kernel/libc/openmp.h"

#include <string.h>

static bool uses_openmp(const struct program *program)
{
    for (unsigned i = 1; i < program->initial_count; i++) {
        if (strstr(program_module(program, i)->path, "/libgomp."))
            return true;
    }
    return false;
}

char **openmp_environment(const struct rank *rank, char *const *environment)
{
    if (!uses_openmp(rank->image.program))
        return NULL;
    rank_warn(rank, "openmp", "OpenMP runs with a team of one thread in each rank");
    char **limited = g_environ_setenv(g_strdupv((char **)environment), "OMP_THREAD_LIMIT", "1", true);
    limited = g_environ_setenv(limited, "OMP_NUM_THREADS", "1", true);
    limited = g_environ_setenv(limited, "OMP_PROC_BIND", "false", true);
    return g_environ_unsetenv(g_environ_unsetenv(limited, "OMP_PLACES"), "GOMP_CPU_AFFINITY");
}
