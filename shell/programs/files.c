/* files [ROUNDS [SIZE]]: in each round, every rank opens and closes a file of its own. With a SIZE such as
 * 64K it also writes that much, and reads it back. The files are in a new folder, which is removed at the
 * end. */
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_BYTES = 32 << 20 };

static char folder[32], name[64];
static long calls;

static void check(int ok, const char *call)
{
    calls++;
    if (ok)
        return;
    fprintf(stderr, "files: %s %s: %s\n", call, name, errno ? strerror(errno) : "wrong data");
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* -1 unless it is a number up to `most`, with K or M where `scaled`. */
static long parse(const char *text, int scaled, long most)
{
    char *end;
    long number = strtol(text, &end, 10);
    int shift = !scaled || !*end ? 0 : strchr("kK", *end) ? 10 : strchr("mM", *end) ? 20 : 0;
    return end == text || end[shift > 0] || number < 0 || number > most >> shift ? -1 : number << shift;
}

/* Rank 0 finds a name that neither the user nor another run has. */
static void create(int rank)
{
    snprintf(name, sizeof name, "files-XXXXXX");
    if (rank == 0)
        check(mkdtemp(name) != NULL, "mkdtemp");
    memcpy(folder, name, sizeof folder);
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, MPI_COMM_WORLD);
    snprintf(name, sizeof name, "%s/%d", folder, rank);
    int file = open(name, O_WRONLY | O_CREAT | O_EXCL, 0644);
    check(file >= 0, "create");
    check(close(file) == 0, "close");
}

static void one_round(char *data, long bytes, char mark)
{
    int file = open(name, O_RDWR);
    check(file >= 0, "open");
    if (bytes) {
        struct stat status;
        errno = 0;
        memset(data, mark, bytes);
        check(write(file, data, bytes) == bytes, "write");
        check(fstat(file, &status) == 0 && status.st_size == bytes, "fstat");
        data[0] = data[bytes - 1] = 0;
        check(pread(file, data, bytes, 0) == bytes && data[0] == mark && data[bytes - 1] == mark, "read");
    }
    check(close(file) == 0, "close");
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long rounds = argc > 1 ? parse(argv[1], 0, 1000000000) : 10;
    long bytes = argc > 2 ? parse(argv[2], 1, MOST_BYTES) : 0, all_calls;
    char *data = rounds < 0 || bytes < 0 || argc > 3 ? NULL : malloc(bytes + 1);
    if (!data) {
        if (rank == 0)
            fprintf(stderr, "usage: files [ROUNDS [SIZE]], with a SIZE up to 32M that fits in a PE\n");
        MPI_Finalize();
        return 2;
    }
    double start = MPI_Wtime();
    create(rank);
    for (long round = 0; round < rounds; round++)
        one_round(data, bytes, (char)('a' + (rank + round) % 26));
    check(unlink(name) == 0, "unlink");
    MPI_Reduce(&calls, &all_calls, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        check(rmdir(folder) == 0, "rmdir");
        printf("%ld system calls on %d PE%s in %.1f ms\n", all_calls + 1, size, size == 1 ? "" : "s",
               1e3 * (MPI_Wtime() - start));
    }
    free(data);
    MPI_Finalize();
    return 0;
}
