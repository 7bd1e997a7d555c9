/* MPI's broadcast, gather and scatter. Between two groups, the root deals with the other group's rank 0. */
#include "ipc/mpi/coll/arguments.h"
#include "ipc/mpi/collectives.h"

/* Longer blocks go straight between each rank and the root, whose link is the limit anyway. */
enum { TREE_BLOCK_BYTES = 2048 };

static struct collective *checked_bcast(struct mpi_rank *mpi, struct comm *comm, const struct spread *data,
                                        int root)
{
    root_check(mpi, comm, root);
    return broadcast_new(mpi, comm, root == MPI_PROC_NULL ? no_buffer() : spread_single(mpi, data), root);
}

void coll_bcast(struct mpi_rank *mpi, struct comm *comm, void *data, int64_t bytes, int root)
{
    collective_run(broadcast_new(mpi, comm, buffer_of_bytes(data, bytes), root));
}

/* A scatter is a gather backwards, so one plan serves both. */
enum flow { TO_ROOT, FROM_ROOT };

struct rooted {
    struct collective *coll;
    enum flow flow;
    int root;
    bool is_root, in_place;
    struct buffer mine;
    int64_t block_bytes;
};

static void plan_move(const struct rooted *plan, struct buffer rootward, struct buffer leafward)
{
    if (plan->flow == TO_ROOT)
        plan_copy(plan->coll, rootward, leafward);
    else
        plan_copy(plan->coll, leafward, rootward);
}

static void plan_transfer(const struct rooted *plan, struct buffer buffer, int32_t peer)
{
    if (plan->is_root == (plan->flow == TO_ROOT))
        plan_receive(plan->coll, plan->coll->request.comm, buffer, peer);
    else
        plan_send(plan->coll, plan->coll->request.comm, buffer, peer);
}

static void plan_direct(const struct rooted *plan)
{
    const struct comm *comm = plan->coll->request.comm;
    const struct blocks *all = &plan->coll->out;
    if (!plan->is_root) {
        plan_transfer(plan, plan->mine, plan->root);
        return;
    }
    if (!comm->local && !plan->in_place)
        plan_move(plan, block_at(all, comm->rank), plan->mine);
    for (int32_t peer = 0; peer < all->count; peer++) {
        if (comm->local || peer != comm->rank)
            plan_transfer(plan, block_at(all, peer), peer);
    }
}

/* Between the top of the tree and the root's buffer, in which the parts start from rank 0. */
static void plan_top(const struct rooted *plan, const struct team *team, const struct parts *parts)
{
    if (!plan->is_root) {
        plan_transfer(plan, parts->whole, plan->root);
        return;
    }
    struct buffer all = plan->coll->out.first;
    int32_t after = team->size - team->root - 1;
    plan_move(plan, buffer_part(all, (team->root + 1) * all.count, after * all.count),
              parts_range(parts, 1, 1 + after));
    plan_move(plan, buffer_part(all, 0, team->root * all.count), parts_range(parts, 1 + after, team->size));
    if (!plan->in_place)
        plan_move(plan, block_at(&plan->coll->out, team->root), plan->mine);
}

static void plan_by_tree(const struct rooted *plan)
{
    const struct blocks *all = &plan->coll->out;
    if (plan->root == MPI_ROOT) {
        plan_transfer(plan, buffer_part(all->first, 0, all->count * all->first.count), 0);
        return;
    }
    struct team team = team_of(plan->coll, plan->coll->request.comm->local ? 0 : plan->root);
    struct parts parts = subtree_parts(&team, plan->block_bytes);
    if (plan->flow == FROM_ROOT) {
        if (!team.me)
            plan_top(plan, &team, &parts);
        plan_tree_scatter(&team, &parts);
    }
    if (!plan->is_root)
        plan_move(plan, parts_range(&parts, team.me, team.me + 1), plan->mine);
    if (plan->flow == TO_ROOT) {
        plan_tree_gather(&team, &parts);
        if (!team.me)
            plan_top(plan, &team, &parts);
    }
}

static struct collective *rooted(struct mpi_rank *mpi, struct comm *comm, enum flow flow,
                                 const struct spread *mine, const struct spread *all, int root)
{
    struct rooted plan = {.flow = flow, .root = root, .is_root = root_check(mpi, comm, root)};
    plan.in_place = plan.is_root && mine->base == MPI_IN_PLACE;
    plan.mine = root < 0 || plan.in_place ? no_buffer() : spread_single(mpi, mine);
    struct blocks blocks =
        plan.is_root ? spread_blocks(mpi, all, comm->peers->size) : (struct blocks){no_buffer()};
    plan.block_bytes = all->varies ? ANY_BYTES : buffer_bytes(plan.is_root ? blocks.first : plan.mine);
    plan.coll = collective_new(mpi, comm, (struct signature){.root = root, .bytes = plan.block_bytes});
    plan.coll->out = blocks;
    if (root == MPI_PROC_NULL)
        return plan.coll;
    if (all->varies || plan.block_bytes > TREE_BLOCK_BYTES)
        plan_direct(&plan);
    else
        plan_by_tree(&plan);
    return plan.coll;
}

COLLECTIVE(MPI_Bcast, MPI_Ibcast, checked_bcast(mpi, comm, EVEN(data), root), void *data, int data_count,
           MPI_Datatype data_type, int root, MPI_Comm handle)

COLLECTIVE(MPI_Gather, MPI_Igather, rooted(mpi, comm, TO_ROOT, EVEN(in), EVEN(out), root), const void *in,
           int in_count, MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type, int root,
           MPI_Comm handle)

COLLECTIVE(MPI_Gatherv, MPI_Igatherv, rooted(mpi, comm, TO_ROOT, EVEN(in), VARYING(out), root),
           const void *in, int in_count, MPI_Datatype in_type, void *out, const int out_counts[],
           const int out_places[], MPI_Datatype out_type, int root, MPI_Comm handle)

COLLECTIVE(MPI_Scatter, MPI_Iscatter, rooted(mpi, comm, FROM_ROOT, EVEN(out), EVEN(in), root), const void *in,
           int in_count, MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type, int root,
           MPI_Comm handle)

COLLECTIVE(MPI_Scatterv, MPI_Iscatterv, rooted(mpi, comm, FROM_ROOT, EVEN(out), VARYING(in), root),
           const void *in, const int in_counts[], const int in_places[], MPI_Datatype in_type, void *out,
           int out_count, MPI_Datatype out_type, int root, MPI_Comm handle)
