/* halo3d ITERS: six 4 KiB faces exchanged on a periodic 3D grid.
 * Messages: ITERS * P * 6. Both ends of each face carry a stamp that the
 * receiver checks; the checksum adds up all stamps received. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { FACES = 6, WORDS = 4096 / sizeof(long) };

static long stamp(int rank, int face, int iter)
{
    return (long)rank * FACES + face + iter;
}

int main(int argc, char **argv)
{
    int rank, size, dims[3] = {0, 0, 0}, periodic[3] = {1, 1, 1}, peer[FACES];
    long local[2] = {0, 0}, total[2]; /* checksum, errors */
    MPI_Comm grid;
    MPI_Request requests[2 * FACES];

    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int iters = argc > 1 ? atoi(argv[1]) : 10;
    MPI_Dims_create(size, 3, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 3, dims, periodic, 0, &grid);
    MPI_Comm_rank(grid, &rank);
    for (int d = 0; d < 3; d++)
        MPI_Cart_shift(grid, d, 1, &peer[2 * d], &peer[2 * d + 1]);

    long(*out)[WORDS] = calloc(FACES, sizeof *out);
    long(*in)[WORDS] = calloc(FACES, sizeof *in);
    if (!out || !in)
        MPI_Abort(MPI_COMM_WORLD, 1);

    double start = MPI_Wtime();
    for (int it = 0; it < iters; it++) {
        for (int f = 0; f < FACES; f++)
            MPI_Irecv(in[f], WORDS, MPI_LONG, peer[f], f ^ 1, grid, &requests[f]);
        for (int f = 0; f < FACES; f++) {
            out[f][0] = out[f][WORDS - 1] = stamp(rank, f, it);
            MPI_Isend(out[f], WORDS, MPI_LONG, peer[f], f, grid, &requests[FACES + f]);
        }
        MPI_Waitall(2 * FACES, requests, MPI_STATUSES_IGNORE);
        for (int f = 0; f < FACES; f++) {
            long want = stamp(peer[f], f ^ 1, it);
            local[0] += in[f][0];
            local[1] += in[f][0] != want || in[f][WORDS - 1] != want;
        }
    }
    double elapsed = MPI_Wtime() - start;

    MPI_Reduce(local, total, 2, MPI_LONG, MPI_SUM, 0, grid);
    if (rank == 0)
        printf("halo3d ranks=%d n=%d dims=%dx%dx%d checksum=%ld %s wtime=%.6f\n", size, iters, dims[0],
               dims[1], dims[2], total[0], total[1] ? "WRONG" : "OK", elapsed);
    free(in);
    free(out);
    MPI_Comm_free(&grid);
    MPI_Finalize();
    return 0;
}
