/* broken HOW: takes memory and files, and then goes wrong. A comment names each line that a report must. */
#include <assert.h>
#include <dirent.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define IS(word) (strcmp(how, word) == 0)

enum { MEGABYTE = 1 << 20 };

int *volatile nowhere;
char *volatile block;
static int rank, size, words[4];

__attribute__((noinline)) static void store(void)
{
    *nowhere = 1; /* store */
}

__attribute__((noinline)) static int recurse(int depth, int prints)
{
    volatile char frame[200] = {(char)depth};
    if (prints)
        printf("%s", block);
    return nowhere ? 0 : recurse(depth + 1, prints) + frame[0];
}

static void fail_alone(const char *how)
{
    printf("last words");
    if (IS("segv"))
        store();
    if (IS("library"))
        printf("%zu", strlen((char *)nowhere)); /* library */
    if (IS("stack") || IS("stack-in-printf"))
        recurse(0, !IS("stack"));
    if (IS("abort"))
        abort(); /* abort */
    assert(!IS("assert"));
    if (IS("free")) {
        free(block);
        free(block); /* free */
    }
    if (IS("overrun")) {
        for (int i = 0; i < MEGABYTE + 64; i++)
            block[i] = 1;
        free(block);
    }
    if (IS("fclose")) {
        FILE *volatile file = fopen("/dev/null", "w");
        fclose(file);
        fprintf(file, "%d", rank);
        fclose(file);
    }
    if (IS("alarm")) {
        alarm(5);
        pause();
    }
    if (IS("exit"))
        exit(3);
    if (IS("pause"))
        pause();
    while (IS("loop"))
        block[0]++;
    while (IS("writing"))
        fprintf(stdin, "%d", fflush(freopen("/dev/null", "w", stdin)) + fputs(how, stdin));
    if (IS("empty")) {
        fclose(fopen("looping", "w"));
        puts(" before the loop");
        for (;;)
            ;
    }
}

static void fail_together(const char *how)
{
    if (IS("ring"))
        MPI_Recv(words, 1, MPI_INT, (rank + 1) % size, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* ring */
    if (IS("one") && rank == 0)
        MPI_Recv(words, 1, MPI_INT, 1, 8, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* one */
    if (IS("mismatch") && rank == 1)
        MPI_Bcast(words, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (IS("truncate") && rank == 0)
        MPI_Send(words, 4, MPI_INT, 1, 0, MPI_COMM_WORLD);
    if (IS("truncate") && rank == 1)
        MPI_Recv(words, 2, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* truncate */
    MPI_Barrier(MPI_COMM_WORLD);                                              /* barrier */
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    block = memset(malloc(MEGABYTE), 0, MEGABYTE);
    setenv("BROKEN", argv[1], rand());
    fprintf(fopen("/dev/null", "w"), "%p", (void *)opendir("."));
    if (rank == 1)
        fail_alone(argv[1]);
    fail_together(argv[1]);
    return MPI_Finalize();
}
