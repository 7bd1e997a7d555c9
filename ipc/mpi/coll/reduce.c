/* MPI's reductions and scans. */
#include "ipc/mpi/coll/arguments.h"
#include "ipc/mpi/collectives.h"

struct operands {
    const void *in;
    void *out;
    int count;
    MPI_Datatype type;
    MPI_Op op;
};

#define OPERANDS(count) (&(struct operands){in, out, count, type, op})

static struct collective *checked_reduction(struct mpi_rank *mpi, struct comm *comm,
                                            const struct operands *operands, struct buffer in, int root)
{
    return reduction_new(mpi, comm, reducer_get(mpi, operands->op, operands->type), in, root);
}

static struct buffer input(struct mpi_rank *mpi, const struct operands *operands, int64_t count,
                           bool may_be_in_place)
{
    bool in_place = may_be_in_place && operands->in == MPI_IN_PLACE;
    return coll_buffer(mpi, in_place ? operands->out : operands->in, count, operands->type);
}

static struct buffer output(struct mpi_rank *mpi, const struct operands *operands)
{
    return coll_buffer(mpi, operands->out, operands->count, operands->type);
}

static struct collective *reduce(struct mpi_rank *mpi, struct comm *comm, const struct operands *operands,
                                 int root)
{
    bool is_root = root_check(mpi, comm, root);
    if (root == MPI_PROC_NULL)
        return collective_new(mpi, comm, (struct signature){0});
    struct buffer in = root == MPI_ROOT ? no_buffer() : input(mpi, operands, operands->count, is_root);
    struct buffer out = is_root ? output(mpi, operands) : no_buffer();
    struct collective *coll = checked_reduction(mpi, comm, operands, in, root);
    if (root == MPI_ROOT)
        plan_receive(coll, comm, out, 0);
    else
        plan_reduce_to(coll, in, out, root);
    return coll;
}

static struct collective *allreduce(struct mpi_rank *mpi, struct comm *comm, const struct operands *operands)
{
    struct buffer in = input(mpi, operands, operands->count, !comm->local), out = output(mpi, operands);
    struct collective *coll = checked_reduction(mpi, comm, operands, in, NO_ROOT);
    plan_allreduce(coll, in, out);
    return coll;
}

void coll_sum(struct mpi_rank *mpi, struct comm *comm, int *values, int count)
{
    collective_run(allreduce(mpi, comm, &(struct operands){MPI_IN_PLACE, values, count, MPI_INT, MPI_SUM}));
}

static int64_t sum_counts(struct mpi_rank *mpi, const int *counts, int32_t size)
{
    int64_t total = 0;
    for (int32_t i = 0; i < size; i++) {
        MPI_REQUIRE(counts[i] >= 0, MPI_ERR_COUNT, "the count for rank %d is %d", i, counts[i]);
        total += counts[i];
    }
    return total;
}

/* Where each rank's part starts, in the reducer's items. */
static const int64_t *plan_starts(struct collective *coll, const int *counts, struct buffer in)
{
    int32_t size = coll->request.comm->size;
    int64_t *starts = plan_memory(coll, (size + 1) * (int64_t)sizeof *starts);
    starts[0] = 0;
    for (int32_t i = 0; i < size; i++)
        starts[i + 1] = starts[i] + reducer_count(&coll->reducer, buffer_part(in, 0, counts[i]));
    return starts;
}

