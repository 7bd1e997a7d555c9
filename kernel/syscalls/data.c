/* The system calls that take a descriptor. */
#include "kernel/syscalls/descriptors.h"
#include "kernel/syscalls/file.h"
#include "pe/guarded.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Its `host.file` is NULL if the descriptor is not open. */
static struct system_call *begin(struct rank *rank, int descriptor)
{
    struct system_call *call = call_begin(rank);
    struct host_file *file = descriptor_file(rank, descriptor);
    if (file) {
        call->host.file = host_file_ref(file);
        call->request.file = file->key;
    }
    return call;
}

static int64_t make(struct system_call *call, enum file_service service,
                    void (*action)(struct host_call *call))
{
    return call->host.file ? call_make(call, service, action) : -EBADF;
}

int file_close(struct rank *rank, int descriptor)
{
    struct system_call *call = begin(rank, descriptor);
    if (call->host.file)
        descriptor_set(rank, descriptor, NULL);
    return (int)call_end(call, make(call, FILE_CLOSE, host_nothing), "close(%d)", descriptor);
}

static int64_t read_piece(struct system_call *call, char *buffer)
{
    int64_t result = call_make(call, FILE_READ, host_read);
    if (result > 0 && call->host.file->is_random)
        random_fill(&call->rank->entropy, call->host.data, (size_t)result);
    return result > 0 && !guarded_copy(buffer, call->host.data, result) ? -EFAULT : result;
}

static int64_t write_piece(struct system_call *call, const char *buffer)
{
    call->host.data = g_malloc(call->host.bytes);
    if (!guarded_copy(call->host.data, buffer, call->host.bytes))
        return -EFAULT;
    return call_make(call, FILE_WRITE, host_write);
}

/* One request a stripe, in turn. Advances *offset. */
static int64_t move_pieces(struct system_call *call, char *buffer, int64_t bytes, int64_t *offset,
                           bool writes)
{
    int64_t moved = 0;
    while (moved < bytes) {
        int64_t wanted = MIN(bytes - moved, FILE_STRIPE_BYTES);
        call->request.offset = call->host.offset = *offset;
        call->request.bytes = call->host.bytes = wanted;
        int64_t result = writes ? write_piece(call, buffer + moved) : read_piece(call, buffer + moved);
        g_clear_pointer(&call->host.data, g_free);
        if (result < 0)
            return moved ? moved : result;
        moved += result;
        *offset = call->host.offset + result;
        if (result < wanted)
            break;
    }
    return moved;
}

/* `offset` is NULL for the file's own. */
static int64_t move(struct system_call *call, void *buffer, size_t bytes, int64_t *offset, bool writes)
{
    struct host_file *file = call->host.file;
    if (!file || (file->flags & O_ACCMODE) == (writes ? O_RDONLY : O_WRONLY))
        return -EBADF;
    offset = offset ? offset : &file->offset;
    if (*offset < 0 || bytes > (size_t)(INT64_MAX - *offset))
        return -EINVAL;
    return move_pieces(call, buffer, (int64_t)bytes, offset, writes);
}

ssize_t file_read(struct rank *rank, int descriptor, void *buffer, size_t bytes)
{
    struct system_call *call = begin(rank, descriptor);
    return call_end(call, move(call, buffer, bytes, NULL, false), "read(%d, %zu)", descriptor, bytes);
}

ssize_t file_write(struct rank *rank, int descriptor, const void *buffer, size_t bytes)
{
    struct system_call *call = begin(rank, descriptor);
    return call_end(call, move(call, (void *)buffer, bytes, NULL, true), "write(%d, %zu)", descriptor, bytes);
}

ssize_t file_pread(struct rank *rank, int descriptor, void *buffer, size_t bytes, off_t offset)
{
    struct system_call *call = begin(rank, descriptor);
    return call_end(call, move(call, buffer, bytes, &(int64_t){offset}, false), "pread(%d, %zu, %jd)",
                    descriptor, bytes, (intmax_t)offset);
}

ssize_t file_pwrite(struct rank *rank, int descriptor, const void *buffer, size_t bytes, off_t offset)
{
    struct system_call *call = begin(rank, descriptor);
    return call_end(call, move(call, (void *)buffer, bytes, &(int64_t){offset}, true), "pwrite(%d, %zu, %jd)",
                    descriptor, bytes, (intmax_t)offset);
}

int file_ftruncate(struct rank *rank, int descriptor, off_t length)
{
    struct system_call *call = begin(rank, descriptor);
    call->host.offset = length;
    return (int)call_end(call, make(call, FILE_CHANGE, host_truncate), "ftruncate(%d, %jd)", descriptor,
                         (intmax_t)length);
}

int file_extend(struct rank *rank, int descriptor, off_t length)
{
    struct system_call *call = begin(rank, descriptor);
    call->host.offset = length;
    return (int)call_end(call, make(call, FILE_CHANGE, host_extend), "posix_fallocate(%d, %jd)", descriptor,
                         (intmax_t)length);
}

/* It goes to the emulated disk and back. The host's is left alone. */
int file_fsync(struct rank *rank, int descriptor)
{
    struct system_call *call = begin(rank, descriptor);
    return (int)call_end(call, make(call, FILE_WRITE, host_nothing), "fsync(%d)", descriptor);
}

int file_fstat(struct rank *rank, int descriptor, struct stat *status)
{
    struct system_call *call = begin(rank, descriptor);
    int64_t result = make(call, FILE_STAT, host_stat);
    if (result == 0 && !guarded_copy(status, &call->host.status, sizeof *status))
        result = -EFAULT;
    return (int)call_end(call, result, "fstat(%d)", descriptor);
}

/* Only the file server knows where the end is. */
static int64_t seek(struct system_call *call, int64_t offset, int whence)
{
    struct host_file *file = call->host.file;
    if (!file)
        return -EBADF;
    if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END)
        return -EINVAL;
    int64_t result = whence == SEEK_END ? call_make(call, FILE_STAT, host_stat) : 0;
    if (result < 0)
        return result;
    int64_t base = whence == SEEK_END ? file->size : whence == SEEK_CUR ? file->offset : 0;
    if (__builtin_add_overflow(base, offset, &result) || result < 0)
        return -EINVAL;
    return file->offset = result;
}

off_t file_lseek(struct rank *rank, int descriptor, off_t offset, int whence)
{
    struct system_call *call = begin(rank, descriptor);
    return call_end(call, seek(call, offset, whence), "lseek(%d, %jd, %d)", descriptor, (intmax_t)offset,
                    whence);
}
