/* System calls that take a path, and directory streams. */
#include "kernel/libc/descriptors.h"

#include <dirent.h>
#include <string.h>

struct folder {
    char **names;
    int count, next; /* . and .. come before the names */
    struct dirent entry;
};

static int on_calendar(int result, struct stat *status)
{
    if (result == 0) {
        status->st_atime += CALENDAR_EPOCH_S;
        status->st_mtime += CALENDAR_EPOCH_S;
        status->st_ctime += CALENDAR_EPOCH_S;
    }
    return result;
}

static int descriptor_status(struct rank *rank, int descriptor, struct stat *status)
{
    int target = descriptor_target(rank->process, descriptor);
    if (!is_terminal(target))
        return file_fstat(rank, target, status);
    *status = (struct stat){.st_mode = S_IFIFO | 0600, .st_nlink = 1, .st_blksize = BUFSIZ};
    return 0;
}

static int remove_either(struct rank *rank, const char *path)
{
    int result = file_unlink(rank, path);
    return result == -EISDIR ? file_rmdir(rank, path) : result;
}

/* clang-format off */
LIBC_SYSTEM(int, stat, (const char *path, struct stat *to), on_calendar(file_stat(rank, path, to), to))
LIBC_SYSTEM(int, lstat, (const char *path, struct stat *to), on_calendar(file_lstat(rank, path, to), to))
LIBC_SYSTEM(int, fstat, (int descriptor, struct stat *to), on_calendar(descriptor_status(rank, descriptor, to), to))
LIBC_SYSTEM(int, access, (const char *path, int mode), file_access(rank, path, mode))
LIBC_SYSTEM(int, chmod, (const char *path, mode_t mode), file_chmod(rank, path, mode))
LIBC_SYSTEM(int, truncate, (const char *path, off_t length), file_truncate(rank, path, length))
LIBC_SYSTEM(int, unlink, (const char *path), file_unlink(rank, path))
LIBC_SYSTEM(int, remove, (const char *path), remove_either(rank, path))
LIBC_SYSTEM(int, rename, (const char *from, const char *to), file_rename(rank, from, to))
LIBC_SYSTEM(int, mkdir, (const char *path, mode_t mode), file_mkdir(rank, path, mode))
LIBC_SYSTEM(int, rmdir, (const char *path), file_rmdir(rank, path))
LIBC_SYSTEM(int, chdir, (const char *path), file_chdir(rank, path))
LIBC_SYSTEM(int, fstatat, (int folder, const char *path, struct stat *to, int flags),
            on_calendar(AT(folder, path, (flags & AT_SYMLINK_NOFOLLOW ? file_lstat : file_stat)(rank, path, to)), to))
LIBC_SYSTEM(int, faccessat, (int folder, const char *path, int mode), AT(folder, path, file_access(rank, path, mode)))
LIBC_SYSTEM(int, fchmodat, (int folder, const char *path, mode_t mode), AT(folder, path, file_chmod(rank, path, mode)))
LIBC_SYSTEM(int, mkdirat, (int folder, const char *path, mode_t mode), AT(folder, path, file_mkdir(rank, path, mode)))
LIBC_SYSTEM(int, unlinkat, (int folder, const char *path, int flags),
            AT(folder, path, (flags & AT_REMOVEDIR ? file_rmdir : file_unlink)(rank, path)))
LIBC_SYSTEM(int, renameat, (int folder, const char *from, int to_folder, const char *to),
            AT(folder, from, AT(to_folder, to, file_rename(rank, from, to))))
/* clang-format on */

LIBC(char *, getcwd, (char *buffer, size_t bytes))
{
    char path[PATH_MAX];
    if (posix_result(
            file_getcwd(SYSTEM_CALL("getcwd"), buffer ? buffer : path, buffer ? bytes : sizeof path)) < 0)
        return NULL;
    return buffer ? buffer : t3e_libc_strdup(path);
}

LIBC(char *, get_current_dir_name, (void))
{
    return t3e_libc_getcwd(NULL, 0);
}

LIBC(char *, realpath, (const char *path, char *resolved))
{
    char whole[2 * PATH_MAX] = "", found[PATH_MAX];
    if (!path || !*path || strlen(path) >= PATH_MAX) {
        errno = !path ? EINVAL : *path ? ENAMETOOLONG : ENOENT;
        return NULL;
    }
    if (*path != '/' && !t3e_libc_getcwd(whole, PATH_MAX))
        return NULL;
    g_strlcat(whole, "/", sizeof whole);
    g_strlcat(whole, path, sizeof whole);
    if (!realpath(whole, resolved ? resolved : found))
        return NULL;
    return resolved ? resolved : t3e_libc_strdup(found);
}

static void free_folder(void *folder)
{
    g_strfreev(((struct folder *)folder)->names);
    g_free(folder);
}

LIBC(struct folder *, opendir, (const char *path))
{
    struct rank *rank = SYSTEM_CALL("opendir");
    struct process *process = rank->process;
    if (!process->folders)
        process->folders = g_ptr_array_new_with_free_func(free_folder);
    struct folder folder = {.next = -2};
    folder.count =
        process->folders->len < FILE_MOST_DESCRIPTORS ? file_list(rank, path, &folder.names) : -EMFILE;
    if (posix_result(folder.count) < 0)
        return NULL;
    g_ptr_array_add(process->folders, g_memdup2(&folder, sizeof folder));
    return process->folders->pdata[process->folders->len - 1];
}

static struct folder *checked(struct folder *folder)
{
    GPtrArray *folders = current_process()->folders;
    if (!folders || !g_ptr_array_find(folders, folder, NULL))
        crash_now(SIGABRT, "use of a directory stream that is not open");
    return folder;
}

LIBC(struct dirent *, readdir, (struct folder * folder))
{
    if (checked(folder)->next >= folder->count)
        return NULL;
    int index = folder->next++;
    folder->entry = (struct dirent){.d_ino = (ino_t)index + 3,
                                    .d_reclen = sizeof folder->entry,
                                    .d_type = index < 0 ? DT_DIR : DT_UNKNOWN};
    g_strlcpy(folder->entry.d_name,
              index >= 0    ? folder->names[index]
              : index == -1 ? ".."
                            : ".",
              sizeof folder->entry.d_name);
    return &folder->entry;
}

LIBC(void, rewinddir, (struct folder * folder))
{
    checked(folder)->next = -2;
}

LIBC(long, telldir, (struct folder * folder))
{
    return checked(folder)->next + 2L;
}

LIBC(void, seekdir, (struct folder * folder, long place))
{
    checked(folder)->next = (int)CLAMP(place, 0, folder->count + 2L) - 2;
}

LIBC(int, dirfd, (void))
{
    return (int)posix_result(-ENOTSUP);
}

LIBC(int, closedir, (struct folder * folder))
{
    g_ptr_array_remove(current_process()->folders, checked(folder));
    return 0;
}
