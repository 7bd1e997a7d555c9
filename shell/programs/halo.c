/* halo [STEPS [SIDE]]: heat spreads through a periodic box, of which each rank holds SIDE cubed cells. At
 * each step the ranks exchange their six faces. No heat may be lost, which checks the exchange. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { AXES = 3, FACES = 6, MOST_SIDE = 400 };

/* A rank's cells, inside one layer of copies of its neighbours'. */
struct box {
    MPI_Comm grid;
    int side, neighbor[FACES];
    long stride[AXES];
    MPI_Datatype plane[AXES];
    double *cells, *next;
};

static void box_init(struct box *box, int shape[AXES], int side)
{
    int size, width = side + 2;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, AXES, shape);
    *box = (struct box){.side = side, .stride = {(long)width * width, width, 1}};
    MPI_Cart_create(MPI_COMM_WORLD, AXES, shape, (int[]){1, 1, 1}, 0, &box->grid);
    for (int axis = 0; axis < AXES; axis++) {
        int extent[] = {side, side, side}, start[] = {1, 1, 1};
        extent[axis] = 1;
        start[axis] = 0;
        MPI_Type_create_subarray(AXES, (int[]){width, width, width}, extent, start, MPI_ORDER_C, MPI_DOUBLE,
                                 &box->plane[axis]);
        MPI_Type_commit(&box->plane[axis]);
        MPI_Cart_shift(box->grid, axis, 1, &box->neighbor[2 * axis], &box->neighbor[2 * axis + 1]);
    }
    box->cells = calloc(width * box->stride[0], sizeof(double));
    box->next = calloc(width * box->stride[0], sizeof(double));
    if (!box->cells || !box->next) {
        fprintf(stderr, "halo: a side of %d does not fit in the PE's memory\n", side);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void box_free(struct box *box)
{
    for (int axis = 0; axis < AXES; axis++)
        MPI_Type_free(&box->plane[axis]);
    MPI_Comm_free(&box->grid);
    free(box->cells);
    free(box->next);
}

static void exchange(const struct box *box)
{
    MPI_Request requests[2 * FACES];
    for (int face = 0; face < FACES; face++) {
        int axis = face / 2, high = face % 2;
        double *outer = box->cells + (high ? box->side + 1 : 0) * box->stride[axis];
        double *inner = box->cells + (high ? box->side : 1) * box->stride[axis];
        MPI_Irecv(outer, 1, box->plane[axis], box->neighbor[face], face ^ 1, box->grid, &requests[face]);
        MPI_Isend(inner, 1, box->plane[axis], box->neighbor[face], face, box->grid, &requests[FACES + face]);
    }
    MPI_Waitall(2 * FACES, requests, MPI_STATUSES_IGNORE);
}

/* Returns the heat in this rank's cells. */
static double diffuse(struct box *box)
{
    double heat = 0, *old = box->cells;
    long x = box->stride[0], y = box->stride[1];
    for (int i = 1; i <= box->side; i++) {
        for (int j = 1; j <= box->side; j++) {
            for (long at = i * x + j * y + 1, end = at + box->side; at < end; at++) {
                double around =
                    old[at - x] + old[at + x] + old[at - y] + old[at + y] + old[at - 1] + old[at + 1];
                heat += box->next[at] = old[at] / 4 + around / 8;
            }
        }
    }
    box->cells = box->next;
    box->next = old;
    return heat;
}

static long argument(int argc, char **argv, int index, long usual)
{
    char *end = "";
    long value = argc > index ? strtol(argv[index], &end, 10) : usual;
    return *end ? 0 : value;
}

static int run(int rank, int size, long steps, int side)
{
    struct box box;
    int shape[AXES] = {0};
    box_init(&box, shape, side);
    box.cells[box.stride[0] + box.stride[1] + 1] = rank + 1;
    double own[2] = {0, 0}, all[2], start = MPI_Wtime(); /* heat, and seconds spent exchanging */
    for (long step = 0; step < steps; step++) {
        double before = MPI_Wtime();
        exchange(&box);
        own[1] += MPI_Wtime() - before;
        own[0] = diffuse(&box);
    }
    double seconds = MPI_Wtime() - start, wanted = size * (size + 1.0) / 2;
    MPI_Allreduce(own, all, 2, MPI_DOUBLE, MPI_SUM, box.grid);
    int is_kept = fabs(all[0] - wanted) < 1e-6 * wanted;
    if (rank == 0) {
        printf("halo: %ld steps on %d x %d x %d PEs, each with %d x %d x %d cells\n", steps, shape[0],
               shape[1], shape[2], side, side, side);
        printf("halo: %.1f us a step, %.1f us of it in the exchange; heat is %s\n",
               seconds * 1e6 / (double)steps, all[1] * 1e6 / (double)steps / size,
               is_kept ? "conserved" : "NOT conserved");
    }
    box_free(&box);
    return !is_kept;
}

int main(int argc, char **argv)
{
    int rank, size, status = 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long steps = argument(argc, argv, 1, 10), side = argument(argc, argv, 2, 16);
    if (argc <= 3 && steps >= 1 && side >= 1 && side <= MOST_SIDE)
        status = run(rank, size, steps, (int)side);
    else if (rank == 0)
        fprintf(stderr, "usage: halo [STEPS [SIDE]], with at least 1 step and a side of 1 to %d cells\n",
                MOST_SIDE);
    MPI_Finalize();
    return status;
}
