/* Reductions. Operators work only on the collective's own copies of the data, and the order in
 * which they are applied depends on nothing but the arguments, the algorithm and the number of ranks; or, for
 * a node-aware one, their PEs. */
#include "ipc/coll/algorithms.h"
#include "ipc/coll/choice.h"
#include "ipc/coll/nodes.h"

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

void plan_swap(const struct team *team, struct buffer in, struct buffer theirs)
{
    struct buffer ours = plan_reduce(team, in);
    if (team->me)
        return;
    plan_send(team->coll, team->coll->request.comm, ours, 0);
    plan_receive(team->coll, team->coll->request.comm, theirs, 0);
}

static enum algorithm choose(const struct team *team, enum coll_family family, struct buffer in)
{
    struct collective *coll = team->coll;
    enum algorithm wanted = algorithm_wanted(coll, family);
    if (!coll->reducer.commutes)
        return algorithm_instead(coll, family, ALGORITHM_BINOMIAL, "its operator does not commute");
    if (wanted == ALGORITHM_RING && !coll->reducer.kernel)
        return algorithm_instead(coll, family, ALGORITHM_RABENSEIFNER, "its operator is the program's own");
    if (!wanted && coll->reducer.kernel && hardware_tree_serves(coll))
        wanted = ALGORITHM_HARDWARE;
    if (!wanted)
        wanted = should_split(team, in) ? ALGORITHM_RABENSEIFNER : ALGORITHM_BINOMIAL;
    return algorithm_note(coll, family, wanted);
}

/* Leaves each member with its own part of the result. */
static struct parts plan_reduce_scatter(const struct team *team, enum algorithm algorithm, struct buffer in)
{
    struct parts parts = {plan_own_copy(team->coll, in), team->size};
    (algorithm == ALGORITHM_RING ? plan_ring_reduce : plan_halving_reduce)(team, &parts);
    return parts;
}

static struct buffer plan_reduce_by(const struct team *team, enum algorithm algorithm, struct buffer in)
{
    if (algorithm == ALGORITHM_NODE)
        return plan_node_reduce(team->coll, in, team->root);
    if (algorithm == ALGORITHM_LINEAR)
        return plan_linear_reduce(team, in);
    if (algorithm == ALGORITHM_BINOMIAL)
        return plan_tree_reduce(team, in);
    struct parts parts = plan_reduce_scatter(team, algorithm, in);
    plan_tree_gather(team, &parts);
    return parts.whole;
}

struct buffer plan_reduce(const struct team *team, struct buffer in)
{
    return plan_reduce_by(team, should_split(team, in) ? ALGORITHM_RABENSEIFNER : ALGORITHM_BINOMIAL, in);
}

void plan_reduce_to(struct collective *coll, struct buffer in, struct buffer out, int32_t root)
{
    struct comm *comm = coll->request.comm;
    bool is_root = !comm->local && comm->rank == root;
    struct team team = team_of(coll, coll->reducer.commutes && !comm->local ? root : 0);
    enum algorithm algorithm = comm->local ? ALGORITHM_AUTO : choose(&team, COLL_REDUCE, in);
    if (algorithm == ALGORITHM_HARDWARE) {
        plan_hardware_reduce(coll, in, out);
        return;
    }
    struct buffer result = algorithm ? plan_reduce_by(&team, algorithm, in) : plan_reduce(&team, in);
    if (is_root && !team.me)
        plan_copy(coll, out, result);
    else if (is_root)
        plan_receive(coll, comm, out, 0);
    else if (!team.me)
        plan_send(coll, comm, result, root);
}

void plan_allreduce(struct collective *coll, struct buffer in, struct buffer out)
{
    struct team team = team_of(coll, 0);
    if (coll->request.comm->local) {
        plan_swap(&team, in, out);
        plan_bcast(&team, out);
        return;
    }
    enum algorithm algorithm = choose(&team, COLL_ALLREDUCE, in);
    if (algorithm == ALGORITHM_HARDWARE) {
        plan_hardware_reduce(coll, in, out);
    } else if (algorithm == ALGORITHM_NODE) {
        plan_node_allreduce(coll, in, out);
    } else if (algorithm == ALGORITHM_RECURSIVE_DOUBLING) {
        plan_copy(coll, out, plan_doubling_allreduce(&team, plan_own_copy(coll, in)));
    } else if (algorithm == ALGORITHM_BINOMIAL) {
        struct buffer result = plan_tree_reduce(&team, in);
        if (!team.me)
            plan_copy(coll, out, result);
        (algorithm_wanted(coll, COLL_ALLREDUCE) ? plan_tree_bcast : plan_bcast)(&team, out);
    } else {
        struct parts parts = plan_reduce_scatter(&team, algorithm, in);
        (algorithm == ALGORITHM_RING ? plan_ring_allgather : plan_doubling_allgather)(&team, &parts);
        plan_copy(coll, out, parts.whole);
    }
}
