/* What system calls do to the host's files. Each action runs on the file server's loop and is complete when
 * it returns. What would differ between two runs on the host (inode numbers, times) is replaced. */
#pragma once

#include "pe/pe.h"

#include <sys/stat.h>

struct host;

/* An open file, which descriptors and calls share by reference. */
struct host_file {
    struct host *host;
    int descriptor, flags;
    int32_t references;
    uint32_t key; /* from its name */
    bool seekable;
    bool is_random; /* such as /dev/urandom */
    int64_t offset;
    int64_t size; /* as last seen */
};

/* Arguments and results. It owns what it points to, but for `host` and `pe`. */
struct host_call {
    struct host *host;
    struct pe *pe;
    char *path, *second_path;
    struct host_file *file; /* without one, an action uses `path` */
    int flags;
    mode_t mode;
    bool is_exact_mode; /* a new file gets `mode` whatever the host's umask */
    int64_t offset, bytes;
    char *data;
    struct stat status;
    char **names;
    int64_t result; /* or -errno */
};

/* Every file must be closed before it is freed. */
struct host *host_new(int64_t most_open);
void host_free(struct host *host);

struct host_file *host_file_ref(struct host_file *file);
void host_file_unref(void *file); /* takes NULL too */
void host_call_clear(struct host_call *call);

void host_open(struct host_call *call);
void host_nothing(struct host_call *call);
void host_read(struct host_call *call);
void host_write(struct host_call *call); /* leaves in `offset` where the data went */
void host_truncate(struct host_call *call);
void host_extend(struct host_call *call);
void host_stat(struct host_call *call);
void host_lstat(struct host_call *call);
void host_access(struct host_call *call);
void host_chmod(struct host_call *call);
void host_unlink(struct host_call *call);
void host_rename(struct host_call *call);
void host_mkdir(struct host_call *call);
void host_rmdir(struct host_call *call);
void host_link(struct host_call *call);    /* `path` becomes another name of `second_path` */
void host_symlink(struct host_call *call); /* `path` becomes a link that holds `second_path` */
void host_touch(struct host_call *call);   /* `offset` is the time */

/* These three leave their answers in `second_path`. */
void host_readlink(struct host_call *call);
void host_realpath(struct host_call *call);
void host_find_directory(struct host_call *call);

void host_list(struct host_call *call);
