/* The functions that a rank may not call, since they would copy, replace, share or block the emulator itself,
 * or show the host. Those listed fail as their manuals allow, and the first call of each in an application
 * says why. Any other ends its rank, since what it would have to return is not known. */
#include "kernel/libc/process.h"
#include "pe/loader/symbols.h"

void refuse(const char *call, const char *reason)
{
    struct rank *rank = SYSTEM_CALL(call);
    charge_local_call(rank);
    task_sync(&rank->task);
    rank_warn(rank, call, "%s is refused: %s", call, reason);
    errno = ENOSYS;
}

static intptr_t with_minus_one(void)
{
    const struct gate_entry *entry = current_task->gate.call->entry;
    refuse(entry->name, entry->list->reason);
    return -1;
}

static void *with_null(void)
{
    with_minus_one();
    return NULL;
}

static int with_error_number(void)
{
    with_minus_one();
    return ENOSYS;
}

G_NORETURN static void with_the_end(void)
{
    const struct gate_entry *entry = current_task->gate.call->entry;
    rank_fail(SYSTEM_CALL(entry->name), 128 + SIGSYS, "it is refused: %s", entry->list->reason);
}

static const char no_such_way[] = "processes start by fork, exec or posix_spawn";
static const char one_thread[] = "a rank has one thread";
static const char no_channel[] = "ranks talk by MPI or SHMEM";
static const char no_service[] = "the file server has no such call";
static const char no_wait[] = "wait for a signal with sigsuspend, pause or sleep";
static const char no_host[] = "it would reach the host, which a rank cannot";

LIBC(int, thrd_create, (void))
{
    enum { THREAD_ERROR = 2 };
    refuse("thrd_create", one_thread);
    return THREAD_ERROR;
}

/* clang-format off */
SYMBOL_LIST(processes, GATE_REFUSED, "clone daemon forkpty execveat fexecve ptrace", with_minus_one, no_such_way);
SYMBOL_LIST(spawns, GATE_REFUSED, "wordexp", with_error_number, no_such_way);

SYMBOL_LIST(threads, GATE_REFUSED,
    "pthread_create pthread_join pthread_detach pthread_cancel pthread_getattr_np pthread_getschedparam "
    "pthread_setschedparam pthread_attr_setaffinity_np", with_error_number, one_thread);
SYMBOL_LIST(background, GATE_REFUSED,
    "aio_read aio_write aio_error aio_return aio_suspend aio_fsync aio_cancel lio_listio", with_minus_one, one_thread);

SYMBOL_LIST(channels, GATE_REFUSED,
    "socket socketpair accept accept4 bind connect listen shutdown send sendto sendmsg recv recvfrom "
    "recvmsg getsockname getpeername getsockopt setsockopt getaddrinfo getnameinfo getifaddrs shm_open shm_unlink "
    "shmget shmat shmctl shmdt semget semctl semop msgget msgctl msgsnd msgrcv mq_open mq_unlink sem_unlink "
    "sem_close ftok eventfd epoll_create epoll_create1 epoll_ctl epoll_wait memfd_create mkfifo mkfifoat openpty "
    "process_vm_readv process_vm_writev", with_minus_one, no_channel);
SYMBOL_LIST(addresses, GATE_REFUSED,
    "gethostbyname gethostbyname2 gethostbyaddr getservbyname getprotobyname sem_open", with_null, no_channel);

SYMBOL_LIST(files, GATE_REFUSED,
    "fchmod fchown fchownat fchdir futimens futimes futimesat lutimes lchmod fstatfs fstatvfs fallocate close_range "
    "closefrom preadv pwritev preadv2 pwritev2 sendfile copy_file_range splice sync_file_range readahead syncfs "
    "mknod mknodat renameat2 getdents getxattr lgetxattr fgetxattr setxattr lsetxattr fsetxattr listxattr "
    "llistxattr flistxattr removexattr inotify_init inotify_init1 scandirat", with_minus_one, no_service);
SYMBOL_LIST(folders, GATE_REFUSED, "fdopendir fts_open setmntent open_wmemstream", with_null, no_service);

SYMBOL_LIST(waits, GATE_REFUSED,
    "sigpause sigwaitinfo sigtimedwait signalfd ppoll pselect timer_create timer_settime timer_delete "
    "timerfd_create", with_minus_one, no_wait);
SYMBOL_LIST(waits_with_number, GATE_REFUSED, "sigwait", with_error_number, no_wait);

SYMBOL_LIST(host, GATE_REFUSED,
    "brk prctl personality chroot mount umount unshare setuid seteuid setgid setegid setreuid setregid setgroups "
    "sethostname settimeofday clock_settime adjtime sched_setscheduler sched_setparam prlimit mincore getloadavg "
    "getdomainname openlog syslog vsyslog closelog setlogmask mtrace muntrace malloc_stats malloc_info dlinfo",
    with_minus_one, no_host);
SYMBOL_LIST(host_tables, GATE_REFUSED,
    "getpwent setpwent endpwent getgrent setgrent endgrent getutent getpass dlmopen", with_null, no_host);

SYMBOL_LIST(the_rest, GATE_REFUSED, NULL, with_the_end, "t3e has no version of it, and the host's is not safe to call");
