/* A rank's file system calls. Each is made on the rank's own fiber, never from a cleanup, and blocks it in
 * virtual time while the call goes to the file server and back. They act on real host files.
 *
 * Results are those of the POSIX call of the same name, or -errno. Paths and buffers may be a program's own
 * pointers: a bad one gives -EFAULT. Each rank has its own descriptors, from FILE_FIRST_DESCRIPTOR up, and
 * its own working directory; both go when its world is destroyed. Lower descriptors give -EBADF here. */
#pragma once

#include "ipc/world.h"

#include <sys/stat.h>

enum { FILE_FIRST_DESCRIPTOR = 3, FILE_MOST_DESCRIPTORS = 1024 };

/* -ENFILE when the host has no descriptor to spare. */
int file_open(struct rank *rank, const char *path, int flags, mode_t mode);
int file_close(struct rank *rank, int descriptor);

ssize_t file_read(struct rank *rank, int descriptor, void *buffer, size_t bytes);
ssize_t file_write(struct rank *rank, int descriptor, const void *buffer, size_t bytes);
ssize_t file_pread(struct rank *rank, int descriptor, void *buffer, size_t bytes, off_t offset);
ssize_t file_pwrite(struct rank *rank, int descriptor, const void *buffer, size_t bytes, off_t offset);
int file_ftruncate(struct rank *rank, int descriptor, off_t length);
/* As file_ftruncate, but a longer file stays as it is. */
int file_extend(struct rank *rank, int descriptor, off_t length);
int file_fsync(struct rank *rank, int descriptor);

/* Inode numbers count files in the order that the machine met them. Times are the virtual time of the last
 * change made on this machine, or 0: add the calendar's epoch to them. */
int file_stat(struct rank *rank, const char *path, struct stat *status);
int file_lstat(struct rank *rank, const char *path, struct stat *status);
int file_fstat(struct rank *rank, int descriptor, struct stat *status);

int file_access(struct rank *rank, const char *path, int mode);
int file_chmod(struct rank *rank, const char *path, mode_t mode);
int file_truncate(struct rank *rank, const char *path, off_t length);
int file_unlink(struct rank *rank, const char *path);
int file_rename(struct rank *rank, const char *from, const char *to);
int file_mkdir(struct rank *rank, const char *path, mode_t mode);
int file_rmdir(struct rank *rank, const char *path);
int file_chdir(struct rank *rank, const char *path);
int file_link(struct rank *rank, const char *old, const char *path);
int file_symlink(struct rank *rank, const char *text, const char *path);
ssize_t file_readlink(struct rank *rank, const char *path, char *buffer, size_t bytes);
int file_realpath(struct rank *rank, const char *path, char *buffer); /* of PATH_MAX bytes */
int file_touch(struct rank *rank, const char *path, time_ns changed_ns);

/* The sorted names in a directory, without . and .., for g_strfreev. Returns their count. */
int file_list(struct rank *rank, const char *path, char ***names);

/* The file server assistant answers the rest on the rank's own PE. */

/* But for SEEK_END, which asks the file server. */
off_t file_lseek(struct rank *rank, int descriptor, off_t offset, int whence);

/* It takes no time, so that what an earlier run left behind does not change this one's. */
bool file_is_taken(struct rank *rank, const char *path);

/* It starts as 022. Until it is set, the host's own applies too. */
mode_t file_umask(struct rank *rank, mode_t mask);

int file_dup(struct rank *rank, int descriptor);

/* F_GETFL. It takes no time, so it also serves to ask whether a descriptor is open. */
int file_flags(struct rank *rank, int descriptor);

/* Returns the length with the final NUL, or -ERANGE. */
int file_getcwd(struct rank *rank, char *buffer, size_t bytes);
