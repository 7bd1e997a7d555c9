#include "shell/sweep/children.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void ended(uv_process_t *process, int64_t status, int signal)
{
    struct child *child = OWNER(process, struct child, process);
    child->running = false;
    child->status = signal ? 128 + signal : (int)status;
    uv_close((uv_handle_t *)process, NULL);
}

static uv_stdio_container_t output_to(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return (uv_stdio_container_t){UV_INHERIT_FD,
                                  .data.fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
}

bool child_start(struct child *child, uv_loop_t *loop, char **arguments, const char *directory,
                 const char *folder, GError **error)
{
    uv_stdio_container_t streams[] = {{UV_IGNORE}, output_to(folder, "stdout"), output_to(folder, "stderr")};
    uv_process_options_t options = {.exit_cb = ended,
                                    .file = *arguments,
                                    .args = arguments,
                                    .cwd = directory,
                                    .stdio_count = 3,
                                    .stdio = streams};
    if (streams[1].data.fd < 0 || streams[2].data.fd < 0) {
        child->running = fail(error, "cannot write in %s: %s", folder, g_strerror(errno));
    } else {
        int status = uv_spawn(loop, &child->process, &options);
        child->running = status == 0 || fail(error, "cannot run %s: %s", *arguments, uv_strerror(status));
        if (status)
            uv_close((uv_handle_t *)&child->process, NULL);
    }
    close(streams[1].data.fd);
    close(streams[2].data.fd);
    return child->running;
}

void child_stop(struct child *child)
{
    if (child->running)
        uv_process_kill(&child->process, SIGTERM);
}

static void do_nothing(G_GNUC_UNUSED uv_timer_t *timer)
{
}

void children_wait(uv_loop_t *loop)
{
    uv_timer_t timer;
    uv_timer_init(loop, &timer);
    uv_timer_start(&timer, do_nothing, 100, 0);
    uv_run(loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&timer, NULL);
    uv_run(loop, UV_RUN_NOWAIT);
}
