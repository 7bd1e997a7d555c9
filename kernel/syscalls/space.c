#include "kernel/syscalls/space.h"

#include <errno.h>
#include <fcntl.h>

static int64_t size_at(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

/* Of the files that the call may change. */
static int64_t size_of(const struct host_call *call, bool renames)
{
    struct stat status;
    if (call->path)
        return size_at(call->path) + (renames ? size_at(call->second_path) : 0);
    return fstat(call->file->descriptor, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

void space_act(struct io *io, struct host_call *call, void (*action)(struct host_call *call))
{
    bool renames = action == host_rename, writes = action == host_write;
    bool resizes = writes || renames || action == host_truncate || action == host_extend ||
                   action == host_unlink || action == host_link ||
                   (action == host_open && call->flags & O_TRUNC);
    int64_t before = resizes ? size_of(call, renames) : -1;
    if (writes && before >= 0) {
        int64_t growth = call->file->flags & O_APPEND ? call->bytes : call->offset + call->bytes - before;
        if (growth > 0 && MIN(growth, call->bytes) > io->capacity_bytes - io->used_bytes) {
            call->result = -ENOSPC;
            return;
        }
    }
    action(call);
    if (before < 0)
        return;
    /* A hole takes no room, so one call adds at most what it writes. */
    int64_t growth = MIN(size_of(call, renames) - before, writes ? call->bytes : 0);
    io->used_bytes = MAX(0, io->used_bytes + growth);
}
