/* The system calls that take a path. */
#include "kernel/syscalls/descriptors.h"
#include "kernel/syscalls/file.h"
#include "pe/guarded.h"
#include "pe/random.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

enum { FIRST_UMASK = 022 };

/* Returns 0 or -errno. A byte at a time, since what follows the end may not be mapped. */
static int copy_text(const char *path, char **copy)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (char byte;; g_string_append_c(text, byte)) {
        if (!path || !guarded_copy(&byte, path + text->len, 1))
            return -EFAULT;
        if (!byte)
            break;
        if (text->len == PATH_MAX - 1)
            return -ENAMETOOLONG;
    }
    *copy = g_strdup(text->str);
    return 0;
}

static int copy_path(struct rank *rank, const char *path, char **copy)
{
    g_autofree char *text = NULL;
    int result = copy_text(path, &text);
    if (result < 0)
        return result;
    const char *directory = *text == '/' || !*text ? NULL : assistant_state(rank)->directory;
    if (g_str_equal(text, "/proc/self/exe"))
        *copy = g_canonicalize_filename(rank->image.program->path, NULL);
    else
        *copy = directory ? g_strconcat(directory, "/", text, NULL) : g_strdup(text);
    return 0;
}

bool file_is_taken(struct rank *rank, const char *path)
{
    g_autofree char *whole = NULL;
    return copy_path(rank, path, &whole) == 0 && g_file_test(whole, G_FILE_TEST_EXISTS);
}

static void set_new_mode(struct system_call *call, mode_t mode)
{
    const struct client_rank *state = assistant_state(call->rank);
    call->host.mode = mode & ~(state->has_umask ? state->umask : FIRST_UMASK);
    call->host.is_exact_mode = state->has_umask;
}

mode_t file_umask(struct rank *rank, mode_t mask)
{
    struct client_rank *state = assistant_state(rank);
    mode_t old = state->has_umask ? state->umask : FIRST_UMASK;
    state->has_umask = true;
    state->umask = mask & 0777;
    return old;
}

/* Only the last part of the name counts, so that times do not depend on the folder in which t3e runs. */
static uint32_t key_of(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    struct random random = random_stream(0, name);
    return (uint32_t)random_next(&random);
}

static int64_t make(struct system_call *call, const char *path, enum file_service service,
                    void (*action)(struct host_call *call))
{
    int result = copy_path(call->rank, path, &call->host.path);
    if (result < 0)
        return result;
    call->request.file = key_of(call->host.path);
    return call_make(call, service, action);
}

static int end(struct system_call *call, int64_t result, const char *name)
{
    return (int)call_end(call, result, "%s(\"%s\")", name, call->host.path ? call->host.path : "");
}

static int simple(struct rank *rank, const char *name, const char *path, mode_t mode,
                  enum file_service service, void (*action)(struct host_call *call))
{
    struct system_call *call = call_begin(rank);
    call->host.mode = mode;
    return end(call, make(call, path, service, action), name);
}

int file_open(struct rank *rank, const char *path, int flags, mode_t mode)
{
    struct system_call *call = call_begin(rank);
    call->host.flags = flags;
    set_new_mode(call, mode);
    int descriptor = descriptor_find_free(rank);
    int64_t result = descriptor < 0 ? descriptor : make(call, path, FILE_OPEN, host_open);
    if (result == -ENFILE)
        rank_warn(rank, "ENFILE",
                  "it cannot open %s: the host has no more open files for t3e; raise 'ulimit -n'",
                  call->host.path);
    if (result < 0)
        return end(call, result, "open");
    if (g_str_has_prefix(call->host.path, "/proc/") || g_str_has_prefix(call->host.path, "/sys/"))
        rank_warn(rank, "/proc", "%s describes the host, not the PE, and may differ from run to run",
                  call->host.path);
    call->host.file->key = call->request.file;
    descriptor_set(rank, descriptor, call->host.file);
    return end(call, descriptor, "open");
}

static int status_of(struct rank *rank, const char *name, const char *path, struct stat *status,
                     void (*action)(struct host_call *call))
{
    struct system_call *call = call_begin(rank);
    int64_t result = make(call, path, FILE_STAT, action);
    if (result == 0 && !guarded_copy(status, &call->host.status, sizeof *status))
        result = -EFAULT;
    return end(call, result, name);
}

int file_stat(struct rank *rank, const char *path, struct stat *status)
{
    return status_of(rank, "stat", path, status, host_stat);
}

