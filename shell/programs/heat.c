/* heat shrink|checkpoint [STEPS [SECONDS [INTERVAL]]]: heat spreads round a ring, and the program outlives
 * faults.
 *
 * One PE would take SECONDS for a step. The state is saved every INTERVAL steps: in every rank's memory, from
 * which the survivors of a fault go on (mpprun --survive), or in a file, from which a new run does (mpprun
 * --restart). The arithmetic is in integers, so the answer is the same on any number of ranks. */
#include <mpi-ext.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <t3e.h>

enum { CELLS = 1024 };

struct state {
    long step, cells[CELLS];
};

static long steps = 100, interval = 10;
static double step_seconds = 0.001;
static MPI_Comm comm;
static int rank, size;

static void use(MPI_Comm ranks)
{
    comm = ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
}

static int first_cell(int of_rank)
{
    return of_rank * CELLS / size;
}

/* Carries this rank's cells on to the next save. Returns MPI's error, if any. */
static int advance(struct state *state)
{
    int count = first_cell(rank + 1) - first_cell(rank), left = (rank + size - 1) % size,
        right = (rank + 1) % size;
    long *own = state->cells + first_cell(rank), old[CELLS + 2];
    do {
        memcpy(old + 1, own, count * sizeof *own);
        int error = MPI_Sendrecv(&own[0], 1, MPI_LONG, left, 0, &old[count + 1], 1, MPI_LONG, right, 0, comm,
                                 MPI_STATUS_IGNORE);
        if (!error)
            error = MPI_Sendrecv(&own[count - 1], 1, MPI_LONG, right, 1, &old[0], 1, MPI_LONG, left, 1, comm,
                                 MPI_STATUS_IGNORE);
        if (error)
            return error;
        for (int i = 0; i < count; i++)
            own[i] = (old[i] + 2 * old[i + 1] + old[i + 2]) / 4;
        t3e_compute(step_seconds * count / CELLS);
    } while (++state->step % interval && state->step < steps);
    return MPI_SUCCESS;
}

/* Gives every rank all the cells. */
static int share(struct state *state)
{
    int counts[CELLS], places[CELLS];
    for (int i = 0; i < size; i++) {
        places[i] = first_cell(i);
        counts[i] = first_cell(i + 1) - first_cell(i);
    }
    return MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_LONG, state->cells, counts, places, MPI_LONG, comm);
}

static void print_answer(const struct state *state)
{
    long sum = 0;
    for (int i = 0; i < CELLS; i++)
        sum += (i + 1) * state->cells[i];
    printf("heat: %ld after %ld steps, on %d ranks\n", sum, state->step, size);
    fflush(stdout);
}

static void shrink(void)
{
    MPI_Comm old = comm, survivors;
    MPIX_Comm_shrink(old, &survivors);
    if (old != MPI_COMM_WORLD)
        MPI_Comm_free(&old);
    use(survivors);
}

static void solve_by_shrinking(struct state *saved)
{
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    while (saved->step < steps) {
        struct state trial = *saved;
        int worked = !advance(&trial) && !share(&trial);
        if (!worked)
            MPIX_Comm_revoke(comm); /* or ranks that wait for this one would wait for ever */
        if (MPIX_Comm_agree(comm, &worked) == MPI_SUCCESS && worked)
            *saved = trial;
        else
            shrink();
    }
    /* Rank 0 may be lost before it prints, and then the next one does. */
    for (int unprinted = 1; unprinted;) {
        if (rank == 0)
            print_answer(saved);
        unprinted = rank != 0;
        MPIX_Comm_agree(comm, &unprinted);
        if (unprinted)
            shrink();
    }
    if (comm != MPI_COMM_WORLD)
        MPI_Comm_free(&comm);
}

static void require(int error, const char *what)
{
    if (!error)
        return;
    fprintf(stderr, "heat: cannot %s the checkpoint\n", what);
    MPI_Abort(comm, 1);
}

/* The file gets its name once it is whole, so a fault meanwhile leaves the one before. */
static void write_checkpoint(const struct state *state)
{
    MPI_File file;
    int first = first_cell(rank);
    require(MPI_File_open(comm, "heat.new", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file),
            "create");
    require(MPI_File_write_at(file, 0, &state->step, rank == 0, MPI_LONG, MPI_STATUS_IGNORE), "write");
    require(MPI_File_write_at_all(file, (MPI_Offset)sizeof(long) * (1 + first), state->cells + first,
                                  first_cell(rank + 1) - first, MPI_LONG, MPI_STATUS_IGNORE),
            "write");
    require(MPI_File_close(&file), "close");
    MPI_Barrier(comm);
    require(rank == 0 && rename("heat.new", "heat.checkpoint") != 0, "rename");
}

static void read_checkpoint(struct state *state)
{
    MPI_File file;
    struct state found = {-1};
    if (MPI_File_open(comm, "heat.checkpoint", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) != MPI_SUCCESS)
        return;
    require(MPI_File_read_at_all(file, 0, &found, 1 + CELLS, MPI_LONG, MPI_STATUS_IGNORE), "read");
    MPI_File_close(&file);
    if (found.step > 0 && found.step < steps)
        *state = found;
}

static void solve_by_checkpoints(struct state *state)
{
    const char *run = getenv("T3E_RUN");
    if (run && strtol(run, NULL, 10) > 1)
        read_checkpoint(state);
    else if (rank == 0)
        remove("heat.checkpoint");
    for (advance(state); state->step < steps; advance(state))
        write_checkpoint(state);
    share(state);
    if (rank == 0) {
        print_answer(state);
        remove("heat.checkpoint");
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    use(MPI_COMM_WORLD);
    const char *way = argc > 1 ? argv[1] : "shrink";
    steps = argc > 2 ? strtol(argv[2], NULL, 10) : steps;
    step_seconds = argc > 3 ? strtod(argv[3], NULL) : step_seconds;
    interval = argc > 4 ? strtol(argv[4], NULL, 10) : interval;
    if ((strcmp(way, "shrink") != 0 && strcmp(way, "checkpoint") != 0) || steps < 1 || interval < 1 ||
        size > CELLS) {
        if (rank == 0)
            fprintf(stderr,
                    "usage: heat shrink|checkpoint [STEPS [SECONDS [INTERVAL]]], on at most %d ranks\n",
                    CELLS);
        MPI_Finalize();
        return 2;
    }
    struct state state = {0};
    for (long i = 0; i < CELLS; i++)
        state.cells[i] = i * i % 1009 * 1000000;
    if (strcmp(way, "shrink") == 0)
        solve_by_shrinking(&state);
    else
        solve_by_checkpoints(&state);
    return MPI_Finalize();
}
