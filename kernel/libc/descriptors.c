#include "kernel/libc/descriptors.h"

#include "kernel/libc/terminal.h"

#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

int descriptor_target(const struct process *process, int descriptor)
{
    const GArray *table = process->descriptors;
    if ((unsigned)descriptor >= (table ? table->len : STANDARD_STREAMS))
        return -EBADF;
    return table ? g_array_index(table, int, descriptor) : descriptor;
}

static void set_target(struct process *process, int descriptor, int target)
{
    if (!process->descriptors) {
        process->descriptors = g_array_new(false, false, sizeof(int));
        g_array_append_vals(process->descriptors, (int[]){0, 1, 2}, STANDARD_STREAMS);
    }
    for (int closed = -EBADF; process->descriptors->len <= (unsigned)descriptor;)
        g_array_append_val(process->descriptors, closed);
    g_array_index(process->descriptors, int, descriptor) = target;
}

static int close_target(struct rank *rank, int target)
{
    return target < 0 ? target : is_terminal(target) ? 0 : file_close(rank, target);
}

/* Gives the target, or passes on the error, under the lowest free descriptor from `least` up. */
static int install(struct rank *rank, int target, int least)
{
    if (target < 0)
        return target;
    for (int descriptor = least; descriptor < FILE_MOST_DESCRIPTORS; descriptor++) {
        if (descriptor_target(rank->process, descriptor) < 0) {
            set_target(rank->process, descriptor, target);
            return descriptor;
        }
    }
    close_target(rank, target);
    return -EMFILE;
}

static int copy_target(struct rank *rank, int descriptor)
{
    int target = descriptor_target(rank->process, descriptor);
    return target < FILE_FIRST_DESCRIPTOR ? target : file_dup(rank, target);
}

/* The descriptor that a path such as /dev/stdout or /dev/fd/3 names, or -1. */
static int named_descriptor(const char *path)
{
    static const char *const streams[STANDARD_STREAMS] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (int i = 0; i < STANDARD_STREAMS; i++) {
        if (g_str_equal(path, streams[i]))
            return i;
    }
    bool by_number = g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/self/fd/");
    return by_number ? (int)MIN(strtoul(basename(path), NULL, 10), INT_MAX) : -1;
}

int descriptor_open(struct rank *rank, const char *path, int flags, mode_t mode)
{
    if (path && named_descriptor(path) >= 0)
        return install(rank, copy_target(rank, named_descriptor(path)), 0);
    return install(rank, file_open(rank, path, flags, mode), 0);
}

