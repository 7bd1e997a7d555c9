/* The functions that search folders, through the file server: scandir, glob and nftw. */
#include "kernel/libc/process.h"

#include <dirent.h>
#include <ftw.h>
#include <glob.h>
#include <string.h>

EXPORT void *t3e_libc_opendir(const char *path);
EXPORT struct dirent *t3e_libc_readdir(void *folder);
EXPORT int t3e_libc_closedir(void *folder);
EXPORT int t3e_libc_stat(const char *path, struct stat *to);
EXPORT int t3e_libc_lstat(const char *path, struct stat *to);
EXPORT void t3e_libc_qsort(void *first, size_t count, size_t bytes, void *compare);

/* These cannot report that the PE's memory is full in any way that callers heed. */
static void *needed(void *memory)
{
    if (!memory)
        crash_now(SIGABRT, "the PE has no memory for a list of files");
    return memory;
}

LIBC(int, scandir, (const char *path, struct dirent ***list, void *wanted, void *compare))
{
    void *folder = t3e_libc_opendir(path);
    if (!folder)
        return -1;
    size_t count = 0;
    *list = NULL;
    for (const struct dirent *entry; (entry = t3e_libc_readdir(folder));) {
        if (wanted && !(int)UPCALL(wanted, WORD(entry)))
            continue;
        *list = needed(t3e_libc_realloc(*list, (count + 1) * sizeof(void *)));
        (*list)[count++] = memcpy(needed(t3e_libc_malloc(sizeof *entry)), entry, sizeof *entry);
    }
    t3e_libc_closedir(folder);
    if (compare)
        t3e_libc_qsort(*list, count, sizeof(void *), compare);
    return (int)count;
}

static void close_folder(void *folder)
{
    t3e_libc_closedir(folder);
}

/* The host's does the matching, and its answer is copied into the rank's heap. */
LIBC(int, glob, (const char *pattern, int flags, G_GNUC_UNUSED void *on_error, glob_t *own))
{
    glob_t found = {.gl_closedir = close_folder,
                    .gl_readdir = t3e_libc_readdir,
                    .gl_opendir = t3e_libc_opendir,
                    .gl_lstat = t3e_libc_lstat,
                    .gl_stat = t3e_libc_stat};
    int result = glob(pattern, (flags & ~(GLOB_APPEND | GLOB_DOOFFS)) | GLOB_ALTDIRFUNC, NULL, &found);
    if (!(flags & GLOB_APPEND))
        *own = (glob_t){.gl_offs = flags & GLOB_DOOFFS ? own->gl_offs : 0, .gl_flags = flags};
    if (result)
        return result;
    size_t end = own->gl_offs + own->gl_pathc;
    bool is_new = !own->gl_pathv;
    own->gl_pathv = needed(t3e_libc_realloc(own->gl_pathv, (end + found.gl_pathc + 1) * sizeof(char *)));
    if (is_new)
        memset(own->gl_pathv, 0, own->gl_offs * sizeof(char *));
    for (size_t i = 0; i < found.gl_pathc; i++)
        own->gl_pathv[end + i] = needed(t3e_libc_strdup(found.gl_pathv[i]));
    own->gl_pathv[end + found.gl_pathc] = NULL;
    own->gl_pathc += found.gl_pathc;
    globfree(&found);
    return 0;
}

LIBC(void, globfree, (glob_t * own))
{
    for (size_t i = 0; i < own->gl_pathc; i++)
        t3e_libc_free(own->gl_pathv[own->gl_offs + i]);
    t3e_libc_free(own->gl_pathv);
    own->gl_pathv = NULL;
    own->gl_pathc = 0;
}

struct walk {
    char path[PATH_MAX];
    void *visit;
    int flags;
};

static int walk_from(struct walk *walk, int level);

static int walk_inside(struct walk *walk, void *folder, int level)
{
    size_t length = strlen(walk->path);
    int result = 0;
    for (const struct dirent *entry; !result && (entry = t3e_libc_readdir(folder));) {
        if (g_str_equal(entry->d_name, ".") || g_str_equal(entry->d_name, ".."))
            continue;
        size_t room = sizeof walk->path - length;
        bool fits = (size_t)snprintf(walk->path + length, room, "/%s", entry->d_name) < room;
        result = fits ? walk_from(walk, level + 1) : (int)posix_result(-ENAMETOOLONG);
        walk->path[length] = '\0';
    }
    return result;
}

static int walk_from(struct walk *walk, int level)
{
    struct stat status = {0};
    struct FTW place = {(int)(basename(walk->path) - walk->path), level};
    bool is_known = (walk->flags & FTW_PHYS ? t3e_libc_lstat : t3e_libc_stat)(walk->path, &status) == 0;
    if (!is_known && !level)
        return -1;
    void *folder = S_ISDIR(status.st_mode) ? t3e_libc_opendir(walk->path) : NULL;
    int kind = !is_known                 ? FTW_NS
               : S_ISLNK(status.st_mode) ? FTW_SL
               : S_ISDIR(status.st_mode) ? (!folder                   ? FTW_DNR
                                            : walk->flags & FTW_DEPTH ? FTW_DP
                                                                      : FTW_D)
                                         : FTW_F;
    int result = kind == FTW_DP ? walk_inside(walk, folder, level) : 0;
    if (!result)
        result = (int)UPCALL(walk->visit, WORD(walk->path), WORD(&status), WORD(kind), WORD(&place));
    if (!result && kind == FTW_D)
        result = walk_inside(walk, folder, level);
    if (folder)
        t3e_libc_closedir(folder);
    return result;
}

LIBC(int, nftw, (const char *path, void *visit, G_GNUC_UNUSED int descriptors, int flags))
{
    if (flags & (FTW_CHDIR | FTW_ACTIONRETVAL)) {
        refuse("nftw", "it takes neither FTW_CHDIR nor FTW_ACTIONRETVAL here");
        return -1;
    }
    struct walk walk = {.visit = visit, .flags = flags};
    g_strlcpy(walk.path, path, sizeof walk.path);
    return walk_from(&walk, 0);
}

LIBC(int, ftw, (const char *path, void *visit))
{
    return t3e_libc_nftw(path, visit, 1, 0);
}
