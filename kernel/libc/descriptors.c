#include "kernel/libc/descriptors.h"

#include "kernel/libc/terminal.h"
#include "kernel/syscalls/descriptors.h"
#include "kernel/syscalls/strace.h"
#include "pe/guarded.h"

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

static bool closes_on_exec(const struct process *process, int descriptor)
{
    return process->close_on_exec && process->close_on_exec[descriptor];
}

int descriptor_set_close_on_exec(struct process *process, int descriptor, bool closes)
{
    if (descriptor >= 0 && closes && !process->close_on_exec)
        process->close_on_exec = g_malloc0(FILE_MOST_DESCRIPTORS);
    if (descriptor >= 0 && process->close_on_exec)
        process->close_on_exec[descriptor] = closes;
    return descriptor;
}

void descriptors_close_on_exec(struct rank *rank)
{
    for (int descriptor = 0; descriptor < FILE_MOST_DESCRIPTORS; descriptor++) {
        if (closes_on_exec(rank->process, descriptor))
            descriptor_close(rank, descriptor);
    }
}

void descriptors_inherit(struct rank *rank, struct rank *parent)
{
    GArray *table = parent->process->descriptors;
    rank->process->descriptors = table ? g_array_copy(table) : NULL;
    rank->process->close_on_exec = g_memdup2(parent->process->close_on_exec, FILE_MOST_DESCRIPTORS);
    for (unsigned i = 0; table && i < table->len; i++) {
        if (is_pipe(g_array_index(table, int, i)))
            pipe_hold(rank, g_array_index(table, int, i));
    }
    files_inherit(rank, parent);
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
    descriptor_set_close_on_exec(process, descriptor, false);
}

static int close_target(struct rank *rank, int target)
{
    if (is_pipe(target))
        pipe_release(rank, target);
    return target < 0 ? target : is_terminal(target) || is_pipe(target) ? 0 : file_close(rank, target);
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
    if (is_pipe(target))
        pipe_hold(rank, target);
    return target < FILE_FIRST_DESCRIPTOR || is_pipe(target) ? target : file_dup(rank, target);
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
    int named = path ? named_descriptor(path) : -1;
    int target = named >= 0 ? copy_target(rank, named) : file_open(rank, path, flags, mode);
    return descriptor_set_close_on_exec(rank->process, install(rank, target, 0), flags & O_CLOEXEC);
}

int descriptor_pipe(struct rank *rank, int ends[2], int flags)
{
    int target = pipe_create(rank), made[2];
    if (target < 0)
        return target;
    for (int i = 0; i < 2; i++) {
        pipe_set_flags(rank, target + i, flags);
        made[i] =
            descriptor_set_close_on_exec(rank->process, install(rank, target + i, 0), flags & O_CLOEXEC);
    }
    if (made[1] >= 0 && guarded_copy(ends, made, sizeof made))
        return 0;
    descriptor_close(rank, made[0]);
    descriptor_close(rank, made[1]);
    return made[1] < 0 ? made[1] : -EFAULT;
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
    if (is_pipe(target))
        return pipe_read(rank, target, buffer, bytes);
    if (target != STDIN_FILENO)
        return file_read(rank, target, buffer, bytes);
    size_t count = terminal_read(rank->process, buffer, bytes);
    strace_terminal(rank, "read", bytes, count);
    return (ssize_t)count;
}

ssize_t descriptor_write(struct rank *rank, int descriptor, const void *buffer, size_t bytes)
{
    int target = descriptor_target(rank->process, descriptor);
    if (is_pipe(target))
        return pipe_write(rank, target, buffer, bytes);
    if (target != STDOUT_FILENO && target != STDERR_FILENO)
        return file_write(rank, target, buffer, bytes);
    terminal_write(rank->process, target, buffer, bytes);
    strace_terminal(rank, "write", bytes, bytes);
    return (ssize_t)bytes;
}

off_t descriptor_seek(struct rank *rank, int descriptor, off_t offset, int whence)
{
    int target = descriptor_target(rank->process, descriptor);
    return is_terminal(target) || is_pipe(target) ? -ESPIPE : file_lseek(rank, target, offset, whence);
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
    if (is_pipe(target))
        return pipe_flags(rank, target);
    return !is_terminal(target) ? file_flags(rank, target) : target == STDIN_FILENO ? O_RDONLY : O_WRONLY;
}

#define TARGET descriptor_target(rank->process, descriptor)
#define IF_A_FILE(error, result) (is_terminal(TARGET) || is_pipe(TARGET) ? -(error) : (result))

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
    IF_A_FILE(ESPIPE, file_pread(rank, TARGET, to, bytes, at)))
LIBC_SYSTEM(ssize_t, pwrite, (int descriptor, const void *from, size_t bytes, off_t at),
    IF_A_FILE(ESPIPE, file_pwrite(rank, TARGET, from, bytes, at)))
LIBC_SYSTEM(off_t, lseek, (int descriptor, off_t offset, int whence), descriptor_seek(rank, descriptor, offset, whence))
LIBC_SYSTEM(int, ftruncate, (int descriptor, off_t length), IF_A_FILE(EINVAL, file_ftruncate(rank, TARGET, length)))
LIBC_SYSTEM(int, fsync, (int descriptor), IF_A_FILE(EINVAL, file_fsync(rank, TARGET)))
LIBC_SYSTEM(int, dup, (int descriptor), install(rank, copy_target(rank, descriptor), 0))
LIBC_SYSTEM(int, dup2, (int descriptor, int wanted), descriptor_dup2(rank, descriptor, wanted))
LIBC_SYSTEM(int, dup3, (int descriptor, int wanted, int flags),
    descriptor_set_close_on_exec(rank->process, descriptor_dup2(rank, descriptor, wanted), flags & O_CLOEXEC))
LIBC_SYSTEM(int, pipe, (int *ends), descriptor_pipe(rank, ends, 0))
LIBC_SYSTEM(int, pipe2, (int *ends, int flags), descriptor_pipe(rank, ends, flags))
LIBC_SYSTEM(int, ioctl, (int descriptor), TARGET < 0 ? -EBADF : -ENOTTY)
LIBC_SYSTEM(int, flock, (int descriptor), TARGET < 0 ? -EBADF : -ENOLCK)
/* clang-format on */

LIBC_ALIAS(fdatasync, fsync);
LIBC_ALIAS(lockf, flock);
LIBC_ALIAS(tcgetattr, ioctl);
LIBC_ALIAS(tcsetattr, ioctl);
LIBC_ALIAS(tcflush, ioctl);
LIBC_ALIAS(tcdrain, ioctl);
LIBC_ALIAS(tcgetpgrp, ioctl);
LIBC_ALIAS(tcsetpgrp, ioctl);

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
    return -IF_A_FILE(ESPIPE, file_extend(rank, TARGET, offset + bytes));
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
    if ((command == F_DUPFD || command == F_DUPFD_CLOEXEC) && argument >= 0)
        return descriptor_set_close_on_exec(rank->process,
                                            install(rank, copy_target(rank, descriptor), argument),
                                            command == F_DUPFD_CLOEXEC);
    if (command == F_GETFD)
        return closes_on_exec(rank->process, descriptor) ? FD_CLOEXEC : 0;
    if (command == F_SETFD)
        descriptor_set_close_on_exec(rank->process, descriptor, argument & FD_CLOEXEC);
    else if (command == F_SETFL && is_pipe(TARGET))
        pipe_set_flags(rank, TARGET, argument);
    else
        return -EINVAL;
    return 0;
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
