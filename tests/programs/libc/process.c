/* process WHAT: what a rank can tell of itself that a host's process could not confirm. */
#include <assert.h>
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <t3e.h>
#include <time.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20 };

static int rank;
static volatile char barely_touched[900 * MEGABYTE];
void *volatile kept;

static double now(void)
{
    struct timeval reading;
    gettimeofday(&reading, NULL);
    return (double)(reading.tv_sec - 915148800) + (double)reading.tv_usec / 1e6;
}

static void clocks(void)
{
    double start = now();
    sleep(3600);
    assert(fabs(now() - start - 3600) < 1e-3 && clock() < CLOCKS_PER_SEC / 1000);
    t3e_compute(2);
    assert(clock() / (CLOCKS_PER_SEC / 10) == 20);
    for (start = now(); now() < start + 0.01;)
        ;
    printf("%s", ctime(&(time_t){time(NULL)}));
}

static void lines(void)
{
    for (int i = 0; i < 3; i++) {
        printf("%d", rank);
        fflush(stdout);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank % 2)
        putchar('\n');
}

static void input(void)
{
    long number = 0, sum = 0;
    while (scanf("%ld", &number) == 1) /* NOLINT */
        sum += number;
    printf("rank %d read %ld\n", rank, sum);
}

static void memory(void)
{
    int megabytes = 0;
    barely_touched[sizeof barely_touched - 1] = 1;
    while ((kept = calloc(1, MEGABYTE)))
        megabytes++;
    printf("%d MB\n", megabytes);
}

static void names(void)
{
    char host[64], processor[MPI_MAX_PROCESSOR_NAME];
    gethostname(host, sizeof host);
    MPI_Get_processor_name(processor, &(int){0});
    printf("%s %s\n", host, processor);
}

static void *thread(void *argument)
{
    return argument;
}

static void refusals(void)
{
    pthread_t other;
    printf("%d %d\n", fork(), pthread_create(&other, NULL, thread, NULL) != 0);
    sigset_t none;
    sigemptyset(&none);
    printf("waited %d\n", sigwaitinfo(&none, NULL));
}

static void work(void)
{
    volatile double angle = 1;
    volatile size_t bytes = 9000000;
    kept = malloc(bytes);
    double start = now();
    memset(kept, 1, bytes);
    double middle = now();
    for (int i = 0; i < 45000; i++)
        angle = exp(-angle);
    printf("%.0f ms, %.0f ms\n", (middle - start) * 1e3, floor((now() - middle) * 1e3));
}

static void phases(void)
{
    t3e_compute(rank ? 1 : 3);
    MPI_Barrier(MPI_COMM_WORLD);
    sleep(5);
}

static void where(void)
{
    kept = malloc((size_t)100 * MEGABYTE);
    for (int step = 0; step < 10; step++) {
        t3e_compute(0.5);
        usleep(500000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    free(kept);
    names();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"clocks", clocks}, {"lines", lines},   {"input", input},
                 {"memory", memory}, {"names", names},   {"refusals", refusals},
                 {"work", work},     {"phases", phases}, {"where", where}};
    assert(now() < 100);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (strcmp(argv[1], parts[i].name) == 0)
            parts[i].run();
    }
    return MPI_Finalize();
}
