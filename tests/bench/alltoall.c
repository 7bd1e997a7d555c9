/* alltoall N: N exchanges of 1 KiB per pair. Pair blocks: N * P * (P-1).
 * The program's own buffers take 2 KiB * P * P in all (32 GiB at P = 4096). */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORDS = 1024 / sizeof(long) };

static long stamp(int from, int to, int size, int iter)
{
    return (long)from * size + to + iter;
}

int main(int argc, char **argv)
{
    int rank, size;
    long local[2] = {0, 0}, total[2]; /* checksum, errors */

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int n = argc > 1 ? atoi(argv[1]) : 1;
    long(*out)[WORDS] = calloc(size, sizeof *out);
    long(*in)[WORDS] = calloc(size, sizeof *in);
    if (!out || !in)
        return MPI_Abort(MPI_COMM_WORLD, 1);

    double start = MPI_Wtime();
    for (int it = 0; it < n; it++) {
        for (int p = 0; p < size; p++)
            out[p][0] = out[p][WORDS - 1] = stamp(rank, p, size, it);
        MPI_Alltoall(out, WORDS, MPI_LONG, in, WORDS, MPI_LONG, MPI_COMM_WORLD);
        for (int p = 0; p < size; p++) {
            long want = stamp(p, rank, size, it);
            local[0] += in[p][0];
            local[1] += in[p][0] != want || in[p][WORDS - 1] != want;
        }
    }
    double elapsed = MPI_Wtime() - start;

    MPI_Reduce(local, total, 2, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("alltoall ranks=%d n=%d checksum=%ld %s wtime=%.6f\n", size, n, total[0],
               total[1] ? "WRONG" : "OK", elapsed);
    free(in);
    free(out);
    MPI_Finalize();
    return 0;
}
