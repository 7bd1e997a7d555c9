/* What a process can learn of itself and of its PE. None of it is the host's, but for the user. */
#include "kernel/libc/process.h"
#include "kernel/syscalls/file.h"
#include "pe/pages.h"

#include <grp.h>
#include <pwd.h>
#include <sched.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

pid_t process_id(const struct rank *rank)
{
    return program_app_of(rank)->app.entry.first_pid + rank->number;
}

LIBC(pid_t, getpid, (void))
{
    return process_id(current_rank());
}

LIBC_ALIAS(gettid, getpid);

LIBC(int, gethostname, (char *name, size_t bytes))
{
    bool fits = (size_t)snprintf(name, bytes, "pe%d", current_task->pe->number) < bytes;
    return (int)posix_result(fits ? 0 : -ENAMETOOLONG);
}

LIBC_ALIAS(gethostname_chk, gethostname);

LIBC(long, gethostid, (void))
{
    return current_task->pe->number;
}

LIBC(int, uname, (struct utsname * names))
{
    *names =
        (struct utsname){.sysname = "t3e", .release = T3E_VERSION, .version = "emulated", .machine = "T3E"};
    return t3e_libc_gethostname(names->nodename, sizeof names->nodename);
}

LIBC(int, get_nprocs, (void))
{
    return 1;
}

LIBC_ALIAS(get_nprocs_conf, get_nprocs);

LIBC(long, get_phys_pages, (void))
{
    return current_task->pe->memory_bytes / PAGE_BYTES;
}

LIBC(long, get_avphys_pages, (void))
{
    return (MAX(0, pe_memory_free(current_task->pe)) + current_rank()->spare_bytes) / PAGE_BYTES;
}

LIBC(int, getdtablesize, (void))
{
    return FILE_MOST_DESCRIPTORS;
}

/* The caches are the 21164's. What is left to the host is a constant of its C library. */
LIBC(long, sysconf, (int name))
{
    switch (name) {
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN:
    case _SC_LEVEL1_ICACHE_ASSOC:
    case _SC_LEVEL1_DCACHE_ASSOC:
        return 1;
    case _SC_CHILD_MAX:
        return program_app_of(current_rank())->app.on_command_pe
                   ? params_integer(current_rank()->world->params, "gpm.process_limit")
                   : 1;
    case _SC_PHYS_PAGES:
        return t3e_libc_get_phys_pages();
    case _SC_AVPHYS_PAGES:
        return t3e_libc_get_avphys_pages();
    case _SC_OPEN_MAX:
    case _SC_SIGQUEUE_MAX:
        return FILE_MOST_DESCRIPTORS;
    case _SC_ARG_MAX:
        return 2 << 20;
    case _SC_LEVEL1_ICACHE_SIZE:
    case _SC_LEVEL1_DCACHE_SIZE:
        return 8 << 10;
    case _SC_LEVEL1_ICACHE_LINESIZE:
    case _SC_LEVEL1_DCACHE_LINESIZE:
        return 32;
    case _SC_LEVEL2_CACHE_SIZE:
        return 96 << 10;
    case _SC_LEVEL2_CACHE_ASSOC:
        return 3;
    case _SC_LEVEL2_CACHE_LINESIZE:
        return 64;
    default:
        return name >= _SC_LEVEL3_CACHE_SIZE && name <= _SC_LEVEL4_CACHE_LINESIZE ? 0 : sysconf(name);
    }
}

LIBC(int, sysinfo, (struct sysinfo * facts))
{
    *facts = (struct sysinfo){.uptime = task_now(current_task) / SECOND,
                              .totalram = t3e_libc_get_phys_pages() * PAGE_BYTES,
                              .freeram = t3e_libc_get_avphys_pages() * PAGE_BYTES,
                              .procs = 1,
                              .mem_unit = 1};
    return 0;
}

LIBC(unsigned long, getauxval, (unsigned long key))
{
    if (key == AT_PAGESZ)
        return PAGE_BYTES;
    errno = ENOENT;
    return 0;
}

LIBC(int, getrlimit, (int resource, struct rlimit *limit))
{
    rlim_t most = resource == RLIMIT_STACK    ? current_rank()->image.stack_bytes / PAGE_BYTES * PAGE_BYTES
                  : resource == RLIMIT_NOFILE ? FILE_MOST_DESCRIPTORS
                  : resource == RLIMIT_CORE   ? 0
                                              : RLIM_INFINITY;
    *limit = (struct rlimit){most, most};
    return 0;
}

/* Limits and priority are set at the launch. */
LIBC(int, setrlimit, (void))
{
    return (int)posix_result(-EPERM);
}

LIBC_ALIAS(setpriority, setrlimit);
LIBC_ALIAS(nice, setrlimit);

LIBC(int, getpriority, (void))
{
    return program_app_of(current_rank())->app.nice - NICE_DEFAULT;
}

/* A PE has one CPU, number 0, and one way of scheduling. So these have nothing to tell, or to change. */
LIBC(int, sched_getcpu, (void))
{
    return 0;
}

LIBC_ALIAS(sched_setaffinity, sched_getcpu);
LIBC_ALIAS(pthread_setaffinity_np, sched_getcpu);
LIBC_ALIAS(sched_getscheduler, sched_getcpu);
LIBC_ALIAS(sched_get_priority_min, sched_getcpu);
LIBC_ALIAS(sched_get_priority_max, sched_getcpu);

LIBC(int, getcpu, (unsigned *cpu, unsigned *node))
{
    if (cpu)
        *cpu = 0;
    if (node)
        *node = 0;
    return 0;
}

LIBC(int, sched_getaffinity, (G_GNUC_UNUSED pid_t process, size_t bytes, cpu_set_t *cpus))
{
    memset(cpus, 0, bytes);
    CPU_SET_S(0, bytes, cpus);
    return 0;
}

LIBC_ALIAS(pthread_getaffinity_np, sched_getaffinity);

LIBC(cpu_set_t *, sched_cpualloc, (size_t count))
{
    return t3e_libc_malloc(CPU_ALLOC_SIZE(count));
}

LIBC(void, sched_cpufree, (cpu_set_t * cpus))
{
    t3e_libc_free(cpus);
}

/* The answer of getpwuid and its kin, which the next call overwrites. */
struct account {
    union {
        struct passwd user;
        struct group group;
    };
    char text[4096];
};

#define LOOK_UP(name, key_type, record, place)                                                               \
    LIBC(struct record *, name, (key_type key))                                                              \
    {                                                                                                        \
        struct process *process = current_process();                                                         \
        struct account *own = process->place = process->place ? process->place : library_alloc(sizeof *own); \
        struct record *found;                                                                                \
        name##_r(key, (struct record *)own, own->text, sizeof own->text, &found);                            \
        return found;                                                                                        \
    }

LOOK_UP(getpwuid, uid_t, passwd, user)
LOOK_UP(getpwnam, const char *, passwd, user)
LOOK_UP(getgrgid, gid_t, group, group)
LOOK_UP(getgrnam, const char *, group, group)

LIBC(char *, getlogin, (void))
{
    const struct passwd *user = t3e_libc_getpwuid(getuid());
    return user ? user->pw_name : NULL;
}

LIBC(int, getlogin_r, (char *name, size_t bytes))
{
    const char *own = t3e_libc_getlogin();
    return !own ? ENOENT : g_strlcpy(name, own, bytes) < bytes ? 0 : ERANGE;
}

LIBC_ALIAS(getlogin_r_chk, getlogin_r);
