/* stretches KIND: ranks that compute for many slices on end, while something else happens. Each prints what
 * it saw and when, which must not depend on the host's threads. */
#include <fenv.h>
#include <math.h>
#include <mpi.h>
#include <shmem.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum { TURNS = 400000, WORDS = 8192 };

static int rank, size;
static _Thread_local double own_sum;
static volatile long box[WORDS], sent[WORDS];

/* With the calls that do not end a stretch. */
static double compute(long turns)
{
    char text[32] = "";
    for (long i = 0; i < turns; i++) {
        own_sum += sqrt((double)i) / 3;
        if (i % 1000 == 0) {
            memset(text, 'x', (size_t)(rand() % 31));
            own_sum += sin(own_sum) + (double)strlen(text);
        }
    }
    return own_sum;
}

static double plain(void)
{
    fesetround(rank % 2 ? FE_UPWARD : FE_TONEAREST);
    double total = 0;
    for (int round = 0; round < 3; round++) {
        double own = compute(TURNS * (1L + rank % 3));
        MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    return total + fegetround();
}

static long turns_until_set(const volatile long *word)
{
    long turns = 0;
    while (!*word)
        turns++;
    return turns;
}

/* It is wrong to touch either buffer before the wait, but such a program must repeat too. */
static double peek(void)
{
    MPI_Request requests[2];
    sent[0] = 1;
    MPI_Irecv((void *)box, WORDS, MPI_LONG, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
    compute(TURNS / 4L * rank);
    MPI_Isend((void *)sent, rank % 2 ? WORDS : 300, MPI_LONG, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
              &requests[1]);
    for (long i = 0; i < TURNS * 5L; i++)
        sent[1] = i;
    long turns = turns_until_set(box);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    return (double)(turns + box[1]);
}

/* The last rank takes a lent buffer from one that is computing. */
static double late(void)
{
    MPI_Request request;
    if (rank == size - 1) {
        compute(TURNS / 4);
        MPI_Recv((void *)box, 300, MPI_LONG, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 0) {
        MPI_Isend((void *)sent, 300, MPI_LONG, size - 1, 0, MPI_COMM_WORLD, &request);
        for (long i = 0; i < TURNS * 50L; i++)
            sent[1] = i;
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return (double)box[1];
}

static double collective(void)
{
    MPI_Request request;
    sent[0] = 1;
    compute(TURNS / 4L * rank);
    MPI_Iallreduce((void *)sent, (void *)box, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD, &request);
    long turns = turns_until_set(box);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return (double)turns;
}

static double window(void)
{
    MPI_Win win;
    long one = 1;
    MPI_Win_create((void *)box, sizeof box, sizeof *box, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    compute(TURNS / 40L * rank);
    MPI_Win_lock(MPI_LOCK_SHARED, (rank + 1) % size, 0, win);
    MPI_Put(&one, 1, MPI_LONG, (rank + 1) % size, 0, 1, MPI_LONG, win);
    MPI_Win_unlock((rank + 1) % size, win);
    long turns = turns_until_set(box);
    MPI_Win_free(&win);
    return (double)turns;
}

/* The others have made no call of SHMEM when the first puts to them. */
static double put(void)
{
    if (rank)
        return (double)turns_until_set(box);
    compute(TURNS / 10);
    for (int pe = 1; pe < size; pe++)
        shmem_long_p((long *)box, 1, pe);
    shmem_quiet();
    return 0;
}

static void ring(int number)
{
    box[0] = number;
}

static double timer(void)
{
    signal(SIGALRM, ring);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
    return (double)turns_until_set(box);
}

/* Blocks of many sizes come and go, up to more than a PE of 1 MB has. Returns how many were refused. */
static double heap(void)
{
    enum { BLOCKS = 8, UNIT = 4096 };
    char *blocks[BLOCKS] = {0};
    long refused = 0;
    for (int i = 0; i < 2000; i++) {
        char **block = &blocks[rand() % BLOCKS];
        size_t bytes = UNIT * (size_t)(1 + rand() % 56);
        if (i % 2)
            free(*block);
        char *grown = i % 2 ? (*block = calloc(bytes, 1)) : realloc(*block, bytes);
        *block = grown ? grown : *block;
        refused += !grown;
        compute(TURNS / 400);
    }
    for (int i = 0; i < BLOCKS; i++)
        free(blocks[i]);
    return (double)refused;
}

/* Two ranks of one PE take turns at most of its memory. Returns 1 if this one got it. */
static double share(void)
{
    enum { MOST_OF_A_PE = 100 << 20 };
    bool got = false;
    for (int turn = 0; turn < size; turn++) {
        void *volatile block = turn == rank ? malloc(MOST_OF_A_PE) : NULL;
        got |= block != NULL;
        compute(TURNS);
        free(block);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return got;
}

static double crash(void)
{
    compute(TURNS * (rank == 2 ? 1L : 10L));
    return *(volatile double *)(size_t)box[0]; /* NOLINT: on purpose */
}

static double forever(void)
{
    return (double)turns_until_set(box);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        double (*run)(void);
    } kinds[] = {{"plain", plain},     {"peek", peek}, {"late", late},   {"collective", collective},
                 {"window", window},   {"put", put},   {"timer", timer}, {"crash", crash},
                 {"forever", forever}, {"heap", heap}, {"share", share}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    size_t kind = 0;
    while (strcmp(kinds[kind].name, argv[1]) != 0)
        kind++;
    double seen = kinds[kind].run();
    printf("%d saw %a at %.9f\n", rank, seen, MPI_Wtime());
    return MPI_Finalize();
}
