/* chatter ROUNDS: keeps small and large messages and collectives under way, and prints a digest of them. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORDS = 20000 };

static unsigned long out[WORDS], in[WORDS];

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    unsigned long digest = rank, sum;
    for (long round = strtol(argv[1], NULL, 10); round > 0; round--) {
        int words = round % 3 ? 4 : WORDS;
        MPI_Request requests[2];
        out[0] = out[words - 1] = digest;
        MPI_Irecv(in, words, MPI_UNSIGNED_LONG, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, words, MPI_UNSIGNED_LONG, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Allreduce(&digest, &sum, 1, MPI_UNSIGNED_LONG, MPI_SUM, MPI_COMM_WORLD);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        digest = digest * 31 + in[0] * 7 + in[words - 1] + sum;
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0)
            printf("%ld %lx\n", round, digest);
    }
    MPI_Finalize();
    return 0;
}
