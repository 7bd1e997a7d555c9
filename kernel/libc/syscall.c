/* syscall(), by which libraries make the calls that had no function when they were written. */
#include "kernel/libc/descriptors.h"

#include <linux/futex.h>
#include <sys/syscall.h>

EXPORT int t3e_libc_clock_gettime(clockid_t clock, struct timespec *reading);
EXPORT int t3e_libc_getcpu(unsigned *cpu, unsigned *node);
EXPORT int t3e_libc_sched_yield(void);
EXPORT ssize_t t3e_libc_getrandom(void *to, size_t bytes);

LIBC(long, syscall, (long number, long a, long b, long c))
{
    switch (number) {
    case SYS_getpid:
    case SYS_gettid:
        return process_id(current_rank());
    case SYS_read:
        return posix_result(descriptor_read(SYSTEM_CALL("read"), (int)a, (void *)b, c));
    case SYS_write:
        return posix_result(descriptor_write(SYSTEM_CALL("write"), (int)a, (void *)b, c));
    case SYS_clock_gettime:
        return t3e_libc_clock_gettime((clockid_t)a, (void *)b);
    case SYS_getrandom:
        return t3e_libc_getrandom((void *)a, b);
    case SYS_getcpu:
        return t3e_libc_getcpu((void *)a, (void *)b);
    case SYS_sched_yield:
        return t3e_libc_sched_yield();
    case SYS_exit:
    case SYS_exit_group:
        t3e_libc__exit((int)a);
    case SYS_mbind: /* a PE has one memory, so any placement holds */
        return 0;
    default:
        if (number == SYS_futex && (b & FUTEX_CMD_MASK) == FUTEX_WAKE)
            return 0;
        refuse("syscall", "a rank makes few system calls by number; call the C library's function");
        return -1;
    }
}
