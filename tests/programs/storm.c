/* storm KIND: the fault storm's programs. Each checks its own results, and exits with 1 if one is wrong. */
#include <errno.h>
#include <mpi.h>
#include <shmem.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <t3e.h>
#include <unistd.h>

#define CHECK(condition)                                                                                     \
    ((condition) ? (void)0 : (fprintf(stderr, "rank %d, line %d: wrong\n", rank, __LINE__), exit(1)))

enum { ROUNDS = 6, LONG = 6000 };

static int rank, size, left, right;
static long sent[LONG], received[LONG];

/* For some slices, which makes a stretch. */
static void work(int round)
{
    for (volatile int i = 0; i < 1000 * ((rank + round) % 4); i++)
        continue;
}

static void messages(int round)
{
    int count = round % 3 ? 1 : LONG;
    MPI_Request requests[2];
    long first = -1, second = round;
    sent[count - 1] = rank * 100L + round;
    MPI_Isend(sent, count, MPI_LONG, right, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Issend(&second, 1, MPI_LONG, right, 0, MPI_COMM_WORLD, &requests[1]);
    work(round);
    MPI_Recv(received, LONG, MPI_LONG, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&first, 1, MPI_LONG, left, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK(received[count - 1] == left * 100L + round && first == round);
}

static void collectives(int round)
{
    long total;
    MPI_Comm half;
    for (int i = 0; i < size; i++)
        sent[i] = rank * 1000L + i + round;
    MPI_Alltoall(sent, 1, MPI_LONG, received, 1, MPI_LONG, MPI_COMM_WORLD);
    CHECK(received[left] == left * 1000L + rank + round);
    work(round);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Allreduce(&(long){1}, &total, 1, MPI_LONG, MPI_SUM, half);
    CHECK(total == (size + 1 - rank % 2) / 2);
    MPI_Comm_free(&half);
}

static void windows(int round)
{
    MPI_Win window;
    long mine = rank + round, theirs = -1;
    received[0] = 0;
    MPI_Win_create(received, sizeof received, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&mine, 1, MPI_LONG, right, 1, 1, MPI_LONG, window);
    MPI_Accumulate(&(long){1}, 1, MPI_LONG, 0, 0, 1, MPI_LONG, MPI_SUM, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Get(&theirs, 1, MPI_LONG, 0, 0, 1, MPI_LONG, window);
    MPI_Win_unlock(0, window);
    CHECK(theirs == size && received[1] == left + round);
    MPI_Win_free(&window);
}

static void one_sided(int round)
{
    static long counter, flag;
    sent[LONG - 1] = rank * 100L + round;
    shmem_long_put(received, sent, LONG, right);
    shmem_fence();
    shmem_long_p(&flag, round + 1, right);
    shmem_long_atomic_inc(&counter, 0);
    shmem_long_wait_until(&flag, SHMEM_CMP_EQ, round + 1);
    CHECK(received[LONG - 1] == left * 100L + round);
    shmem_barrier_all();
    CHECK(shmem_long_g(&counter, 0) == (round + 1L) * size);
    shmem_barrier_all();
}

/* Copies of this program run side by side, so each writes the same bytes and none truncates. */
static void files(int round)
{
    if (round % 3)
        return;
    char name[32];
    snprintf(name, sizeof name, "data.%d", rank % 3);
    FILE *file = fopen(name, "r+");
    sent[LONG - 1] = rank % 3;
    received[LONG - 1] = -1;
    CHECK(file);
    bool moved = fwrite(sent, sizeof sent, 1, file) == 1 && fseek(file, 0, SEEK_SET) == 0 &&
                 fread(received, sizeof received, 1, file) == 1;
    /* EIO is the right answer once both paths to a disk are down. */
    CHECK(moved ? received[LONG - 1] == rank % 3 : errno == EIO);
    CHECK(fclose(file) == 0 || errno == EIO);
}

static void compute(int round)
{
    volatile long *numbers, total = 0;
    while (!(numbers = malloc(sizeof sent)))
        usleep(100); /* until a memory fault is over */
    for (int i = 0; i < LONG; i++)
        numbers[i] = i;
    for (int i = 0; i < LONG; i++)
        total += numbers[i];
    CHECK(total == LONG * (LONG - 1L) / 2);
    usleep(round);
    free((void *)numbers);
}

static void calls(int round)
{
    long asked = rank * 100L + round, answer = -1;
    long bytes = t3e_call("echo", &asked, sizeof asked, &answer, sizeof answer);
    CHECK(bytes < 0 ? errno == EIO || errno == ENOENT : answer == asked);
}

static int serve(void)
{
    for (long caller, number; t3e_receive(&caller, &number, sizeof number) == sizeof number;) {
        t3e_compute(1e-4);
        t3e_reply(caller, &number, sizeof number);
    }
    return 1;
}

/* A child on another PE writes to a pipe. Only a fault may stop it, and then its parent is told so. */
static void processes(int round)
{
    int ends[2], status;
    char byte = 0;
    CHECK(pipe(ends) == 0);
    pid_t child = fork();
    CHECK(child >= 0 || errno == EAGAIN || errno == ENOMEM);
    if (!child) {
        sent[0] = -1;
        dup2(ends[1], STDOUT_FILENO);
        execl("./storm", "storm", "child", NULL);
        raise(SIGKILL);
    }
    close(ends[1]);
    ssize_t bytes = read(ends[0], &byte, 1);
    if (child > 0 && round % 2)
        kill(child, SIGKILL);
    CHECK(child < 0 || (waitpid(child, &status, 0) == child && sent[0] == 0));
    CHECK(child < 0 || (WIFEXITED(status) ? bytes == 1 && byte == 'x' : WTERMSIG(status) == SIGKILL));
    close(ends[0]);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*round)(int round);
    } kinds[] = {
        {"messages", messages}, {"collectives", collectives}, {"windows", windows}, {"shmem", one_sided},
        {"files", files},       {"compute", compute},         {"calls", calls},     {"processes", processes}};
    if (strcmp(argv[1], "server") == 0)
        return serve();
    if (strcmp(argv[1], "child") == 0)
        return write(STDOUT_FILENO, "x", 1) != 1 || usleep(300);
    MPI_Init(&argc, &argv);
    bool uses_shmem = strcmp(argv[1], "shmem") == 0; /* which keeps ranks on the main thread */
    if (uses_shmem)
        shmem_init();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    size_t kind = 0;
    while (strcmp(kinds[kind].name, argv[1]) != 0)
        kind++;
    for (int round = 0; round < ROUNDS; round++)
        kinds[kind].round(round);
    if (rank == 0)
        printf("%s on %d ranks is right at %.9f\n", argv[1], size, MPI_Wtime());
    if (uses_shmem)
        shmem_finalize();
    return MPI_Finalize();
}