int create_unique(struct rank *rank, char *pattern, int suffix_length, int flags,
                  int (*create)(struct rank *rank, const char *path, int flags))
{
    enum { LETTERS = 6, MOST_TRIES = 1000 };
    static const char digits[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    ptrdiff_t at = (ptrdiff_t)strlen(pattern) - suffix_length - LETTERS;
    if (suffix_length < 0 || at < 0 || strncmp(pattern + at, "XXXXXX", LETTERS) != 0)
        return -EINVAL;
    int result = -EEXIST;
    for (int tries = 0; result == -EEXIST && tries < MOST_TRIES; tries++) {
        uint64_t number =
            ((uint64_t)process_id(rank) << 32 | rank->process->temporaries++) * 0x9e3779b97f4a7c15;
        number ^= number >> 32;
        for (int i = 0; i < LETTERS; i++, number /= sizeof digits - 1)
            pattern[at + i] = digits[number % (sizeof digits - 1)];
        result = file_is_taken(rank, pattern) ? -EEXIST : create(rank, pattern, flags);
    }
    return result;
}

static int create_file(struct rank *rank, const char *path, int flags)
{
    return descriptor_open(rank, path, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, 0600);
}

int descriptor_open_unique(struct rank *rank, char *pattern, int suffix_length, int flags)
{
    return create_unique(rank, pattern, suffix_length, flags, create_file);
}

int descriptor_close(struct rank *rank, int descriptor)
{
    int target = descriptor_target(rank->process, descriptor);
    if (target >= 0)
        set_target(rank->process, descriptor, -EBADF);
    return close_target(rank, target);
}

ssize_t descriptor_read(struct rank *rank, int descriptor, void *buffer, size_t bytes)
{
    int target = descriptor_target(rank->process, descriptor);
    if (target == STDIN_FILENO)
        return (ssize_t)terminal_read(rank->process, buffer, bytes);
    return file_read(rank, target, buffer, bytes);
}

ssize_t descriptor_write(struct rank *rank, int descriptor, const void *buffer, size_t bytes)
{
    int target = descriptor_target(rank->process, descriptor);
    if (target != STDOUT_FILENO && target != STDERR_FILENO)
        return file_write(rank, target, buffer, bytes);
    terminal_write(rank->process, target, buffer, bytes);
    return (ssize_t)bytes;
}

off_t descriptor_seek(struct rank *rank, int descriptor, off_t offset, int whence)
{
    int target = descriptor_target(rank->process, descriptor);
    return is_terminal(target) ? -ESPIPE : file_lseek(rank, target, offset, whence);
}

int descriptor_dup2(struct rank *rank, int descriptor, int wanted)
{
    if (descriptor_target(rank->process, descriptor) < 0 || wanted < 0 || wanted >= FILE_MOST_DESCRIPTORS)
        return -EBADF;
    if (descriptor == wanted)
        return wanted;
    descriptor_close(rank, wanted);
    return install(rank, copy_target(rank, descriptor), wanted);
}

int descriptor_flags(struct rank *rank, int descriptor)
{
    int target = descriptor_target(rank->process, descriptor);
    return !is_terminal(target) ? file_flags(rank, target) : target == STDIN_FILENO ? O_RDONLY : O_WRONLY;
}

#define TARGET descriptor_target(rank->process, descriptor)
#define UNLESS_TERMINAL(error, result) (is_terminal(TARGET) ? -(error) : (result))

/* clang-format off */
LIBC_SYSTEM(int, creat, (const char *path, mode_t mode), descriptor_open(rank, path, O_WRONLY | O_CREAT | O_TRUNC, mode))
LIBC_SYSTEM(int, mkstemp, (char *pattern), descriptor_open_unique(rank, pattern, 0, 0))
LIBC_SYSTEM(int, mkstemps, (char *pattern, int suffix), descriptor_open_unique(rank, pattern, suffix, 0))
LIBC_SYSTEM(int, mkostemp, (char *pattern, int flags), descriptor_open_unique(rank, pattern, 0, flags))
LIBC_SYSTEM(int, mkostemps, (char *pattern, int suffix, int flags), descriptor_open_unique(rank, pattern, suffix, flags))
LIBC_SYSTEM(int, close, (int descriptor), descriptor_close(rank, descriptor))
LIBC_SYSTEM(ssize_t, read, (int descriptor, void *to, size_t bytes), descriptor_read(rank, descriptor, to, bytes))
LIBC_SYSTEM(ssize_t, write, (int descriptor, const void *from, size_t bytes),
    descriptor_write(rank, descriptor, from, bytes))
LIBC_SYSTEM(ssize_t, pread, (int descriptor, void *to, size_t bytes, off_t at),
    UNLESS_TERMINAL(ESPIPE, file_pread(rank, TARGET, to, bytes, at)))
LIBC_SYSTEM(ssize_t, pwrite, (int descriptor, const void *from, size_t bytes, off_t at),
    UNLESS_TERMINAL(ESPIPE, file_pwrite(rank, TARGET, from, bytes, at)))
LIBC_SYSTEM(off_t, lseek, (int descriptor, off_t offset, int whence), descriptor_seek(rank, descriptor, offset, whence))
LIBC_SYSTEM(int, ftruncate, (int descriptor, off_t length), UNLESS_TERMINAL(EINVAL, file_ftruncate(rank, TARGET, length)))
LIBC_SYSTEM(int, fsync, (int descriptor), UNLESS_TERMINAL(EINVAL, file_fsync(rank, TARGET)))
LIBC_SYSTEM(int, dup, (int descriptor), install(rank, copy_target(rank, descriptor), 0))
LIBC_SYSTEM(int, dup2, (int descriptor, int wanted), descriptor_dup2(rank, descriptor, wanted))
LIBC_SYSTEM(int, ioctl, (int descriptor), TARGET < 0 ? -EBADF : -ENOTTY)
LIBC_SYSTEM(int, flock, (int descriptor), TARGET < 0 ? -EBADF : -ENOLCK)
/* clang-format on */

LIBC_ALIAS(fdatasync, fsync);
LIBC_ALIAS(dup3, dup2);
LIBC_ALIAS(lockf, flock);
LIBC_ALIAS(tcgetattr, ioctl);
LIBC_ALIAS(tcsetattr, ioctl);
LIBC_ALIAS(tcflush, ioctl);
LIBC_ALIAS(tcdrain, ioctl);
LIBC_ALIAS(tcgetpgrp, ioctl);

/* These two return the error, and leave errno alone. */
LIBC(int, posix_fadvise, (int descriptor))
{
    return descriptor_target(current_process(), descriptor) < 0 ? EBADF : 0;
}

LIBC(int, posix_fallocate, (int descriptor, off_t offset, off_t bytes))
{
    struct rank *rank = SYSTEM_CALL("posix_fallocate");
    int flags = descriptor_flags(rank, descriptor);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
        return EBADF;
    if (offset < 0 || bytes <= 0)
        return EINVAL;
    if (bytes > INT64_MAX - offset)
        return EFBIG;
    return -UNLESS_TERMINAL(ESPIPE, file_extend(rank, TARGET, offset + bytes));
}

/* The mode is garbage unless a file is to be made. */
LIBC(int, open, (const char *path, int flags, mode_t mode))
{
    return (int)posix_result(descriptor_open(SYSTEM_CALL("open"), path, flags, flags & O_CREAT ? mode : 0));
}

LIBC(int, openat, (int folder, const char *path, int flags, mode_t mode))
{
    return AT(folder, path, 0) ? (int)posix_result(-ENOTSUP) : t3e_libc_open(path, flags, mode);
}

static int control(struct rank *rank, int descriptor, int command, int argument)
{
    int flags = descriptor_flags(rank, descriptor);
    if (flags < 0 || command == F_GETFL)
        return flags;
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
        return argument < 0 ? -EINVAL : install(rank, copy_target(rank, descriptor), argument);
    /* Nothing is ever executed, so close-on-exec means nothing. */
    return command == F_GETFD || command == F_SETFD ? 0 : -EINVAL;
}

LIBC(int, fcntl, (int descriptor, int command, int argument))
{
    return (int)posix_result(control(SYSTEM_CALL("fcntl"), descriptor, command, argument));
}

/* Were the answer the host's, a pipe would change what programs print. */
LIBC(int, isatty, (int descriptor))
{
    errno = descriptor_target(current_process(), descriptor) < 0 ? EBADF : ENOTTY;
    return 0;
}

LIBC(char *, ttyname, (int descriptor))
{
    t3e_libc_isatty(descriptor);
    return NULL;
}

LIBC(int, ttyname_r, (int descriptor))
{
    t3e_libc_isatty(descriptor);
    return errno;
}

static ssize_t transfer_pieces(struct rank *rank, int descriptor, const struct iovec *piece, int count,
                               bool writes)
{
    ssize_t total = 0;
    for (; count > 0; count--, piece++) {
        ssize_t done = writes ? descriptor_write(rank, descriptor, piece->iov_base, piece->iov_len)
                              : descriptor_read(rank, descriptor, piece->iov_base, piece->iov_len);
        if (done < 0)
            return total ? total : done;
        total += done;
        if ((size_t)done < piece->iov_len)
            break;
    }
    return total;
}

/* clang-format off */
LIBC_SYSTEM(ssize_t, readv, (int descriptor, const struct iovec *pieces, int count),
    transfer_pieces(rank, descriptor, pieces, count, false))
LIBC_SYSTEM(ssize_t, writev, (int descriptor, const struct iovec *pieces, int count),
    transfer_pieces(rank, descriptor, pieces, count, true))
/* clang-format on */
