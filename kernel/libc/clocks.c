/* Clocks and sleeps, all in virtual time. */
#include "kernel/libc/descriptors.h"
#include "kernel/proc/family.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

void charge_local_call(struct rank *rank)
{
    task_charge(&rank->task, program_app_of(rank)->local_call_ns);
    task_pace(&rank->task);
}

static struct timespec as_timespec(time_ns span)
{
    return (struct timespec){span / SECOND, span % SECOND};
}

static time_ns from_timespec(const struct timespec *span)
{
    return CLAMP(span->tv_sec, 0, 2 * TIME_LIMIT / SECOND) * SECOND + span->tv_nsec;
}

static bool is_cpu_clock(clockid_t clock)
{
    return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

static bool is_clock(clockid_t clock)
{
    return clock >= CLOCK_REALTIME && clock <= CLOCK_BOOTTIME;
}

static time_ns clock_origin(clockid_t clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? CALENDAR_EPOCH_S * SECOND : 0;
}

static time_ns read_clock(struct rank *rank, clockid_t clock)
{
    charge_local_call(rank);
    time_ns now = task_now(&rank->task);
    return is_cpu_clock(clock) ? rank->task.paid_ns + rank->task.owed_ns : clock_origin(clock) + now;
}

LIBC(int, clock_gettime, (clockid_t clock, struct timespec *reading))
{
    if (!is_clock(clock))
        return (int)posix_result(-EINVAL);
    *reading = as_timespec(read_clock(SYSTEM_CALL("clock_gettime"), clock));
    return 0;
}

LIBC(int, clock_getres, (clockid_t clock, struct timespec *step))
{
    if (step && is_clock(clock))
        *step = as_timespec(1);
    return (int)posix_result(is_clock(clock) ? 0 : -EINVAL);
}

LIBC(int, timespec_get, (struct timespec * reading, int base))
{
    return base == TIME_UTC && t3e_libc_clock_gettime(CLOCK_REALTIME, reading) == 0 ? base : 0;
}

LIBC(int, timespec_getres, (struct timespec * step, int base))
{
    return base == TIME_UTC && t3e_libc_clock_getres(CLOCK_REALTIME, step) == 0 ? base : 0;
}

LIBC(int, gettimeofday, (struct timeval * reading, struct timezone *zone))
{
    time_ns now = read_clock(SYSTEM_CALL("gettimeofday"), CLOCK_REALTIME);
    if (reading)
        *reading = as_timeval(now);
    if (zone)
        *zone = (struct timezone){0};
    return 0;
}

LIBC(time_t, time, (time_t * reading))
{
    time_t now = read_clock(SYSTEM_CALL("time"), CLOCK_REALTIME) / SECOND;
    if (reading)
        *reading = now;
    return now;
}

/* struct timeb, whose header is deprecated. */
struct old_time {
    time_t seconds;
    unsigned short milliseconds;
    short zone, summer;
};

LIBC(int, ftime, (struct old_time * reading))
{
    time_ns now = read_clock(SYSTEM_CALL("ftime"), CLOCK_REALTIME);
    *reading = (struct old_time){now / SECOND, (unsigned short)(now % SECOND / MILLISECOND)};
    return 0;
}

LIBC(int, clock_getcpuclockid, (G_GNUC_UNUSED pid_t process, clockid_t *clock))
{
    *clock = CLOCK_PROCESS_CPUTIME_ID;
    return 0;
}

LIBC_ALIAS(pthread_getcpuclockid, clock_getcpuclockid);

LIBC(clock_t, clock, (void))
{
    return read_clock(SYSTEM_CALL("clock"), CLOCK_PROCESS_CPUTIME_ID) / (SECOND / CLOCKS_PER_SEC);
}

static time_ns children_cpu_ns(const struct rank *rank)
{
    return proc_of(rank) ? proc_of(rank)->children_cpu_ns : 0;
}

LIBC(clock_t, times, (struct tms * used))
{
    struct rank *rank = SYSTEM_CALL("times");
    time_ns tick = SECOND / sysconf(_SC_CLK_TCK), cpu_ns = read_clock(rank, CLOCK_PROCESS_CPUTIME_ID);
    if (used)
        *used = (struct tms){.tms_utime = cpu_ns / tick, .tms_cutime = children_cpu_ns(rank) / tick};
    return task_now(&rank->task) / tick;
}

LIBC(int, getrusage, (int who, struct rusage *used))
{
    struct rank *rank = SYSTEM_CALL("getrusage");
    time_ns cpu_ns = read_clock(rank, CLOCK_PROCESS_CPUTIME_ID);
    *used = (struct rusage){.ru_utime = as_timeval(children_cpu_ns(rank))};
    if (who != RUSAGE_CHILDREN) {
        used->ru_utime = as_timeval(cpu_ns);
        used->ru_maxrss = rank->peak_memory_bytes / 1024;
    }
    return 0;
}

LIBC(int, sched_yield, (void))
{
    struct rank *rank = SYSTEM_CALL("sched_yield");
    charge_local_call(rank);
    task_sync(&rank->task);
    return 0;
}

LIBC_ALIAS(thrd_yield, sched_yield);
LIBC_ALIAS(pthread_yield, sched_yield);

static void wake_up(struct event *event)
{
    struct rank *rank = OWNER(event, struct process, wake_up)->rank;
    rank_wake(rank);
    world_release(rank->world);
}

static int32_t describe_sleep(G_GNUC_UNUSED const struct wait *wait, GString *text)
{
    g_string_append(text, "for a signal, but no alarm is set");
    return -1;
}

static void stop_timer(struct process *process)
{
    if (event_scheduled(&process->wake_up)) {
        clock_cancel(process->rank->task.pe->clock, &process->wake_up);
        world_release(process->rank->world);
    }
}

/* Fills in what each descriptor is ready for, and counts those that are. Files and the terminal always are.
 */
static int count_ready(const struct rank *rank, struct pollfd *watched, nfds_t count)
{
    int ready = 0;
    for (struct pollfd *one = watched; count; count--, one++) {
        int target = descriptor_target(rank->process, one->fd);
        int events = is_pipe(target) ? pipe_events(rank, target) : POLLIN | POLLOUT;
        one->revents = (short)(one->fd < 0 ? 0 : events & (one->events | POLLHUP | POLLERR));
        ready += one->revents != 0;
    }
    return ready;
}

/* sleep_until, which also ends when one of the descriptors is ready. */
static bool await(struct rank *rank, time_ns when, struct pollfd *watched, nfds_t count)
{
    static const struct wait wait = {describe_sleep};
    struct process *process = rank->process;
    unsigned handled = signals_handled(process);
    charge_local_call(rank);
    while (task_now(&rank->task) < when && signals_handled(process) == handled &&
           !count_ready(rank, watched, count)) {
        /* An alarm is no reason to put off the report of a deadlock, unless someone sleeps until it rings. */
        time_ns next = event_scheduled(&process->alarm) ? MIN(when, process->alarm_ns) : when;
        stop_timer(process);
        if (next != TIME_NEVER) {
            process->wake_up.fire = wake_up;
            world_hold(rank->world);
            clock_schedule(rank->task.pe->clock, &process->wake_up, MAX(next, task_now(&rank->task)));
        }
        rank_block(rank, &wait);
    }
    stop_timer(process);
    return task_now(&rank->task) >= when;
}

bool sleep_until(struct rank *rank, time_ns when)
{
    return await(rank, when, NULL, 0);
}

/* Returns what a signal left of it. Nothing wakes a sleep that would end after the last day of virtual time.
 */
static time_ns sleep_for(struct rank *rank, time_ns span)
{
    time_ns now = task_now(&rank->task), left = MIN(span, 2 * TIME_LIMIT);
    if (sleep_until(rank, left > 2 * TIME_LIMIT - now ? TIME_NEVER : now + left))
        return 0;
    return MAX(1, left - (task_now(&rank->task) - now));
}

LIBC(int, clock_nanosleep, (clockid_t clock, int flags, const struct timespec *span, struct timespec *left))
{
    struct rank *rank = SYSTEM_CALL("nanosleep");
    if (!is_clock(clock) || is_cpu_clock(clock) || span->tv_sec < 0 || span->tv_nsec < 0 ||
        span->tv_nsec >= SECOND)
        return EINVAL;
    bool absolute = flags & TIMER_ABSTIME;
    time_ns left_ns =
        sleep_for(rank, from_timespec(span) - (absolute ? clock_origin(clock) + task_now(&rank->task) : 0));
    if (left && left_ns && !absolute)
        *left = as_timespec(left_ns);
    return left_ns ? EINTR : 0;
}

LIBC(int, nanosleep, (const struct timespec *span, struct timespec *left))
{
    return (int)posix_result(-t3e_libc_clock_nanosleep(CLOCK_MONOTONIC, 0, span, left));
}

LIBC_ALIAS(thrd_sleep, nanosleep);

LIBC(unsigned, sleep, (unsigned seconds))
{
    return (unsigned)((sleep_for(SYSTEM_CALL("sleep"), seconds * SECOND) + SECOND / 2) / SECOND);
}

/* clang-format off */
LIBC_SYSTEM(int, usleep, (useconds_t span), sleep_for(rank, span * MICROSECOND) ? -EINTR : 0)
LIBC_SYSTEM(int, pause, (void), (sleep_until(rank, TIME_NEVER), -EINTR))
/* clang-format on */

static int await_ready(struct rank *rank, struct pollfd *watched, nfds_t count, time_ns span)
{
    time_ns now = task_now(&rank->task);
    bool is_over = await(rank, span > 2 * TIME_LIMIT - now ? TIME_NEVER : now + span, watched, count);
    int ready = count_ready(rank, watched, count);
    return ready || is_over ? ready : -EINTR;
}

static int keep_if(fd_set *set, int descriptor, bool is_ready)
{
    if (set && !is_ready)
        FD_CLR(descriptor, set);
    return set && FD_ISSET(descriptor, set);
}

LIBC(int, select, (int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *limit))
{
    struct pollfd watched[FD_SETSIZE];
    count = CLAMP(count, 0, FD_SETSIZE);
    for (int i = 0; i < count; i++) {
        int events =
            (reads && FD_ISSET(i, reads) ? POLLIN : 0) | (writes && FD_ISSET(i, writes) ? POLLOUT : 0);
        watched[i] = (struct pollfd){events ? i : -1, (short)events};
    }
    if (errors)
        FD_ZERO(errors);
    time_ns span = !limit ? TIME_NEVER
                          : from_timespec(&(struct timespec){
                                limit->tv_sec, CLAMP(limit->tv_usec, 0, INT_MAX) * MICROSECOND});
    if (posix_result(await_ready(SYSTEM_CALL("select"), watched, (nfds_t)count, span)) < 0)
        return -1;
    int ready = 0;
    for (int i = 0; i < count; i++)
        ready += keep_if(reads, i, watched[i].revents & ~POLLOUT) +
                 keep_if(writes, i, watched[i].revents & ~POLLIN);
    return ready;
}

/* clang-format off */
LIBC_SYSTEM(int, poll, (struct pollfd *watched, nfds_t count, int limit_ms),
    await_ready(rank, watched, count, limit_ms < 0 ? TIME_NEVER : limit_ms * MILLISECOND))
/* clang-format on */
