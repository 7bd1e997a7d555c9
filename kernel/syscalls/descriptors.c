/* Descriptors, and the calls that need no more than them. */
#include "kernel/syscalls/descriptors.h"

#include "kernel/syscalls/file.h"

#include <errno.h>
#include <fcntl.h>

static struct host_file *file_in(const GPtrArray *files, int descriptor)
{
    return files && (unsigned)descriptor < files->len ? files->pdata[descriptor] : NULL;
}

struct host_file *descriptor_file(struct rank *rank, int descriptor)
{
    return file_in(assistant_state(rank)->files, descriptor);
}

int descriptor_find_free(struct rank *rank)
{
    const GPtrArray *files = assistant_state(rank)->files;
    int descriptor = FILE_FIRST_DESCRIPTOR;
    while (file_in(files, descriptor))
        descriptor++;
    return descriptor < FILE_MOST_DESCRIPTORS ? descriptor : -EMFILE;
}

void descriptor_set(struct rank *rank, int descriptor, struct host_file *file)
{
    struct client_rank *state = assistant_state(rank);
    if (!state->files)
        state->files = g_ptr_array_new_with_free_func(host_file_unref);
    if ((unsigned)descriptor >= state->files->len)
        g_ptr_array_set_size(state->files, descriptor + 1);
    struct host_file *old = state->files->pdata[descriptor];
    state->files->pdata[descriptor] = file ? host_file_ref(file) : NULL;
    host_file_unref(old);
}

void files_inherit(struct rank *rank, struct rank *parent)
{
    const struct client_rank *from = assistant_state(parent);
    struct client_rank *to = assistant_state(rank);
    for (int i = 0; from->files && i < (int)from->files->len; i++)
        descriptor_set(rank, i, file_in(from->files, i));
    to->directory = g_strdup(from->directory);
    to->has_umask = from->has_umask;
    to->umask = from->umask;
}

int file_dup(struct rank *rank, int descriptor)
{
    struct host_file *file = descriptor_file(rank, descriptor);
    assistant_charge(rank);
    if (!file)
        return -EBADF;
    int copy = descriptor_find_free(rank);
    if (copy >= 0)
        descriptor_set(rank, copy, file);
    return copy;
}

int file_flags(struct rank *rank, int descriptor)
{
    const struct host_file *file = descriptor_file(rank, descriptor);
    return file ? file->flags & ~(O_CREAT | O_EXCL | O_TRUNC | O_NOCTTY | O_CLOEXEC) : -EBADF;
}
