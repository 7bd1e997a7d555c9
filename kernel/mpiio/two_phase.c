/* Collective reads and writes, in two phases: ranks exchange their small pieces with a few aggregators, and
 * only those call the file server, with large ones.
 *
 * The file is cut into windows of cb_buffer_size, dealt to the aggregators in turn. Each round covers one
 * window of each aggregator:
 *
 *   1. all ranks agree on the lowest offset that anyone has left, and stop if there is none
 *   2. each tells each aggregator how much it has in that one's window
 *   3. each sends the list of those runs, and for a write their data
 *   4. the aggregators write or read
 *   5. for a read, they send the data back */
#include "kernel/mpiio/access.h"

#include <stdlib.h>
#include <string.h>

/* What one rank has in one window. */
struct share {
    struct {
        int64_t runs, bytes;
    } size;
    struct file_run *runs;
    char *data;
};

/* Combined by MPI_MAX, so the first two are negated. */
struct agreement {
    int64_t next_offset, end_of_file, error;
};

struct two_phase {
    step_action *then;
    int32_t aggregators;
    int64_t window_bytes;
    struct agreement agreed;
    struct file_run *run, *end; /* this rank's that are left; the first shrinks as windows take from it */
    int64_t taken_bytes;        /* of `run` */
    struct share *mine;         /* by aggregator */

    /* Only in an aggregator. */
    struct share *theirs; /* by rank */
    int32_t ranks;
    struct file_runs merged;
    char *window;
};

static int32_t aggregator_rank(const struct collective *coll, int32_t aggregator)
{
    return (int32_t)((int64_t)aggregator * coll->request.comm->size /
                     access_of(coll)->two_phase->aggregators);
}

static struct buffer runs_buffer(const struct share *share)
{
    return buffer_of_bytes(share->runs, share->size.runs * (int64_t)sizeof *share->runs);
}

static struct buffer data_buffer(const struct share *share)
{
    return buffer_of_bytes(share->data, share->size.bytes);
}

static void clear_round(struct two_phase *state)
{
    for (int32_t i = 0; i < state->aggregators; i++) {
        mpi_free(state->mine[i].runs);
        state->mine[i] = (struct share){0};
    }
    for (int32_t i = 0; i < state->ranks; i++) {
        mpi_free(state->theirs[i].runs);
        mpi_free(state->theirs[i].data);
        state->theirs[i] = (struct share){0};
    }
    g_clear_pointer(&state->merged.each, mpi_free);
    g_clear_pointer(&state->window, mpi_free);
    state->merged.count = 0;
}

/* Takes what is left of this rank's runs below `limit`. Their data lies together. */
static struct share take_share(struct access *access, int64_t limit)
{
    struct two_phase *state = access->two_phase;
    struct share share = {0};
    if (state->run == state->end || state->run->offset + state->taken_bytes >= limit)
        return share;
    while (state->run + share.size.runs < state->end && state->run[share.size.runs].offset < limit)
        share.size.runs++;
    share.runs = mpi_alloc(access->request.mpi, share.size.runs * sizeof *share.runs);
    share.data = access->data + state->run->place + state->taken_bytes;
    for (int64_t i = 0; i < share.size.runs; i++) {
        int64_t offset = state->run->offset + state->taken_bytes;
        int64_t bytes = MIN(state->run->bytes - state->taken_bytes, limit - offset);
        share.runs[i] = (struct file_run){offset, bytes, share.size.bytes};
        share.size.bytes += bytes;
        if ((state->taken_bytes += bytes) == state->run->bytes) {
            state->run++;
            state->taken_bytes = 0;
        }
    }
    return share;
}

