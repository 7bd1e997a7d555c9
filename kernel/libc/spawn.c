/* posix_spawn, and system and popen, which are built on it. None of them copies its caller's memory. */
#include "kernel/libc/descriptors.h"
#include "kernel/libc/exec.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum action_kind { ACTION_OPEN, ACTION_CLOSE, ACTION_DUP, ACTION_CHDIR };

struct file_action {
    enum action_kind kind;
    int descriptor, source, flags;
    mode_t mode;
    char path[PATH_MAX];
};

/* What a posix_spawn_file_actions_t holds. The list is in the program's heap. */
struct file_actions {
    struct file_action *list;
    unsigned count;
};

struct spawn_plan {
    const struct file_actions *actions;
    posix_spawnattr_t attributes;
};

LIBC(int, posix_spawn_file_actions_init, (struct file_actions * actions))
{
    *actions = (struct file_actions){0};
    return 0;
}

LIBC(int, posix_spawn_file_actions_destroy, (struct file_actions * actions))
{
    t3e_libc_free(actions->list);
    return t3e_libc_posix_spawn_file_actions_init(actions);
}

static int add_action(struct file_actions *actions, struct file_action *action, const char *path)
{
    if (action->descriptor < 0 || action->descriptor >= FILE_MOST_DESCRIPTORS || action->source < 0)
        return EBADF;
    if (g_strlcpy(action->path, path, sizeof action->path) >= sizeof action->path)
        return ENAMETOOLONG;
    struct file_action *list = t3e_libc_realloc(actions->list, (actions->count + 1) * sizeof *list);
    if (!list)
        return ENOMEM;
    list[actions->count++] = *action;
    actions->list = list;
    return 0;
}

LIBC(int, posix_spawn_file_actions_addopen,
     (struct file_actions * actions, int descriptor, const char *path, int flags, mode_t mode))
{
    return add_action(actions, &(struct file_action){ACTION_OPEN, descriptor, 0, flags, mode}, path);
}

LIBC(int, posix_spawn_file_actions_addclose, (struct file_actions * actions, int descriptor))
{
    return add_action(actions, &(struct file_action){ACTION_CLOSE, descriptor}, "");
}

LIBC(int, posix_spawn_file_actions_adddup2, (struct file_actions * actions, int source, int descriptor))
{
    return add_action(actions, &(struct file_action){ACTION_DUP, descriptor, source}, "");
}

LIBC(int, posix_spawn_file_actions_addchdir_np, (struct file_actions * actions, const char *path))
{
    return add_action(actions, &(struct file_action){ACTION_CHDIR}, path);
}

static int take_action(struct rank *rank, const struct file_action *action)
{
    if (action->kind == ACTION_CHDIR)
        return file_chdir(rank, action->path);
    if (action->kind == ACTION_CLOSE) {
        descriptor_close(rank, action->descriptor);
        return 0;
    }
    bool opens = action->kind == ACTION_OPEN;
    int source = opens ? descriptor_open(rank, action->path, action->flags, action->mode) : action->source;
    int result = descriptor_dup2(rank, source, action->descriptor);
    descriptor_set_close_on_exec(rank->process, result, false);
    if (opens && source != action->descriptor)
        descriptor_close(rank, source);
    return result;
}

bool spawn_take_actions(struct rank *rank, const GArray *actions)
{
    SYSTEM_CALL("posix_spawn");
    for (unsigned i = 0; i < actions->len; i++) {
        if (take_action(rank, &g_array_index(actions, struct file_action, i)) < 0)
            return false;
    }
    return true;
}

static void prepare_child(struct proc *child, const void *data)
{
    const struct spawn_plan *plan = data;
    const posix_spawnattr_t *attributes = &plan->attributes;
    short flags;
    sigset_t mask, defaults;
    posix_spawnattr_getflags(attributes, &flags);
    posix_spawnattr_getsigmask(attributes, &mask);
    posix_spawnattr_getsigdefault(attributes, &defaults);
    if (flags & POSIX_SPAWN_SETPGROUP)
        posix_spawnattr_getpgroup(attributes, &child->group);
    if (!child->group || flags & POSIX_SPAWN_SETSID)
        child->group = child->pid;
    if (flags & POSIX_SPAWN_SETSID)
        child->session = child->pid;
    signals_arrange(child->rank->process, flags & POSIX_SPAWN_SETSIGMASK ? &mask : NULL,
                    flags & POSIX_SPAWN_SETSIGDEF ? &defaults : NULL);
    if (plan->actions) {
        child->spawn_actions = g_array_new(false, false, sizeof(struct file_action));
        g_array_append_vals(child->spawn_actions, plan->actions->list, plan->actions->count);
    }
}

