#include "kernel/syscalls/host.h"

#include "kernel/syscalls/undo.h"
#include "pe/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { BLOCK_BYTES = 4096, SECTOR_BYTES = 512 };

struct host {
    GHashTable *inodes; /* of struct inode */
    int64_t met, open, most_open;
};

struct inode {
    uint64_t device, host_number;
    int64_t number;
    time_ns changed_ns;
};

#define AUTO_REQUEST __attribute__((cleanup(uv_fs_req_cleanup))) uv_fs_t

static unsigned hash_inode(const void *inode)
{
    return (unsigned)((const struct inode *)inode)->host_number;
}

static int same_inode(const void *a, const void *b)
{
    const struct inode *x = a, *y = b;
    return x->device == y->device && x->host_number == y->host_number;
}

struct host *host_new(int64_t most_open)
{
    struct host host = {g_hash_table_new_full(hash_inode, same_inode, g_free, NULL), .most_open = most_open};
    return g_memdup2(&host, sizeof host);
}

void host_free(struct host *host)
{
    g_assert(host->open == 0);
    g_hash_table_unref(host->inodes);
    g_free(host);
}

struct host_file *host_file_ref(struct host_file *file)
{
    file->references++;
    return file;
}

void host_file_unref(void *data)
{
    struct host_file *file = data;
    if (!file || --file->references)
        return;
    close(file->descriptor);
    file->host->open--;
    g_free(file);
}

void host_call_clear(struct host_call *call)
{
    host_file_unref(call->file);
    g_free(call->path);
    g_free(call->second_path);
    g_free(call->data);
    g_strfreev(call->names);
}

static uv_loop_t *loop_of(const struct host_call *call)
{
    return pe_loop(call->pe);
}

/* Of the call's file, or else of its path. */
static int look(const struct host_call *call, bool follow, uv_stat_t *status)
{
    AUTO_REQUEST request;
    int result = call->file ? uv_fs_fstat(loop_of(call), &request, call->file->descriptor, NULL)
                            : (follow ? uv_fs_stat : uv_fs_lstat)(loop_of(call), &request, call->path, NULL);
    *status = result < 0 ? (uv_stat_t){0} : request.statbuf;
    if (call->file)
        call->file->size = (int64_t)status->st_size;
    return result;
}

static struct inode *inode_of(struct host *host, const uv_stat_t *status)
{
    struct inode key = {status->st_dev, status->st_ino}, *inode = g_hash_table_lookup(host->inodes, &key);
    if (!inode) {
        key.number = ++host->met;
        g_hash_table_add(host->inodes, inode = g_memdup2(&key, sizeof key));
    }
    return inode;
}

/* The host may give a new file the number of one that was removed, so a new file always starts afresh. */
static void note_change(struct host_call *call, bool is_new)
{
    uv_stat_t status;
    if (call->result < 0 || look(call, true, &status) < 0)
        return;
    if (is_new && call->is_exact_mode) {
        chmod(call->path, call->mode);
        undo_after(call->path, true);
    }
    if (is_new)
        g_hash_table_remove(call->host->inodes, &(struct inode){status.st_dev, status.st_ino});
    inode_of(call->host, &status)->changed_ns = call->pe->clock->now;
}

/* O_NONBLOCK, since a pipe without a writer would stop the whole emulator. */
static int open_descriptor(const struct host_call *call, int flags)
{
    AUTO_REQUEST request;
    bool may_change = flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC);
    if (may_change)
        undo_before(call->path, true);
    int result =
        uv_fs_open(loop_of(call), &request, call->path, flags | O_NONBLOCK | O_NOCTTY, (int)call->mode, NULL);
    if (may_change)
        undo_after(call->path, true);
    return result == -EMFILE ? -ENFILE : result;
}

void host_open(struct host_call *call)
{
    uv_stat_t status;
    bool is_new = call->flags & O_CREAT && look(call, true, &status) < 0;
    call->result = call->host->open < call->host->most_open ? open_descriptor(call, call->flags) : -ENFILE;
    if (call->result < 0)
        return;
    if ((call->flags & O_ACCMODE) == O_RDONLY)
        input_note(call->path);
    call->host->open++;
    struct host_file file = {call->host, (int)call->result, call->flags, .references = 1};
    call->file = g_memdup2(&file, sizeof file);
    look(call, true, &status);
    call->file->seekable = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
    call->file->is_random =
        S_ISCHR(status.st_mode) && (status.st_rdev == makedev(1, 8) || status.st_rdev == makedev(1, 9));
    if (is_new || call->flags & O_TRUNC)
        note_change(call, is_new);
}

void host_nothing(struct host_call *call)
{
    call->result = 0;
}

void host_read(struct host_call *call)
{
    AUTO_REQUEST request;
    uv_buf_t buffer = uv_buf_init(call->data = g_malloc(MAX(1, call->bytes)), (unsigned)call->bytes);
    call->result = uv_fs_read(loop_of(call), &request, call->file->descriptor, &buffer, 1,
                              call->file->seekable ? call->offset : -1, NULL);
}

void host_write(struct host_call *call)
{
    AUTO_REQUEST request;
    uv_buf_t buffer = uv_buf_init(call->data, (unsigned)call->bytes);
    undo_before_write(call->file->descriptor);
    call->result = uv_fs_write(loop_of(call), &request, call->file->descriptor, &buffer, 1,
                               call->file->seekable ? call->offset : -1, NULL);
    undo_after_write(call->file->descriptor);
    note_change(call, false);
    if (call->result >= 0 && call->file->flags & O_APPEND)
        call->offset = MAX(0, call->file->size - call->result);
}

