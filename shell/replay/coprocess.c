/* A socket stands in for two pipes, since writing to one whose reader has died need not raise a signal. */
#include "shell/replay/coprocess.h"

#include "pe/inputs.h"
#include "pe/units.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ANSWER_BYTES = 64 << 20, EXIT_WITHIN_MS = 1000 };

/* Ctrl-C at the console only puts a replay in the background, so the program must outlive it. */
static void ignore_interrupts(G_GNUC_UNUSED void *data)
{
    signal(SIGINT, SIG_IGN);
}

bool coprocess_start(struct coprocess *process, const char *path, time_ns patience_ns, GError **error)
{
    int ends[2];
    input_note(path);
    if (access(path, X_OK) != 0)
        return fail(error, "cannot run %s: %s%s", path, g_strerror(errno),
                    errno == EACCES ? "; chmod +x allows it" : "");
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "cannot run %s: %s", path, g_strerror(errno));
    g_autoptr(GError) cause = NULL;
    GPid pid;
    bool started =
        g_spawn_async_with_fds(NULL, (char *[]){(char *)path, NULL}, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                               ignore_interrupts, NULL, &pid, ends[1], ends[1], -1, &cause);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return fail(error, "cannot run %s: %s", path, cause->message);
    }
    *process = (struct coprocess){pid, ends[0], patience_ns, g_string_new(NULL)};
    return true;
}

/* Returns its wait status. Its output stays open while it lives: a write to a closed socket brings a signal
 * or an error, by the instant at which it comes, and the program would then complain on some runs only. */
static int reap(struct coprocess *process)
{
    int status = 0;
    shutdown(process->socket, SHUT_WR);
    for (int waited_ms = 0; waitpid(process->pid, &status, WNOHANG) == 0; waited_ms++) {
        if (waited_ms == EXIT_WITHIN_MS)
            kill(process->pid, SIGKILL);
        g_usleep(1000);
    }
    close(process->socket);
    process->pid = 0;
    return status;
}

static bool report_end(struct coprocess *process, GError **error)
{
    int status = reap(process);
    return WIFEXITED(status) ? fail(error, "it exited with status %d", WEXITSTATUS(status))
                             : fail(error, "it closed its output, and ended by signal %d", WTERMSIG(status));
}

static bool await(const struct coprocess *process, short events, int64_t deadline_us, GError **error)
{
    for (int64_t left_us; (left_us = deadline_us - g_get_monotonic_time()) > 0;) {
        if (poll(&(struct pollfd){process->socket, events}, 1, (int)MIN(left_us / 1000 + 1, INT_MAX)) > 0)
            return true;
    }
    return fail(error, "it gave no answer in %s (does it flush each line? --policy-timeout allows longer)",
                duration_text(process->patience_ns).text);
}

static bool send_line(struct coprocess *process, const char *question, int64_t deadline_us, GError **error)
{
    g_autofree char *line = g_strconcat(question, "\n", NULL);
    for (size_t done = 0, length = strlen(line); done < length;) {
        ssize_t count = send(process->socket, line + done, length - done, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return true; /* it has gone, but what it wrote first says more */
        if (count < 0 && !await(process, POLLOUT, deadline_us, error))
            return false;
        done += MAX(count, 0);
    }
    return true;
}

static bool receive_line(struct coprocess *process, int64_t deadline_us, GError **error)
{
    GString *received = g_string_truncate(process->received, 0);
    for (char piece[4096];;) {
        if (!await(process, POLLIN, deadline_us, error))
            return false;
        ssize_t count = recv(process->socket, piece, sizeof piece, MSG_PEEK);
        if (count <= 0)
            return report_end(process, error);
        const char *end = memchr(piece, '\n', count);
        count = recv(process->socket, piece, end ? end - piece + 1 : count, 0);
        g_string_append_len(received, piece, MAX(0, count - (end != NULL)));
        if (end)
            return true;
        if (received->len > MOST_ANSWER_BYTES)
            return fail(error, "its answer is longer than %s", size_text(MOST_ANSWER_BYTES).text);
    }
}

const char *coprocess_ask(struct coprocess *process, const char *question, GError **error)
{
    int64_t deadline_us = g_get_monotonic_time() + process->patience_ns / MICROSECOND;
    return send_line(process, question, deadline_us, error) && receive_line(process, deadline_us, error)
               ? process->received->str
               : NULL;
}

void coprocess_stop(struct coprocess *process)
{
    if (process->pid)
        reap(process);
    if (process->received)
        g_string_free(g_steal_pointer(&process->received), true);
}