static pid_t spawn(struct rank *rank, struct exec_request request, const struct file_actions *actions,
                   const posix_spawnattr_t *attributes)
{
    struct spawn_plan plan = {actions, attributes ? *attributes : (posix_spawnattr_t){0}};
    request.forks = true;
    request.prepare = prepare_child;
    request.plan = &plan;
    return exec_program(rank, &request);
}

static int spawn_result(pid_t result, pid_t *pid)
{
    if (pid && result > 0)
        *pid = result;
    return result < 0 ? -result : 0;
}

LIBC(int, posix_spawn,
     (pid_t * pid, const char *path, const struct file_actions *actions, const posix_spawnattr_t *attributes,
      char *const *arguments, char *const *environment))
{
    struct exec_request request = {path, arguments, environment};
    return spawn_result(spawn(SYSTEM_CALL("posix_spawn"), request, actions, attributes), pid);
}

LIBC(int, posix_spawnp,
     (pid_t * pid, const char *path, const struct file_actions *actions, const posix_spawnattr_t *attributes,
      char *const *arguments, char *const *environment))
{
    struct exec_request request = {path, arguments, environment, .searches = true};
    return spawn_result(spawn(SYSTEM_CALL("posix_spawnp"), request, actions, attributes), pid);
}

static pid_t start_shell(struct rank *rank, const char *command, const struct file_actions *actions)
{
    char *arguments[] = {"sh", "-c", (char *)command, NULL};
    return spawn(rank, (struct exec_request){"/bin/sh", arguments, *rank->image.abi.environment}, actions,
                 NULL);
}

static int await_shell(struct rank *rank, pid_t pid)
{
    int status = 0;
    pid_t result = pid;
    while (pid > 0 && (result = wait_for_child(rank, pid, &status, 0, NULL)) == -EINTR)
        continue;
    return posix_result(result) < 0 ? -1 : status;
}

LIBC(int, system, (const char *command))
{
    struct rank *rank = SYSTEM_CALL("system");
    return command ? await_shell(rank, start_shell(rank, command, NULL)) : exec_has_shell(rank);
}

LIBC(FILE *, popen, (const char *command, const char *mode))
{
    struct rank *rank = SYSTEM_CALL("popen");
    int ends[2], own = *mode == 'w';
    if (posix_result(*mode == 'r' || *mode == 'w' ? descriptor_pipe(rank, ends, O_CLOEXEC) : -EINVAL) < 0)
        return NULL;
    /* The end for reading is the child's descriptor 0, or that for writing is its 1. */
    struct file_actions actions = {&(struct file_action){ACTION_DUP, !own, ends[!own]}, 1};
    pid_t pid = start_shell(rank, command, &actions);
    descriptor_close(rank, ends[!own]);
    if (pid < 0)
        descriptor_close(rank, ends[own]);
    if (posix_result(pid) < 0)
        return NULL;
    struct process *process = rank->process;
    process->shells = process->shells ? process->shells : g_new0(pid_t, FILE_MOST_DESCRIPTORS);
    process->shells[ends[own]] = pid;
    return t3e_libc_fdopen(ends[own], own ? "w" : "r");
}

LIBC(int, pclose, (FILE * file))
{
    pid_t *shells = current_process()->shells;
    int descriptor = t3e_libc_fileno(file);
    pid_t pid = shells && descriptor >= 0 ? shells[descriptor] : 0;
    if (pid)
        shells[descriptor] = 0;
    t3e_libc_fclose(file);
    return await_shell(SYSTEM_CALL("pclose"), pid ? pid : -ECHILD);
}
