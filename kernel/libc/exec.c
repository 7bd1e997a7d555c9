/* exec. The machine has one system image, so the new program starts on whichever command PE has least to do.
 */
#include "kernel/libc/exec.h"

#include "kernel/libc/descriptors.h"
#include "kernel/libc/terminal.h"
#include "kernel/sched/placement.h"

#include <string.h>
#include <unistd.h>

enum { FIRST_LINE_BYTES = 256, STATUS_CANNOT_RUN = 127 };

/* What is to run. For a script it is the interpreter, with words that go before the script's arguments. */
struct executable {
    struct program *program;
    char path[PATH_MAX];
    char line[FIRST_LINE_BYTES];
    const char *interpreter, *option;
    char why_not[2 * PATH_MAX];
};

static void close_program(void *program)
{
    program_close(program);
}

/* Each file is linked once for the family, unless it is replaced. */
static int open_binary(struct rank *rank, const char *path, struct executable *found)
{
    struct family *family = proc_of(rank)->family;
    struct stat status;
    if (stat(path, &status) < 0)
        return -errno;
    if (!family->programs)
        family->programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_program);
    g_autofree char *key = g_strdup_printf("%ju %jd %ld %s", (uintmax_t)status.st_ino,
                                           (intmax_t)status.st_mtime, status.st_mtim.tv_nsec, path);
    if ((found->program = g_hash_table_lookup(family->programs, key)))
        return 0;
    g_autoptr(GError) error = NULL;
    if (!(found->program = program_open(path, &error))) {
        g_strlcpy(found->why_not, error->message, sizeof found->why_not);
        return -ENOSYS;
    }
    g_hash_table_insert(family->programs, g_steal_pointer(&key), found->program);
    return 0;
}

/* The file server's one answer stands for the reading of the file. Leaves a script's first line in `line`. */
static int open_file(struct rank *rank, const char *path, struct executable *found, char *line)
{
    char whole[PATH_MAX], start[FIRST_LINE_BYTES] = "";
    int result = file_realpath(rank, path, whole);
    if (result < 0)
        return result;
    if (!g_file_test(whole, G_FILE_TEST_IS_REGULAR) || access(whole, X_OK) < 0)
        return -EACCES;
    FILE *file = fopen(whole, "rb");
    if (!file)
        return -errno;
    bool is_binary =
        fread(start, 1, sizeof start - 1, file) >= SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0;
    fclose(file);
    if (is_binary)
        return open_binary(rank, whole, found);
    if (!line || !g_str_has_prefix(start, "#!"))
        return -ENOEXEC;
    g_strlcpy(line, start + 2, MIN(strcspn(start + 2, "\n") + 1, FIRST_LINE_BYTES));
    return 0;
}

/* Passes over the host's own programs, since they cannot run here. */
static int search_path(struct rank *rank, const char *name, struct executable *found, char *line)
{
    const char *folder = t3e_libc_getenv("PATH");
    int failure = -ENOENT;
    for (folder = folder ? folder : "."; folder;) {
        int length = (int)strcspn(folder, ":");
        char path[PATH_MAX];
        g_snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);
        int result = open_file(rank, path, found, line);
        if (result == 0 && line)
            g_strlcpy(found->path, path, sizeof found->path);
        if (result == 0)
            return 0;
        failure = result == -ENOENT || result == -ENOTDIR ? failure : result;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return failure;
}

/* Programs and scripts take /bin/sh for granted. Here it means the sh on the PATH. */
static int open_named(struct rank *rank, const char *path, struct executable *found, char *line)
{
    if (!g_str_equal(path, "/bin/sh"))
        return open_file(rank, path, found, line);
    if (search_path(rank, "sh", found, NULL) == 0)
        return 0;
    g_strlcpy(found->why_not, "no sh on the PATH was built by t3ecc", sizeof found->why_not);
    return -ENOSYS;
}

static int find_executable(struct rank *rank, const struct exec_request *request, struct executable *found)
{
    g_strlcpy(found->path, request->path, sizeof found->path);
    int result = request->searches && *request->path && !strchr(request->path, '/')
                     ? search_path(rank, request->path, found, found->line)
                     : open_named(rank, request->path, found, found->line);
    if (result < 0 || found->program)
        return result;
    char *interpreter = g_strstrip(found->line), *end = interpreter + strcspn(interpreter, " \t");
    found->interpreter = interpreter;
    if (*end) {
        *end = '\0';
        found->option = g_strchug(end + 1);
    }
    return open_named(rank, interpreter, found, NULL);
}

bool exec_has_shell(struct rank *rank)
{
    struct executable found = {0};
    return program_app_of(rank)->app.on_command_pe && proc_require(rank) &&
           open_named(rank, "/bin/sh", &found, NULL) == 0;
}

static void add_words(GStrvBuilder *list, char *const *words)
{
    for (; words && *words; words++)
        g_strv_builder_add(list, *words);
}