int file_lstat(struct rank *rank, const char *path, struct stat *status)
{
    return status_of(rank, "lstat", path, status, host_lstat);
}

int file_access(struct rank *rank, const char *path, int mode)
{
    return simple(rank, "access", path, mode, FILE_STAT, host_access);
}

int file_chmod(struct rank *rank, const char *path, mode_t mode)
{
    return simple(rank, "chmod", path, mode, FILE_CHANGE, host_chmod);
}

int file_unlink(struct rank *rank, const char *path)
{
    return simple(rank, "unlink", path, 0, FILE_CHANGE, host_unlink);
}

int file_mkdir(struct rank *rank, const char *path, mode_t mode)
{
    struct system_call *call = call_begin(rank);
    set_new_mode(call, mode);
    return end(call, make(call, path, FILE_CHANGE, host_mkdir), "mkdir");
}

int file_rmdir(struct rank *rank, const char *path)
{
    return simple(rank, "rmdir", path, 0, FILE_CHANGE, host_rmdir);
}

int file_truncate(struct rank *rank, const char *path, off_t length)
{
    struct system_call *call = call_begin(rank);
    call->host.offset = length;
    return end(call, make(call, path, FILE_CHANGE, host_truncate), "truncate");
}

int file_rename(struct rank *rank, const char *from, const char *to)
{
    struct system_call *call = call_begin(rank);
    int result = copy_path(rank, to, &call->host.second_path);
    return end(call, result < 0 ? result : make(call, from, FILE_CHANGE, host_rename), "rename");
}

int file_link(struct rank *rank, const char *old, const char *path)
{
    struct system_call *call = call_begin(rank);
    int result = copy_path(rank, old, &call->host.second_path);
    return end(call, result < 0 ? result : make(call, path, FILE_CHANGE, host_link), "link");
}

int file_symlink(struct rank *rank, const char *text, const char *path)
{
    struct system_call *call = call_begin(rank);
    int result = copy_text(text, &call->host.second_path);
    return end(call, result < 0 ? result : make(call, path, FILE_CHANGE, host_symlink), "symlink");
}

int file_touch(struct rank *rank, const char *path, time_ns changed_ns)
{
    struct system_call *call = call_begin(rank);
    call->host.offset = changed_ns;
    return end(call, make(call, path, FILE_CHANGE, host_touch), "utime");
}

/* copy_path has already followed /proc/self/exe. */
ssize_t file_readlink(struct rank *rank, const char *path, char *buffer, size_t bytes)
{
    struct system_call *call = call_begin(rank);
    int64_t result =
        make(call, path, FILE_STAT, g_strcmp0(path, "/proc/self/exe") ? host_readlink : host_realpath);
    if (result == 0) {
        result = (int64_t)MIN(bytes, strlen(call->host.second_path));
        result = guarded_copy(buffer, call->host.second_path, result) ? result : -EFAULT;
    }
    return end(call, result, "readlink");
}

int file_realpath(struct rank *rank, const char *path, char *buffer)
{
    struct system_call *call = call_begin(rank);
    int64_t result = make(call, path, FILE_STAT, host_realpath);
    if (result == 0 && !guarded_copy(buffer, call->host.second_path, strlen(call->host.second_path) + 1))
        result = -EFAULT;
    return end(call, result, "realpath");
}

int file_chdir(struct rank *rank, const char *path)
{
    struct system_call *call = call_begin(rank);
    int64_t result = make(call, path, FILE_STAT, host_find_directory);
    if (result == 0) {
        struct client_rank *state = assistant_state(rank);
        g_free(state->directory);
        state->directory = g_steal_pointer(&call->host.second_path);
    }
    return end(call, result, "chdir");
}

int file_list(struct rank *rank, const char *path, char ***names)
{
    struct system_call *call = call_begin(rank);
    int64_t result = make(call, path, FILE_OPEN, host_list);
    *names = g_steal_pointer(&call->host.names);
    return end(call, result, "opendir");
}

int file_getcwd(struct rank *rank, char *buffer, size_t bytes)
{
    const char *own = assistant_state(rank)->directory;
    g_autofree char *directory = own ? g_strdup(own) : g_get_current_dir();
    size_t length = strlen(directory) + 1;
    assistant_charge(rank);
    if (length > bytes)
        return -ERANGE;
    return guarded_copy(buffer, directory, length) ? (int)length : -EFAULT;
}
