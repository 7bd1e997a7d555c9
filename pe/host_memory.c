#include "pe/host_memory.h"

#include "pe/crash.h"
#include "pe/pages.h"
#include "pe/task.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

PARAM(limit, "host.memory", PARAM_SIZE, "auto",
      "The host's memory beyond which a growing program is ended; auto is 80% of what is available",
      .least = 1 << 20);

enum { LOOK_EVERY_NS = 10 * MILLISECOND }; /* of each thread's CPU time */

static int sizes = -1; /* /proc/self/statm */
static _Atomic int64_t most_bytes;

/* Safe in a signal handler, where thread-local data may be a program's: the read cannot fail, so it sets no
 * errno. The second number of the file is the resident pages. */
IN_HANDLER static int64_t resident_bytes(void)
{
    char text[128] = "";
    const char *space = sizes >= 0 && syscall(SYS_pread64, sizes, text, sizeof text - 1, 0) > 0 ? text : NULL;
    while (space && *space && *space != ' ')
        space++;
    int64_t pages = 0;
    for (const char *digit = space && *space ? space + 1 : ""; g_ascii_isdigit(*digit); digit++)
        pages = 10 * pages + (*digit - '0');
    return pages * PAGE_BYTES;
}

IN_HANDLER static void look(G_GNUC_UNUSED int number)
{
    struct task *task = current_task;
    if (!task)
        return;
    int64_t bytes = resident_bytes(), growth = bytes - this_thread()->resident_bytes;
    this_thread()->resident_bytes = bytes;
    if (bytes <= most_bytes || growth <= 0)
        return;
    if (task->gate.upcall && (!task->gate.call || task->is_filling_memory))
        crash_from_handler(SIGKILL, HOST_MEMORY_CAUSE);
    task->is_over_host_memory = task->needs_attention = true;
}

/* The number after `label` in that file, or INT64_MAX. */
static int64_t number_in(const char *path, const char *label, int64_t unit)
{
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    int64_t number = found ? g_ascii_strtoll(found + strlen(label), NULL, 10) : 0;
    return number > 0 ? number * unit : INT64_MAX;
}

/* The least limit of the control groups that t3e is in, of either version. */
static int64_t group_limit(void)
{
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL);
    const char *old = text ? strstr(text, ":memory:") : NULL, *line = old    ? old
                                                                      : text ? strstr(text, "0::")
                                                                             : NULL;
    const char *start = line ? strchr(line, '/') : NULL;
    g_autofree char *group = start ? g_strndup(start, strcspn(start, "\n")) : g_strdup("/");
    int64_t least = INT64_MAX;
    for (char *slash = strchr(group, '\0'); slash; slash = strrchr(group, '/')) {
        *slash = '\0';
        g_autofree char *path = g_strconcat("/sys/fs/cgroup", old ? "/memory" : "", group,
                                            old ? "/memory.limit_in_bytes" : "/memory.max", NULL);
        least = MIN(least, number_in(path, "", 1));
    }
    return least;
}

static int64_t available_bytes(void)
{
    struct rlimit wish;
    getrlimit(RLIMIT_RSS, &wish);
    int64_t free_bytes = MIN(number_in("/proc/meminfo", "MemAvailable:", 1024), INT64_MAX / 2);
    return MIN(MIN(free_bytes + resident_bytes(), group_limit()), (int64_t)MIN(wish.rlim_cur, INT64_MAX));
}

void host_memory_watch_thread(void)
{
    if (sizes < 0)
        return;
    timer_t timer;
    struct sigevent tick = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
    tick._sigev_un._tid = gettid();
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &tick, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){{0, LOOK_EVERY_NS}, {0, LOOK_EVERY_NS}}, NULL);
}

void host_memory_watch(const struct params *params)
{
    if (sizes < 0) {
        sizes = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
        sigaction(SIGVTALRM,
                  &(struct sigaction){.sa_handler = look, .sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART},
                  NULL);
        host_memory_watch_thread();
    }
    int64_t wanted = params_integer(params, "host.memory");
    most_bytes = wanted == PARAM_AUTO ? available_bytes() / 5 * 4 : wanted;
    main_thread.resident_bytes = resident_bytes();
}

bool host_memory_is_spent(void)
{
    return resident_bytes() > most_bytes;
}