/* NULL if the host has no room. Never yields, so nothing that it allocates can be lost. */
static struct program_app *load(const struct rank *rank, const struct exec_request *request,
                                const struct executable *found)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    bool has_name = request->arguments && *request->arguments;
    if (found->interpreter)
        g_strv_builder_add(list, found->interpreter);
    if (found->option)
        g_strv_builder_add(list, found->option);
    g_strv_builder_add(list, found->interpreter || !has_name ? found->path : *request->arguments);
    add_words(list, has_name ? request->arguments + 1 : NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(list);
    g_autofree char *name = g_path_get_basename(found->path);
    struct program_app *context = context_new(program_app_of(rank), found->program, name);
    if (context && !context_load(context, arguments,
                                 request->environment ? request->environment : (char *[]){NULL}, NULL))
        g_clear_pointer(&context, context_free);
    return context;
}

/* Reads every word, so that a wild pointer crashes the caller before anything has changed. */
static size_t measure(char *const *words)
{
    size_t bytes = 0;
    for (; words && *words; words++)
        bytes += strlen(*words) + 1 + sizeof *words;
    return bytes;
}

static void run_program(struct task *task)
{
    struct rank *rank = OWNER(task, struct rank, task);
    const GArray *actions = proc_of(rank)->spawn_actions;
    if (actions && !spawn_take_actions(rank, actions))
        t3e_libc__exit(STATUS_CANNOT_RUN);
    g_clear_pointer(&proc_of(rank)->spawn_actions, g_array_unref);
    descriptors_close_on_exec(rank);
    process_main(task);
}

pid_t exec_program(struct rank *rank, const struct exec_request *request)
{
    enum { MOST_BYTES = 2 << 20 };
    struct proc *proc = proc_require(rank);
    struct executable found = {0};
    if (!proc)
        return -ENOSYS;
    if (measure(request->arguments) + measure(request->environment) > MOST_BYTES)
        return -E2BIG;
    int result = find_executable(rank, request, &found);
    if (result == -ENOSYS)
        rank_warn(rank, "exec", "%s is refused: %s", rank->call, found.why_not);
    if (result < 0)
        return result;
    if ((request->forks && !proc_ask_gpm(rank, GPM_FORK, "fork()")) ||
        !proc_ask_gpm(rank, GPM_EXEC, "exec()") || (request->forks && !family_has_room(rank)))
        return -EAGAIN;
    struct program_app *context = load(rank, request, &found);
    if (!context)
        return -ENOMEM;
    /* The caller's own PE is up, so there is always one. */
    struct machine *machine = context->app.machine;
    struct node *node = machine->map[placement_command_pe(machine, 0)];
    if (request->forks)
        proc = proc_new(proc, node);
    proc_start(proc, context, node, run_program);
    signals_reset_handlers(proc->rank->process, !request->forks ? rank->process : NULL);
    if (request->prepare)
        request->prepare(proc, request->plan);
    if (request->forks)
        return proc->pid;
    clock_cancel(machine->clock, &rank->process->alarm);
    task_end(&rank->task, 0);
}

#define ENVIRONMENT (*rank->image.abi.environment)

/* clang-format off */
LIBC_SYSTEM(int, execve, (const char *path, char *const *arguments, char *const *environment),
    exec_program(rank, &(struct exec_request){path, arguments, environment}))
LIBC_SYSTEM(int, execv, (const char *path, char *const *arguments),
    exec_program(rank, &(struct exec_request){path, arguments, ENVIRONMENT}))
LIBC_SYSTEM(int, execvpe, (const char *path, char *const *arguments, char *const *environment),
    exec_program(rank, &(struct exec_request){path, arguments, environment, .searches = true}))
LIBC_SYSTEM(int, execvp, (const char *path, char *const *arguments),
    exec_program(rank, &(struct exec_request){path, arguments, ENVIRONMENT, .searches = true}))
/* clang-format on */

/* The forms that list their arguments. The gate may copy only so many of them, so they are read where the
 * program left them: after the path, five in registers, which are the parameters here, and the rest on its
 * stack. */
static int exec_listed(const char *name, struct exec_request request, char *const first[5],
                       bool has_environment)
{
    enum { IN_REGISTERS = 5, MOST_LISTED = 1024 };
    struct rank *rank = SYSTEM_CALL(name);
    char *const *rest = (char *const *)rank->task.gate.call->program_frame + 2;
    char *words[MOST_LISTED + 2];
    int count = 0;
    for (bool has_ended = false; count <= MOST_LISTED; count++) {
        if (has_ended && !has_environment)
            break;
        words[count] = count < IN_REGISTERS ? first[count] : rest[count - IN_REGISTERS];
        if (has_ended)
            break;
        has_ended = !words[count];
    }
    if (count > MOST_LISTED)
        return (int)posix_result(-E2BIG);
    request.arguments = words;
    request.environment = has_environment ? (char **)(void *)words[count] : ENVIRONMENT;
    return (int)posix_result(exec_program(rank, &request));
}

LIBC(int, execl, (const char *path, char *a, char *b, char *c, char *d, char *e))
{
    return exec_listed("execl", (struct exec_request){path}, (char *[]){a, b, c, d, e}, false);
}

LIBC(int, execlp, (const char *path, char *a, char *b, char *c, char *d, char *e))
{
    return exec_listed("execlp", (struct exec_request){path, .searches = true}, (char *[]){a, b, c, d, e},
                       false);
}

LIBC(int, execle, (const char *path, char *a, char *b, char *c, char *d, char *e))
{
    return exec_listed("execle", (struct exec_request){path}, (char *[]){a, b, c, d, e}, true);
}
