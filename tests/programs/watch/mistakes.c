/* mistakes NAME wrong|right, on 3 ranks: each mistake that --check finds, and its nearest correct twin. */
#include <mpi.h>
#include <shmem.h>
#include <stdlib.h>
#include <string.h>
#include <t3e.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, wrong, values[16], others[16], four[4];

static void pass(void *into, int count, MPI_Datatype type)
{
    if (rank == 0)
        MPI_Send(values, count, MPI_INT, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(into, count, type, 0, 0, WORLD, IGNORE);
}

static void type(void)
{
    pass(others, 1, wrong ? MPI_FLOAT : MPI_INT);
}

static void derived_type(void)
{
    MPI_Datatype pair;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8},
                           (MPI_Datatype[]){MPI_INT, wrong ? MPI_FLOAT : MPI_INT}, &pair);
    MPI_Type_commit(&pair);
    pass(others, 2, pair);
    MPI_Type_free(&pair);
}

static void collective_type(void)
{
    MPI_Bcast(values, 4, wrong && rank == 2 ? MPI_FLOAT : MPI_INT, 0, WORLD);
}

static void heap_overrun(void)
{
    int *block = calloc(8, sizeof *block);
    if (rank == 0)
        MPI_Send(block + 4, wrong ? 5 : 4, MPI_INT, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(others, 16, MPI_INT, 0, 0, WORLD, IGNORE);
    free(block);
}

static void static_overrun(void)
{
    MPI_Allreduce(four, others, wrong ? 5 : 4, MPI_INT, MPI_SUM, WORLD);
}

static void stack_overrun(void)
{
    int local[4] = {0};
    if (rank == 0)
        MPI_Send(local, wrong ? 16 : 4, MPI_INT, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(others, 16, MPI_INT, 0, 0, WORLD, IGNORE);
}

static void local_overrun(void)
{
    int local[4] = {0}, padding[64] = {0};
    MPI_Bcast(padding, 64, MPI_INT, 0, WORLD);
    if (rank == 0)
        MPI_Send(local + 1, wrong ? 4 : 3, MPI_INT, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(others, 16, MPI_INT, 0, 0, WORLD, IGNORE);
}

static void share(void *data, MPI_Datatype type)
{
    MPI_Bcast(data, 1, type, 0, WORLD);
}

static void local_type(void)
{
    struct {
        int steps;
        double sizes[2];
    } settings = {0};
    share(&settings.steps, MPI_INT);
    share(&settings.sizes[1], wrong ? MPI_FLOAT : MPI_DOUBLE);
}

static void static_type(void)
{
    share(four, wrong ? MPI_UNSIGNED : MPI_INT);
}

/* Memory that may be read in more ways than one. */
static void other_views(void)
{
    union {
        int whole;
        float real;
    } either = {0};
    _Alignas(double) char raw[8] = {0};
    double parts[2] = {0};
    share(&either, MPI_FLOAT);
    share(raw, MPI_DOUBLE);
    share(parts, MPI_BYTE);
    share(parts, wrong ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX);
}

static void own_overlap(void)
{
    MPI_Datatype strided;
    MPI_Type_vector(2, 2, wrong ? 1 : 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    if (rank == 0)
        MPI_Send(values, 1, strided, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(others, 1, strided, 0, 0, WORLD, IGNORE);
    MPI_Type_free(&strided);
}

/* The graph's own collective works in place, which is no mistake of the program's. */
static void collective_overlap(void)
{
    MPI_Comm graph;
    MPI_Dist_graph_create(WORLD, 1, &rank, (int[]){1}, (int[]){(rank + 1) % 3}, MPI_UNWEIGHTED, MPI_INFO_NULL,
                          0, &graph);
    MPI_Allgather(values + (wrong ? 2 : 3), 1, MPI_INT, values, 1, MPI_INT, graph);
    MPI_Comm_free(&graph);
}

static void window_overrun(void)
{
    MPI_Win win;
    MPI_Win_create(four, sizeof four + wrong, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_free(&win);
}

static void window_freed(void)
{
    MPI_Win win;
    void *block = malloc(64);
    MPI_Win_create(block, 64, 1, MPI_INFO_NULL, WORLD, &win);
    if (!wrong)
        MPI_Win_free(&win);
    free(block);
    if (wrong)
        MPI_Win_free(&win);
}

static void open_local_window(MPI_Win *win)
{
    int local[64];
    MPI_Win_create(local, sizeof local, 1, MPI_INFO_NULL, WORLD, win);
    if (!wrong)
        MPI_Win_free(win);
}

static void window_returned(void)
{
    MPI_Win win;
    open_local_window(&win);
    if (wrong)
        MPI_Win_free(&win);
}

static void shmem_overrun(void)
{
    if (rank == 0)
        shmem_int_get(others, four, wrong ? 5 : 4, 1);
}

static void changed(void)
{
    MPI_Request request;
    if (rank == 1)
        MPI_Recv(others, 4, MPI_INT, 0, 0, WORLD, IGNORE);
    if (rank != 0)
        return;
    MPI_Isend(values, 4, MPI_INT, 1, 0, WORLD, &request);
    values[wrong ? 3 : 4] = 1;
    MPI_Wait(&request, IGNORE);
}

static void overlap(void)
{
    MPI_Sendrecv(values, 4, MPI_INT, (rank + 1) % 3, 0, values + (wrong ? 3 : 4), 4, MPI_INT, (rank + 2) % 3,
                 0, WORLD, IGNORE);
}

static void leak(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    if (!wrong)
        MPI_Comm_free(&copy);
}

static void lost(void)
{
    if (rank == 0 || !wrong)
        pass(others, 1, MPI_INT);
}

static void unfinalized(void)
{
    if (wrong && rank == 2)
        exit(0);
}

static void unsafe(void)
{
    int receives_first = !wrong && rank == 0;
    if (receives_first)
        MPI_Recv(others, 1, MPI_INT, 2, 0, WORLD, IGNORE);
    MPI_Send(values, 1, MPI_INT, (rank + 1) % 3, 0, WORLD);
    if (!receives_first)
        MPI_Recv(others, 1, MPI_INT, (rank + 2) % 3, 0, WORLD, IGNORE);
}

static void unsafe_at_barrier(void)
{
    if (rank == 1 && wrong)
        MPI_Barrier(WORLD);
    pass(others, 1, MPI_INT);
    if (rank != 1 || !wrong)
        MPI_Barrier(WORLD);
}

/* Rank 2 sends a second later, which orders nothing; a barrier does. */
static void race(void)
{
    if (rank == 0)
        MPI_Recv(others, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
    if (rank == 1)
        MPI_Send(values, 1, MPI_INT, 0, 0, WORLD);
    if (wrong)
        t3e_compute(rank == 2);
    else
        MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Recv(others, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
    if (rank == 2)
        MPI_Send(values, 1, MPI_INT, 0, 0, WORLD);
}

static void window(void)
{
    MPI_Win win;
    MPI_Win_create(others, sizeof others, sizeof *others, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 1)
        MPI_Put(values, 2, MPI_INT, 0, 0, 2, MPI_INT, win);
    if (!wrong)
        MPI_Win_fence(0, win);
    if (rank == 2)
        MPI_Get(values, 2, MPI_INT, 0, 1, 2, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
}

static void fetch_changed(void)
{
    MPI_Win win;
    MPI_Win_create(others, sizeof others, sizeof *others, MPI_INFO_NULL, WORLD, &win);
    others[0] = 5;
    MPI_Win_fence(0, win);
    MPI_Get(values, 2, MPI_INT, (rank + 1) % 3, 0, 2, MPI_INT, win);
    values[wrong ? 1 : 2] = 1;
    t3e_compute(0.01);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
}

static void shmem_conflict(void)
{
    if (rank == 1)
        shmem_int_p(others, 1, 0);
    if (!wrong)
        shmem_barrier_all();
    if (rank == 2)
        shmem_int_p(others, 2, 0);
    shmem_barrier_all();
}

/* Fails unless rank 1's message comes before rank 2's, which is sent 100 us later. */
static void first_come(void)
{
    MPI_Status status;
    t3e_compute(rank == 2 ? 1e-4 : 0);
    if (rank) {
        for (int i = 0; i < 4; i++)
            MPI_Send(&i, 1, MPI_INT, 0, 0, WORLD);
        return;
    }
    for (int i = 0; i < 8; i++) {
        MPI_Recv(values, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
        if (values[0] != others[status.MPI_SOURCE]++)
            exit(9); /* no shuffle may let one sender's messages overtake each other */
        if (!i && status.MPI_SOURCE != 1)
            wrong = -1;
    }
}

/* clang-format off */
#define CASE(name) {#name, name}
/* clang-format on */

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(type),
                 CASE(derived_type),
                 CASE(collective_type),
                 CASE(heap_overrun),
                 CASE(static_overrun),
                 CASE(stack_overrun),
                 CASE(shmem_overrun),
                 CASE(changed),
                 CASE(fetch_changed),
                 CASE(overlap),
                 CASE(leak),
                 CASE(lost),
                 CASE(unfinalized),
                 CASE(unsafe),
                 CASE(unsafe_at_barrier),
                 CASE(race),
                 CASE(window),
                 CASE(shmem_conflict),
                 CASE(first_come),
                 CASE(local_overrun),
                 CASE(local_type),
                 CASE(static_type),
                 CASE(other_views),
                 CASE(own_overlap),
                 CASE(collective_overlap),
                 CASE(window_overrun),
                 CASE(window_freed),
                 CASE(window_returned)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    wrong = !strcmp(argv[2], "wrong");
    size_t i = 0;
    while (strcmp(argv[1], cases[i].name) != 0)
        i++;
    cases[i].run();
    MPI_Finalize();
    return wrong < 0;
}
