/* A stencil on a grid of a fixed size, shared out by rows: caches [SIDE [STEPS]] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void relax(int rows, int side, double (*to)[side], double (*from)[side])
{
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j < side - 1; j++)
            to[i][j] = 0.25 * ((from[i - 1][j] + from[i + 1][j]) + (from[i][j - 1] + from[i][j + 1]));
}

static void exchange(int rows, int side, double (*grid)[side], int up, int down)
{
    MPI_Sendrecv(grid[1], side, MPI_DOUBLE, up, 0, grid[rows + 1], side, MPI_DOUBLE, down, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(grid[rows], side, MPI_DOUBLE, down, 0, grid[0], side, MPI_DOUBLE, up, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int side = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 256;
    int steps = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 20;
    int rows = side / size + (rank < side % size);
    int up = rank ? rank - 1 : MPI_PROC_NULL, down = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
    double *grids[2];
    for (int i = 0; i < 2; i++)
        grids[i] = calloc((size_t)(rows + 2) * side, sizeof(double));

    double computing = 0, start = 0;
    for (int step = -1; step < steps; step++) { /* one more, to fill the caches */
        if (step == 0) {
            computing = 0;
            start = MPI_Wtime();
        }
        exchange(rows, side, (void *)grids[step & 1], up, down);
        computing -= MPI_Wtime();
        relax(rows, side, (void *)grids[!(step & 1)], (void *)grids[step & 1]);
        computing += MPI_Wtime();
    }
    double elapsed = MPI_Wtime() - start;
    if (rank == 0)
        printf("%3d PEs: %4zu KB each, %3.0f Mflop/s each while computing, %5.0f us a step\n", size,
               sizeof(double) * 2 * (rows + 2) * side / 1024, 4e-6 * rows * (side - 2) * steps / computing,
               1e6 * elapsed / steps);
    free(grids[0]);
    free(grids[1]);
    return MPI_Finalize();
}
