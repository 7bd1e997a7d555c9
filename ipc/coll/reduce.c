/* Reductions. Operators work only on the collective's own copies of the data, and the order in
 * which they are applied depends on nothing but the arguments and the number of ranks. */
#include "ipc/coll/algorithms.h"

struct collective *reduction_new(struct mpi_rank *mpi, struct comm *comm, struct reducer reducer,
                                 struct buffer in, int root)
{
    struct signature signature = {.root = root, .bytes = buffer_bytes(in)};
    if (reducer.kernel) {
        signature.op = reducer.op;
        signature.item = reducer.item->uniform;
    }
    struct collective *coll = collective_new(mpi, comm, signature);
    coll->reducer = reducer;
    return coll;
}

struct buffer plan_own_copy(struct collective *coll, struct buffer in)
{
    struct buffer copy = plan_buffer(coll, reducer_count(&coll->reducer, in), coll->reducer.item);
    plan_copy(coll, copy, in);
    return copy;
}

static bool should_split(const struct team *team, struct buffer in)
{
    const struct reducer *reducer = &team->coll->reducer;
    return team_should_split(team, buffer_bytes(in)) && reducer->commutes &&
           reducer_count(reducer, in) >= team->size;
}

struct buffer plan_reduce(const struct team *team, struct buffer in)
{
    if (!should_split(team, in))
        return plan_tree_reduce(team, in);
    struct parts parts = {plan_own_copy(team->coll, in), team->size};
    plan_halving_reduce(team, &parts);
    plan_tree_gather(team, &parts);
    return parts.whole;
}

void plan_swap(const struct team *team, struct buffer in, struct buffer theirs)
{
    struct buffer ours = plan_reduce(team, in);
    if (team->me)
        return;
    plan_send(team->coll, team->coll->request.comm, ours, 0);
    plan_receive(team->coll, team->coll->request.comm, theirs, 0);
}

void plan_allreduce(struct collective *coll, struct buffer in, struct buffer out)
{
    const struct comm *comm = coll->request.comm;
    struct team team = team_of(coll, 0);
    if (comm->local) {
        plan_swap(&team, in, out);
        plan_bcast(&team, out);
    } else if (coll->reducer.kernel && hardware_tree_serves(coll)) {
        plan_hardware_reduce(coll, in, out);
    } else if (should_split(&team, in)) {
        struct parts parts = {plan_own_copy(coll, in), team.size};
        plan_halving_reduce(&team, &parts);
        plan_doubling_allgather(&team, &parts);
        plan_copy(coll, out, parts.whole);
    } else {
        struct buffer result = plan_tree_reduce(&team, in);
        if (!team.me)
            plan_copy(coll, out, result);
        plan_bcast(&team, out);
    }
}
