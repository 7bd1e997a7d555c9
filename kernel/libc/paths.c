/* System calls that take a path. */
#include "kernel/libc/descriptors.h"

#include <string.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <utime.h>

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
    if (!is_terminal(target) && !is_pipe(target))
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
LIBC_SYSTEM(int, link, (const char *old, const char *path), file_link(rank, old, path))
LIBC_SYSTEM(int, symlink, (const char *text, const char *path), file_symlink(rank, text, path))
LIBC_SYSTEM(ssize_t, readlink, (const char *path, char *to, size_t bytes), file_readlink(rank, path, to, bytes))
LIBC_SYSTEM(int, linkat, (int folder, const char *old, int to_folder, const char *path),
            AT(folder, old, AT(to_folder, path, file_link(rank, old, path))))
LIBC_SYSTEM(int, symlinkat, (const char *text, int folder, const char *path), AT(folder, path, file_symlink(rank, text, path)))
LIBC_SYSTEM(ssize_t, readlinkat, (int folder, const char *path, char *to, size_t bytes),
            AT(folder, path, file_readlink(rank, path, to, bytes)))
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
    char found[PATH_MAX];
    if (posix_result(path ? file_realpath(SYSTEM_CALL("realpath"), path, resolved ? resolved : found)
                          : -EINVAL) < 0)
        return NULL;
    return resolved ? resolved : t3e_libc_strdup(found);
}

LIBC(char *, canonicalize_file_name, (const char *path))
{
    return t3e_libc_realpath(path, NULL);
}

LIBC(mode_t, umask, (mode_t mask))
{
    return file_umask(SYSTEM_CALL("umask"), mask);
}

/* Writes reach the disks as they are made. */
LIBC(void, sync, (void))
{
}

LIBC(long, pathconf, (G_GNUC_UNUSED const char *path, int name))
{
    return name == _PC_NAME_MAX ? NAME_MAX : name == _PC_PATH_MAX ? PATH_MAX : -1;
}

LIBC_ALIAS(fpathconf, pathconf);

LIBC(int, statx, (int folder, const char *path, int flags, G_GNUC_UNUSED unsigned wanted, struct statx *to))
{
    struct stat old;
    if ((*path ? t3e_libc_fstatat(folder, path, &old, flags) : t3e_libc_fstat(folder, &old)) < 0)
        return -1;
    struct statx_timestamp changed = {old.st_mtim.tv_sec, (uint32_t)old.st_mtim.tv_nsec};
    *to = (struct statx){STATX_BASIC_STATS,     (uint32_t)old.st_blksize, .stx_nlink = (uint32_t)old.st_nlink,
                         .stx_uid = old.st_uid, .stx_gid = old.st_gid,    .stx_mode = (uint16_t)old.st_mode,
                         .stx_ino = old.st_ino, .stx_size = old.st_size,  .stx_blocks = old.st_blocks,
                         .stx_atime = changed,  .stx_ctime = changed,     .stx_mtime = changed,
                         .stx_dev_minor = 1};
    return 0;
}

/* Libraries built before glibc 2.33 call these, with a version first. */
/* clang-format off */
LIBC_SYSTEM(int, xstat, (G_GNUC_UNUSED int version, const char *path, struct stat *to), on_calendar(file_stat(rank, path, to), to))
LIBC_SYSTEM(int, lxstat, (G_GNUC_UNUSED int version, const char *path, struct stat *to), on_calendar(file_lstat(rank, path, to), to))
LIBC_SYSTEM(int, fxstat, (G_GNUC_UNUSED int version, int descriptor, struct stat *to),
            on_calendar(descriptor_status(rank, descriptor, to), to))
/* clang-format on */

/* The host's free space differs from run to run, so a file system always has a terabyte, all free. */
enum { BLOCK_BYTES = 4096, BLOCKS = 1 << 28 };

LIBC(int, statvfs, (const char *path, struct statvfs *to))
{
    *to = (struct statvfs){BLOCK_BYTES, BLOCK_BYTES,          BLOCKS, BLOCKS, BLOCKS, BLOCKS, BLOCKS,
                           BLOCKS,      .f_namemax = NAME_MAX};
    return t3e_libc_access(path, F_OK);
}

LIBC(int, statfs, (const char *path, struct statfs *to))
{
    *to = (struct statfs){0,      BLOCK_BYTES,           BLOCKS,     BLOCKS, BLOCKS, BLOCKS,
                          BLOCKS, .f_namelen = NAME_MAX, BLOCK_BYTES};
    return t3e_libc_access(path, F_OK);
}

/* Files stay those of the user who runs t3e. */
LIBC(int, chown, (const char *path, uid_t user, gid_t group))
{
    bool changes = (user != (uid_t)-1 && user != getuid()) || (group != (gid_t)-1 && group != getgid());
    return changes ? (int)posix_result(-EPERM) : t3e_libc_access(path, F_OK);
}

LIBC_ALIAS(lchown, chown);
LIBC_ALIAS(eaccess, access);
LIBC_ALIAS(euidaccess, access);

/* A file has one time, that of its last change. Every form of the times has it second, seconds first. */
static int set_time(struct rank *rank, const char *path, const time_t *seconds)
{
    time_ns since =
        seconds ? CLAMP(*seconds - CALENDAR_EPOCH_S, -TIME_LIMIT / SECOND, TIME_LIMIT / SECOND) * SECOND : 0;
    return file_touch(rank, path, seconds ? since : task_now(&rank->task));
}

/* clang-format off */
LIBC_SYSTEM(int, utime, (const char *path, const struct utimbuf *times), set_time(rank, path, times ? &times->modtime : NULL))
LIBC_SYSTEM(int, utimes, (const char *path, const struct timeval *times), set_time(rank, path, times ? &times[1].tv_sec : NULL))
LIBC_SYSTEM(int, utimensat, (int folder, const char *path, const struct timespec *times),
            AT(folder, path, times && times[1].tv_nsec == UTIME_OMIT ? file_access(rank, path, F_OK)
               : set_time(rank, path, times && times[1].tv_nsec != UTIME_NOW ? &times[1].tv_sec : NULL)))
/* clang-format on */

static int create_folder(struct rank *rank, const char *path, G_GNUC_UNUSED int flags)
{
    return file_mkdir(rank, path, 0700);
}

LIBC(char *, mkdtemp, (char *pattern))
{
    return posix_result(create_unique(SYSTEM_CALL("mkdir"), pattern, 0, 0, create_folder)) < 0 ? NULL
                                                                                               : pattern;
}

static int find_vacant(struct rank *rank, const char *path, G_GNUC_UNUSED int flags)
{
    return file_access(rank, path, F_OK) == 0 ? -EEXIST : 0;
}

LIBC(char *, mktemp, (char *pattern))
{
    if (posix_result(create_unique(SYSTEM_CALL("access"), pattern, 0, 0, find_vacant)) < 0)
        *pattern = '\0';
    return pattern;
}

LIBC(char *, tempnam, (const char *folder, const char *prefix))
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/%.5sXXXXXX", folder ? folder : "/tmp", prefix ? prefix : "file");
    return *t3e_libc_mktemp(name) ? t3e_libc_strdup(name) : NULL;
}
