#include "pe/loader/search.h"

#include <dlfcn.h>
#include <string.h>

static char *in_folder(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return realpath(path, NULL);
}

static char *on_run_path(const char *name, const struct module *module)
{
    const ElfW(Dyn) *entry = module_dynamic(module, DT_RUNPATH, NULL);
    g_autoptr(GString) list =
        g_string_new(module_dynamic_text(module, entry ? entry : module_dynamic(module, DT_RPATH, NULL)));
    g_autofree char *origin = g_path_get_dirname(module->path), *found = NULL;
    g_string_replace(list, "${ORIGIN}", origin, 0);
    g_string_replace(list, "$ORIGIN", origin, 0);
    g_auto(GStrv) folders = g_strsplit(list->str, ":", -1);
    for (char **folder = folders; *folder && !found; folder++)
        found = in_folder(*folder, name);
    return g_steal_pointer(&found);
}

static char *in_system_folders(const char *name)
{
    void *self = dlopen(NULL, RTLD_NOW);
    Dl_serinfo size;
    dlinfo(self, RTLD_DI_SERINFOSIZE, &size);
    g_autofree Dl_serinfo *folders = g_malloc(size.dls_size);
    *folders = size;
    dlinfo(self, RTLD_DI_SERINFO, folders);
    const Dl_serpath *folder = folders->dls_serpath;
    char *found = NULL;
    for (unsigned i = 0; i < folders->dls_cnt && !found; i++)
        found = in_folder(folder[i].dls_name, name);
    return found;
}

/* ldconfig prints lines such as "\tlibz.so.1 (libc6,x86-64) => /lib/x86_64-linux-gnu/libz.so.1". */
static char *in_cache(const char *name)
{
    g_autofree char *listing = NULL, *start = g_strdup_printf("\t%s (libc6,x86-64", name);
    g_spawn_sync(NULL, (char *[]){"/sbin/ldconfig", "-p", NULL}, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                 &listing, NULL, NULL, NULL);
    char *line = listing ? strstr(listing, start) : NULL, *path = line ? strchr(line, '/') : NULL;
    return path ? realpath(strsep(&path, "\n"), NULL) : NULL;
}

char *library_search(const char *name, const struct module *asker, const struct module *executable)
{
    if (strchr(name, '/'))
        return realpath(name, NULL);
    char *found = on_run_path(name, asker);
    found = found ? found : on_run_path(name, executable);
    found = found ? found : in_system_folders(name);
    return found ? found : in_cache(name);
}