static int by_offset(const void *first, const void *second)
{
    const struct file_run *a = first, *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Joins the ranks' runs where they meet. A read spans the holes too; a write must leave them alone. */
static void merge_runs(struct access *access)
{
    struct two_phase *state = access->two_phase;
    int64_t count = 0;
    for (int32_t i = 0; i < state->ranks; i++)
        count += state->theirs[i].size.runs;
    if (!count)
        return;
    struct file_run *all = state->merged.each = mpi_alloc(access->request.mpi, count * sizeof *all),
                    *last = all;
    for (int32_t i = 0; i < state->ranks; i++) {
        for (int64_t j = 0; j < state->theirs[i].size.runs; j++)
            *last++ = state->theirs[i].runs[j];
    }
    qsort(all, count, sizeof *all, by_offset);
    last = all;
    last->place = 0;
    for (const struct file_run *run = all + 1; run < all + count; run++) {
        if (access->writes && run->offset > last->offset + last->bytes) {
            struct file_run apart = {run->offset, run->bytes, run->offset - all->offset};
            *++last = apart;
        } else {
            last->bytes = MAX(last->bytes, run->offset + run->bytes - last->offset);
        }
    }
    state->merged.count = last - all + 1;
    state->window = mpi_alloc(access->request.mpi, last->place + last->bytes);
}

/* Between the ranks' data and the window. */
static void shuffle(struct access *access)
{
    const struct two_phase *state = access->two_phase;
    for (const struct share *share = state->theirs; share < state->theirs + state->ranks; share++) {
        for (int64_t i = 0; i < share->size.runs; i++) {
            const struct file_run *run = &share->runs[i];
            char *in_window = state->window + (run->offset - state->merged.each->offset);
            char *in_share = share->data + run->place;
            memcpy(access->writes ? in_window : in_share, access->writes ? in_share : in_window, run->bytes);
        }
        collective_spend(access->coll,
                         (time_ns)((double)share->size.bytes * access->coll->world->copy_byte_ns));
    }
}

static bool agree(struct collective *coll, int32_t turn);

/* Step 5. */
static bool return_data(struct collective *coll, G_GNUC_UNUSED int32_t turn)
{
    struct access *access = access_of(coll);
    const struct two_phase *state = access->two_phase;
    for (int32_t i = 0; i < state->aggregators; i++) {
        if (state->mine[i].size.runs)
            collective_receive(coll, coll->request.comm, data_buffer(&state->mine[i]),
                               aggregator_rank(coll, i));
    }
    if (state->window)
        shuffle(access);
    for (int32_t rank = 0; rank < state->ranks; rank++) {
        if (state->theirs[rank].size.runs)
            collective_send(coll, coll->request.comm, data_buffer(&state->theirs[rank]), rank);
    }
    return false;
}

/* Step 4. */
static bool call_file_server(struct collective *coll, G_GNUC_UNUSED int32_t turn)
{
    struct access *access = access_of(coll);
    struct two_phase *state = access->two_phase;
    merge_runs(access);
    if (state->window && access->writes)
        shuffle(access);
    plan_file_runs(access, &state->merged, state->window);
    if (!access->writes)
        plan_action(coll, return_data, 0);
    plan_action(coll, agree, 0);
    return false;
}

/* Step 3. */
static bool exchange_runs(struct collective *coll, G_GNUC_UNUSED int32_t turn)
{
    const struct access *access = access_of(coll);
    const struct two_phase *state = access->two_phase;
    struct comm *comm = coll->request.comm;
    for (int32_t rank = 0; rank < state->ranks; rank++) {
        struct share *share = &state->theirs[rank];
        if (!share->size.runs)
            continue;
        share->runs = mpi_alloc(coll->request.mpi, share->size.runs * sizeof *share->runs);
        share->data = mpi_alloc(coll->request.mpi, share->size.bytes);
        collective_receive(coll, comm, runs_buffer(share), rank);
        if (access->writes)
            collective_receive(coll, comm, data_buffer(share), rank);
    }
    for (int32_t i = 0; i < state->aggregators; i++) {
        if (state->mine[i].size.runs)
            collective_send(coll, comm, runs_buffer(&state->mine[i]), aggregator_rank(coll, i));
        if (state->mine[i].size.runs && access->writes)
            collective_send(coll, comm, data_buffer(&state->mine[i]), aggregator_rank(coll, i));
    }
    plan_action(coll, call_file_server, 0);
    return false;
}

/* Step 2, or the end. */
static bool exchange_sizes(struct collective *coll, G_GNUC_UNUSED int32_t turn)
{
    struct access *access = access_of(coll);
    struct two_phase *state = access->two_phase;
    struct comm *comm = coll->request.comm;
    access->end_of_file = -state->agreed.end_of_file;
    access->error = (int)state->agreed.error;
    if (access->error || -state->agreed.next_offset >= access->end_of_file) {
        if (state->then)
            plan_action(coll, state->then, 0);
        return false;
    }
    for (int32_t rank = 0; rank < state->ranks; rank++)
        collective_receive(coll, comm, buffer_of_bytes(&state->theirs[rank].size, sizeof state->theirs->size),
                           rank);
    int64_t first = -state->agreed.next_offset / state->window_bytes;
    for (int64_t window = first; window < first + state->aggregators; window++) {
        int32_t aggregator = (int32_t)(window % state->aggregators);
        struct share *share = &state->mine[aggregator];
        *share = take_share(access, (window + 1) * state->window_bytes);
        collective_send(coll, comm, buffer_of_bytes(&share->size, sizeof share->size),
                        aggregator_rank(coll, aggregator));
    }
    plan_action(coll, exchange_runs, 0);
    return false;
}

/* Step 1. It also tells all ranks of an error or the end of the file, which only an aggregator meets. */
static bool agree(struct collective *coll, G_GNUC_UNUSED int32_t turn)
{
    const struct access *access = access_of(coll);
    struct two_phase *state = access->two_phase;
    clear_round(state);
    int64_t next = state->run == state->end ? INT64_MAX : state->run->offset + state->taken_bytes;
    state->agreed = (struct agreement){-next, -access->end_of_file, access->error};
    struct buffer values = {(char *)&state->agreed, sizeof state->agreed / sizeof(int64_t),
                            coll->reducer.item};
    struct team team = team_of(coll, 0);
    struct buffer result = plan_tree_reduce(&team, values);
    if (!team.me)
        plan_copy(coll, values, result);
    plan_tree_bcast(&team, values);
    plan_action(coll, exchange_sizes, 0);
    return false;
}

void plan_two_phase(struct access *access, bool joins, step_action *then)
{
    struct mpi_rank *mpi = access->request.mpi;
    const struct mpi_file *file = access->file;
    struct two_phase *state = access->two_phase = mpi_alloc(mpi, sizeof *state);
    *state = (struct two_phase){.then = then,
                                .aggregators = file->aggregators,
                                .window_bytes = file->window_bytes,
                                .mine = mpi_alloc(mpi, file->aggregators * sizeof(struct share))};
    if (joins && access->runs.count) {
        state->run = access->runs.each;
        state->end = state->run + access->runs.count;
    }
    for (int32_t i = 0; i < state->aggregators; i++) {
        if (aggregator_rank(access->coll, i) == file->comm->rank)
            state->ranks = file->comm->size;
    }
    state->theirs = mpi_alloc(mpi, state->ranks * sizeof(struct share));
    access->coll->reducer = reducer_predefined(MPI_MAX, MPI_INT64_T);
    plan_action(access->coll, agree, 0);
}

void two_phase_free(struct two_phase *state)
{
    if (!state)
        return;
    clear_round(state);
    mpi_free(state->mine);
    mpi_free(state->theirs);
    mpi_free(state);
}
