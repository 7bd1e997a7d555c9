/* A process's descriptors. Each stands for a stream of the terminal or for a descriptor of the file system
 * calls, so that dup2 and freopen can put either in any place. Results are those of POSIX, or -errno. */
#pragma once

#include "kernel/libc/pipes.h"
#include "kernel/libc/process.h"
#include "kernel/syscalls/file.h"

#include <fcntl.h>

/* What it stands for: a stream of the terminal below FILE_FIRST_DESCRIPTOR, a file from there up, an end of a
 * pipe from FIRST_PIPE_TARGET up, or -EBADF.
 */
int descriptor_target(const struct process *process, int descriptor);

static inline bool is_terminal(int target)
{
    return target >= 0 && target < FILE_FIRST_DESCRIPTOR;
}

/* For openat and its kin. No descriptor stands for a folder. */
#define AT(folder, path, call) ((folder) == AT_FDCWD || *(path) == '/' ? (call) : -ENOTSUP)

int descriptor_open(struct rank *rank, const char *path, int flags, mode_t mode);
int descriptor_close(struct rank *rank, int descriptor);
ssize_t descriptor_read(struct rank *rank, int descriptor, void *buffer, size_t bytes);
ssize_t descriptor_write(struct rank *rank, int descriptor, const void *buffer, size_t bytes);
off_t descriptor_seek(struct rank *rank, int descriptor, off_t offset, int whence);
int descriptor_dup2(struct rank *rank, int descriptor, int wanted);
int descriptor_flags(struct rank *rank, int descriptor);

int descriptor_pipe(struct rank *rank, int ends[2], int flags);

/* Passes the descriptor on, and does nothing if it is an error. */
int descriptor_set_close_on_exec(struct process *process, int descriptor, bool closes);
void descriptors_close_on_exec(struct rank *rank);

/* A new process gets all of its parent's. */
void descriptors_inherit(struct rank *rank, struct rank *parent);

/* Fills in the XXXXXX before the last `suffix_length` bytes of `pattern`, until `create` no longer gives
 * -EEXIST. Returns what that did give. */
int create_unique(struct rank *rank, char *pattern, int suffix_length, int flags,
                  int (*create)(struct rank *rank, const char *path, int flags));

/* Creates a file whose name is `pattern` with the XXXXXX before its last `suffix_length` bytes filled in. */
int descriptor_open_unique(struct rank *rank, char *pattern, int suffix_length, int flags);
