/* Prints whatever the host could leak into a program. */
#define _GNU_SOURCE
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <mpi.h>
#include <sched.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/timeb.h>
#include <time.h>
#include <unistd.h>

static __thread int own;

static void dump(const char *name, const volatile void *data, size_t bytes)
{
    printf("%s ", name);
    for (size_t i = 0; i < bytes; i++)
        printf("%02x", ((const volatile unsigned char *)data)[i]); /* NOLINT: it is unset on purpose */
    putchar('\n');
}

__attribute__((noinline)) static void unset_locals(void)
{
    volatile char stack[4096];
    dump("stack", stack, sizeof stack);
    dump("heap", malloc(512), 512);
}

static void randomness(void)
{
    long words[4] = {0};
    char folder[] = "folderXXXXXX";
    getrandom(words, 8, 0);
    getentropy(words + 1, 8);
    read(open("/dev/urandom", O_RDONLY), words + 2, 8);
    syscall(SYS_getrandom, words + 3, 8, 0);
    dump("random", words, sizeof words);
    printf("%s %s %lu\n", mkdtemp(folder), tmpnam(NULL), getauxval(AT_RANDOM));
    rmdir(folder);
}

static void times(void)
{
    struct timeb old;
    struct statx status;
    char text[99];
    time_t now = time(NULL);
    ftime(&old);
    tzset();
    strftime(text, sizeof text, "%s %c %z %Z", localtime(&now));
    close(creat("made", 0666));
    statx(AT_FDCWD, "made", 0, STATX_ALL, &status);
    printf("%ld.%d %s %s %ld %s\n", old.time, old.millitm, text, tzname[0], timezone, getenv("TZ"));
    printf("%lld.%u %llu\n", status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec, status.stx_ino);
}

static void facts(void)
{
    struct sysinfo system;
    struct statvfs disk;
    struct rlimit files;
    sysinfo(&system);
    statvfs(".", &disk);
    getrlimit(RLIMIT_NOFILE, &files);
    printf("%ld %lu %lu %lu %d %d %ld %d %o\n", system.uptime, system.freeram, disk.f_bfree, files.rlim_cur,
           get_nprocs(), sched_getcpu(), syscall(SYS_gettid), getpgrp(), umask(0));
    printf("%zu %s\n", MB_CUR_MAX, setlocale(LC_ALL, NULL));
}

int main(int argc, char **argv)
{
    int *limit, found;
    time_t zero = 0;
    MPI_Init(&argc, &argv);
    shmem_init();
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &limit, &found);
    const void *addresses[] = {&argc,
                               argv,
                               argv[0],
                               environ,
                               stdout,
                               fopen("/dev/null", "r"),
                               opendir("."),
                               &errno,
                               &own,
                               limit,
                               gmtime(&zero),
                               malloc(1),
                               shmem_malloc(8),
                               (void *)printf,
                               (void *)MPI_Send,
                               __builtin_return_address(0),
                               mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    dump("addresses", addresses, sizeof addresses);
    randomness();
    times();
    facts();
    MPI_Barrier(MPI_COMM_WORLD);
    unset_locals();
    return MPI_Finalize();
}
