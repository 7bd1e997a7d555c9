/* stencil [STEPS]: Jacobi sweeps over 512 x 512 points a rank, in strips. Nearly all its time is in one small
 * loop, which is the worst case for counted compute. A linear field must stay as it is. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 512 };

static double grids[2][SIDE + 2][SIDE + 2];

static void sweep(double (*restrict to)[SIDE + 2], double (*restrict from)[SIDE + 2])
{
    for (int i = 1; i <= SIDE; i++) {
        for (int j = 1; j <= SIDE; j++)
            to[i][j] = (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) / 4;
    }
}

static void exchange(double (*grid)[SIDE + 2], int rank, int size)
{
    int up = rank ? rank - 1 : MPI_PROC_NULL, down = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(grid[1], SIDE + 2, MPI_DOUBLE, up, 0, grid[SIDE + 1], SIDE + 2, MPI_DOUBLE, down, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(grid[SIDE], SIDE + 2, MPI_DOUBLE, down, 1, grid[0], SIDE + 2, MPI_DOUBLE, up, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, size, wrong = 0, all_wrong = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int steps = argc > 1 ? atoi(argv[1]) : 100;
    for (int i = 0; i < SIDE + 2; i++) {
        for (int j = 0; j < SIDE + 2; j++)
            grids[0][i][j] = grids[1][i][j] = rank * SIDE + i + 2 * j;
    }
    for (int step = 0; step < steps; step++) {
        exchange(grids[step % 2], rank, size);
        sweep(grids[1 - step % 2], grids[step % 2]);
    }
    for (int i = 1; i <= SIDE; i++) {
        for (int j = 1; j <= SIDE; j++)
            wrong += grids[steps % 2][i][j] != rank * SIDE + i + 2 * j;
    }
    MPI_Reduce(&wrong, &all_wrong, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("stencil ranks=%d steps=%d %s\n", size, steps, all_wrong ? "WRONG" : "OK");
    MPI_Finalize();
    return all_wrong != 0;
}