/* Without `counts`, all parts are as long as this rank's. */
static struct collective *reduce_scatter(struct mpi_rank *mpi, struct comm *comm,
                                         const struct operands *operands, const int *counts)
{
    struct buffer out = output(mpi, operands);
    int64_t total = counts ? sum_counts(mpi, counts, comm->size) : out.count * comm->size;
    struct buffer in = input(mpi, operands, total, !comm->local);
    struct collective *coll = checked_reduction(mpi, comm, operands, in, NO_ROOT);
    struct team team = team_of(coll, 0);
    struct parts parts = {plan_buffer(coll, reducer_count(&coll->reducer, in), coll->reducer.item), team.size,
                          counts ? plan_starts(coll, counts, in) : NULL};
    if (comm->local) {
        plan_swap(&team, in, parts.whole);
        plan_tree_scatter(&team, &parts);
    } else if (coll->reducer.commutes) {
        plan_copy(coll, parts.whole, in);
        plan_halving_reduce(&team, &parts);
    } else {
        struct buffer result = plan_tree_reduce(&team, in);
        if (!team.me)
            plan_copy(coll, parts.whole, result);
        plan_tree_scatter(&team, &parts);
    }
    plan_copy(coll, out, parts_range(&parts, team.me, team.me + 1));
    return coll;
}

enum scan { INCLUSIVE, EXCLUSIVE };

/* After the round with gap g, `partial` covers the 2g ranks that end with this one. */
static struct collective *scan(struct mpi_rank *mpi, struct comm *comm, const struct operands *operands,
                               enum scan kind)
{
    MPI_REQUIRE(!comm->local, MPI_ERR_COMM, "scans are not defined on an intercommunicator");
    struct buffer in = input(mpi, operands, operands->count, true);
    bool has_result = kind == INCLUSIVE || comm->rank;
    struct buffer out = has_result ? output(mpi, operands) : no_buffer();
    struct collective *coll = checked_reduction(mpi, comm, operands, in, NO_ROOT);
    struct buffer partial = plan_own_copy(coll, in), lower = plan_buffer(coll, partial.count, partial.type);
    struct buffer result = kind == INCLUSIVE ? partial : plan_buffer(coll, partial.count, partial.type);
    for (int32_t gap = 1; gap < comm->size; gap *= 2) {
        if (comm->rank + gap < comm->size)
            plan_send(coll, comm, partial, comm->rank + gap);
        if (comm->rank < gap)
            continue;
        plan_receive(coll, comm, lower, comm->rank - gap);
        plan_combine(coll, partial, lower);
        if (kind == EXCLUSIVE)
            (gap == 1 ? plan_copy : plan_combine)(coll, result, lower);
    }
    if (has_result)
        plan_copy(coll, out, result);
    return coll;
}

int MPI_Reduce_local(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct buffer left = coll_buffer(mpi, in, count, type), right = coll_buffer(mpi, out, count, type);
    struct collective *coll =
        checked_reduction(mpi, comm_get(mpi, MPI_COMM_SELF), OPERANDS(count), left, NO_ROOT);
    struct buffer result = plan_own_copy(coll, right);
    plan_combine(coll, result, plan_own_copy(coll, left));
    plan_copy(coll, right, result);
    collective_run(coll);
    return MPI_SUCCESS;
}

COLLECTIVE(MPI_Reduce, MPI_Ireduce, reduce(mpi, comm, OPERANDS(count), root), const void *in, void *out,
           int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm handle)

COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, allreduce(mpi, comm, OPERANDS(count)), const void *in, void *out,
           int count, MPI_Datatype type, MPI_Op op, MPI_Comm handle)

COLLECTIVE(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block,
           reduce_scatter(mpi, comm, OPERANDS(count), NULL), const void *in, void *out, int count,
           MPI_Datatype type, MPI_Op op, MPI_Comm handle)

COLLECTIVE(MPI_Reduce_scatter, MPI_Ireduce_scatter,
           reduce_scatter(mpi, comm, OPERANDS(OUT(counts)[comm->rank]), counts), const void *in, void *out,
           const int counts[], MPI_Datatype type, MPI_Op op, MPI_Comm handle)

COLLECTIVE(MPI_Scan, MPI_Iscan, scan(mpi, comm, OPERANDS(count), INCLUSIVE), const void *in, void *out,
           int count, MPI_Datatype type, MPI_Op op, MPI_Comm handle)

COLLECTIVE(MPI_Exscan, MPI_Iexscan, scan(mpi, comm, OPERANDS(count), EXCLUSIVE), const void *in, void *out,
           int count, MPI_Datatype type, MPI_Op op, MPI_Comm handle)
