#include "shell/paths.h"

#include "pe/base.h"

#include <string.h>

char *installed_path(const char *relative)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bin = g_path_get_dirname(program), *prefix = g_path_get_dirname(bin);
    return g_build_filename(prefix, relative, NULL);
}

char *installed_file(const char *relative, const char *name, const char *suffix)
{
    g_autofree char *folder = installed_path(relative), *path = g_strconcat(folder, "/", name, suffix, NULL);
    return !strchr(name, '/') && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **installed_names(const char *relative, const char *suffix)
{
    g_autofree char *path = installed_path(relative);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_str_has_suffix(name, suffix))
            g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(suffix)));
    }
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}