void host_truncate(struct host_call *call)
{
    int descriptor = call->file ? call->file->descriptor : open_descriptor(call, O_WRONLY);
    call->result = descriptor;
    if (descriptor < 0)
        return;
    AUTO_REQUEST request;
    undo_before_write(descriptor);
    call->result = uv_fs_ftruncate(loop_of(call), &request, descriptor, call->offset, NULL);
    undo_after_write(descriptor);
    if (!call->file)
        close(descriptor);
    note_change(call, false);
}

void host_extend(struct host_call *call)
{
    uv_stat_t status;
    if ((call->result = look(call, true, &status)) == 0 && call->file->size < call->offset)
        host_truncate(call);
}

static void report_status(struct host_call *call, bool follow)
{
    uv_stat_t status;
    if ((call->result = look(call, follow, &status)) < 0)
        return;
    const struct inode *inode = inode_of(call->host, &status);
    struct timespec changed = {inode->changed_ns / SECOND, inode->changed_ns % SECOND};
    off_t size = S_ISDIR(status.st_mode) ? BLOCK_BYTES : (off_t)status.st_size;
    call->status = (struct stat){.st_dev = 1,
                                 .st_ino = inode->number,
                                 .st_mode = status.st_mode,
                                 .st_nlink = S_ISDIR(status.st_mode) ? 1 : status.st_nlink,
                                 .st_uid = status.st_uid,
                                 .st_gid = status.st_gid,
                                 .st_size = size,
                                 .st_blksize = BLOCK_BYTES,
                                 .st_blocks = (size + SECTOR_BYTES - 1) / SECTOR_BYTES,
                                 .st_atim = changed,
                                 .st_mtim = changed,
                                 .st_ctim = changed};
}

void host_stat(struct host_call *call)
{
    report_status(call, true);
}

void host_lstat(struct host_call *call)
{
    report_status(call, false);
}

void host_access(struct host_call *call)
{
    AUTO_REQUEST request;
    call->result = uv_fs_access(loop_of(call), &request, call->path, (int)call->mode, NULL);
}

void host_chmod(struct host_call *call)
{
    AUTO_REQUEST request;
    undo_before(call->path, true);
    call->result = uv_fs_chmod(loop_of(call), &request, call->path, (int)call->mode, NULL);
    undo_after(call->path, true);
}

void host_unlink(struct host_call *call)
{
    AUTO_REQUEST request;
    undo_before(call->path, false);
    call->result = uv_fs_unlink(loop_of(call), &request, call->path, NULL);
    undo_after(call->path, false);
}

void host_rename(struct host_call *call)
{
    AUTO_REQUEST request;
    undo_before(call->path, false);
    undo_before(call->second_path, false);
    call->result = uv_fs_rename(loop_of(call), &request, call->path, call->second_path, NULL);
    if (call->result == 0)
        undo_after_rename(call->path, call->second_path);
}

void host_mkdir(struct host_call *call)
{
    AUTO_REQUEST request;
    undo_before(call->path, false);
    call->result = uv_fs_mkdir(loop_of(call), &request, call->path, (int)call->mode, NULL);
    undo_after(call->path, false);
    note_change(call, true);
}

void host_rmdir(struct host_call *call)
{
    AUTO_REQUEST request;
    undo_before(call->path, false);
    call->result = uv_fs_rmdir(loop_of(call), &request, call->path, NULL);
    undo_after(call->path, false);
}

void host_link(struct host_call *call)
{
    AUTO_REQUEST request;
    undo_before(call->path, false);
    call->result = uv_fs_link(loop_of(call), &request, call->second_path, call->path, NULL);
    undo_after(call->path, false);
}

void host_symlink(struct host_call *call)
{
    AUTO_REQUEST request;
    undo_before(call->path, false);
    call->result = uv_fs_symlink(loop_of(call), &request, call->second_path, call->path, 0, NULL);
    undo_after(call->path, false);
}

void host_touch(struct host_call *call)
{
    uv_stat_t status;
    if ((call->result = look(call, true, &status)) == 0)
        inode_of(call->host, &status)->changed_ns = call->offset;
}

void host_readlink(struct host_call *call)
{
    AUTO_REQUEST request;
    if ((call->result = uv_fs_readlink(loop_of(call), &request, call->path, NULL)) == 0)
        call->second_path = g_strdup(request.ptr);
}

void host_realpath(struct host_call *call)
{
    AUTO_REQUEST request;
    if ((call->result = uv_fs_realpath(loop_of(call), &request, call->path, NULL)) == 0)
        call->second_path = g_strdup(request.ptr);
}

/* Only a directory that may be searched has a "." in it. */
void host_find_directory(struct host_call *call)
{
    g_autofree char *inside = g_strconcat(call->path, *call->path ? "/." : "", NULL);
    AUTO_REQUEST search;
    if ((call->result = uv_fs_access(loop_of(call), &search, inside, X_OK, NULL)) < 0)
        return;
    host_realpath(call);
}

/* libuv sorts the names by their bytes. */
void host_list(struct host_call *call)
{
    AUTO_REQUEST request;
    if ((call->result = uv_fs_scandir(loop_of(call), &request, call->path, 0, NULL)) < 0)
        return;
    char **name = call->names = g_new0(char *, call->result + 1);
    for (uv_dirent_t entry; uv_fs_scandir_next(&request, &entry) == 0;)
        *name++ = g_strdup(entry.name);
}
