#include "shell/t3ecc/language.h"

#include "pe/base.h"

#include <string.h>

/* Programs of the T3E's day, such as NAS DT, count on integers that wrap. Those that include mpif.h give one
 * routine buffers of several types. t3e reports a crash itself, so libgfortran need not. */
static const struct language languages[] = {
    {"C", "t3ecc", "gcc", ".c .i ", {"-fwrapv"}},
    {"C++", "t3ecxx", "g++", ".C .cc .cp .cpp .CPP .cxx .c++ .ii ", {"-fwrapv"}},
    {"Fortran",
     "t3efort",
     "gfortran",
     ".f .for .ftn .fpp .f90 .f95 .f03 .f08 .F .FOR .FTN .FPP .F90 .F95 .F03 .F08 ",
     {"-fallow-argument-mismatch", "-fno-backtrace"}},
};

const struct language *language_of_this_command(void)
{
    g_autofree char *path = g_file_read_link("/proc/self/exe", NULL), *name = g_path_get_basename(path);
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (g_str_equal(name, languages[i].command))
            return &languages[i];
    }
    return &languages[0];
}

const struct language *language_of_file(const char *path)
{
    if (!strrchr(path, '.'))
        return NULL;
    g_autofree char *suffix = g_strconcat(strrchr(path, '.'), " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (strstr(languages[i].suffixes, suffix))
            return &languages[i];
    }
    return NULL;
}
