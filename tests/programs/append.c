/* append FILE LINES: every rank appends that many numbered lines to the one file. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    char line[32];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int file = open(argv[1], O_WRONLY | O_CREAT | O_APPEND, 0644), failed = file != 3;
    for (long i = 0; i < strtol(argv[2], NULL, 10); i++) {
        int length = snprintf(line, sizeof line, "%d %ld\n", rank, i);
        failed |= write(file, line, length) != length;
    }
    failed |= close(file);
    MPI_Finalize();
    return failed;
}
