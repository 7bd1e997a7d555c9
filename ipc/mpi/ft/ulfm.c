/* ULFM's calls. Agreeing and shrinking go through the kernel, which knows who is lost, so that all survivors
 * get the same answer whoever fails meanwhile. They take the time of messages up and down a binomial tree. */
#include "ipc/mpi/ft/survival.h"
#include "ipc/mpi/transfer.h"

/* What one rank keeps for one communicator. */
struct member {
    uint64_t key;
    int32_t acknowledged; /* of its lost members, in the order of their loss */
    uint32_t agreements;  /* that it has joined */
};

/* One member's part in an agreement. */
struct vote {
    struct request request;
    struct vote *next;
    int flag, *result;
    int32_t acknowledged;
    uint64_t context;             /* of the communicator, if it shrinks */
    struct group *group, *remote; /* of the survivors, each with a reference */
    bool shrinks;
};

struct agreement {
    uint64_t key;
    struct vote *votes;
    int32_t joined;
};

static uint64_t member_key(const struct mpi_rank *mpi, const struct comm *comm)
{
    return context_mix(comm->context, mpi->rank->number);
}

int32_t comm_acknowledged(const struct mpi_rank *mpi, const struct comm *comm)
{
    uint64_t key = member_key(mpi, comm);
    const struct member *member = g_hash_table_lookup(mpi->rank->world->survival->members, &key);
    return member ? member->acknowledged : 0;
}

/* The clock catches up first, so that the rank sees the losses of its own time. */
static struct member *member_of(struct mpi_rank *mpi, const struct comm *comm)
{
    task_charge(&mpi->rank->task, mpi->shared->poll_ns);
    task_sync(&mpi->rank->task);
    GHashTable *members = survival_of(mpi->rank->world)->members;
    struct member blank = {member_key(mpi, comm)};
    if (!g_hash_table_contains(members, &blank))
        g_hash_table_add(members, g_memdup2(&blank, sizeof blank));
    return g_hash_table_lookup(members, &blank);
}

static int32_t count_lost(struct mpi_rank *mpi, const struct comm *comm)
{
    return comm_lost_members(mpi->rank->world->survival, comm, NULL);
}

/* The first so many of its lost members. */
static MPI_Group lost_group(struct mpi_rank *mpi, const struct comm *comm, int32_t count)
{
    SCRATCH int32_t *ranks = mpi_alloc(mpi, count_lost(mpi, comm) * sizeof *ranks);
    comm_lost_members(mpi->rank->world->survival, comm, ranks);
    struct group *group = group_new(mpi, ranks, count);
    MPI_Group handle = group_handle(mpi, group);
    group_release(mpi, group);
    return handle;
}

int MPIX_Comm_revoke(MPI_Comm comm)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *found = comm_get(mpi, comm);
    if (!may_lose_ranks(mpi->rank->world))
        rank_fail(mpi->rank, 1, "a communicator can be revoked only under mpprun --survive");
    task_charge(&mpi->rank->task, g_bit_storage(found->size) * found->costs->send_ns);
    task_sync(&mpi->rank->task);
    survival_revoke(mpi->rank->world->survival, found);
    return MPI_SUCCESS;
}

int MPIX_Comm_is_revoked(MPI_Comm comm, int *flag)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *found = comm_get(mpi, comm);
    member_of(mpi, found);
    *OUT(flag) = comm_is_revoked(mpi->rank->world->survival, found);
    return MPI_SUCCESS;
}

int MPIX_Comm_failure_ack(MPI_Comm comm)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *found = comm_get(mpi, comm);
    struct member *member = member_of(mpi, found);
    member->acknowledged = count_lost(mpi, found);
    return MPI_SUCCESS;
}

int MPIX_Comm_failure_get_acked(MPI_Comm comm, MPI_Group *group)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *found = comm_get(mpi, comm);
    *OUT(group) = lost_group(mpi, found, member_of(mpi, found)->acknowledged);
    return MPI_SUCCESS;
}

int MPIX_Comm_get_failed(MPI_Comm comm, MPI_Group *group)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *found = comm_get(mpi, comm);
    member_of(mpi, found);
    *OUT(group) = lost_group(mpi, found, count_lost(mpi, found));
    return MPI_SUCCESS;
}

int MPIX_Comm_ack_failed(MPI_Comm comm, int count, int *acknowledged)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *found = comm_get(mpi, comm);
    MPI_REQUIRE(count >= 0, MPI_ERR_ARG, "the number to acknowledge is %d", count);
    struct member *member = member_of(mpi, found);
    *OUT(acknowledged) = member->acknowledged = MAX(member->acknowledged, MIN(count, count_lost(mpi, found)));
    return MPI_SUCCESS;
}

static struct group *survivors(struct mpi_rank *mpi, const struct group *group)
{
    SCRATCH int32_t *ranks = mpi_alloc(mpi, group->size * sizeof *ranks);
    int32_t count = 0;
    for (int32_t i = 0; i < group->size; i++) {
        if (!mpi->rank->world->survival->is_known[group_at(group, i)])
            ranks[count++] = group_at(group, i);
    }
    return group_new(mpi, ranks, count);
}

/* On an intercommunicator each side hears the other's flags. */
static void decide(const struct survival *survival, const struct agreement *agreement)
{
    struct mpi_rank *mpi = agreement->votes->request.mpi;
    const struct comm *first = agreement->votes->request.comm;
    int32_t lost = comm_lost_members(survival, first, NULL);
    struct group *sides[] = {survivors(mpi, first->group), survivors(mpi, first->peers)};
    int flags[] = {~0, ~0}, code = MPI_SUCCESS;
    for (const struct vote *vote = agreement->votes; vote; vote = vote->next) {
        flags[vote->request.comm->group != first->group] &= vote->flag;
        if (vote->acknowledged < lost && !survival->is_known[vote->request.mpi->rank->number])
            code = MPIX_ERR_PROC_FAILED;
    }
    time_ns when = mpi->rank->task.pe->clock->now + 2 * (time_ns)g_bit_storage(agreement->joined - 1) *
                                                        (first->costs->send_ns + first->costs->receive_ns);
    for (struct vote *vote = agreement->votes; vote; vote = vote->next) {
        bool side = vote->request.comm->group != first->group;
        vote->flag = flags[first->local ? !side : side];
        vote->group = vote->shrinks ? group_hold(sides[side]) : NULL;
        vote->remote = vote->shrinks && first->local ? group_hold(sides[!side]) : NULL;
        vote->request.status.MPI_ERROR = vote->shrinks ? MPI_SUCCESS : code;
        request_complete(&vote->request, when);
    }
    group_release(mpi, sides[0]);
    group_release(mpi, sides[1]);
}

/* Every member has joined, or is known to be lost. */
static bool is_complete(const struct survival *survival, const struct agreement *agreement)
{
    const struct comm *comm = agreement->votes->request.comm;
    int32_t missing = comm->size + (comm->local ? comm->peers->size : 0) - agreement->joined -
                      comm_lost_members(survival, comm, NULL);
    for (const struct vote *vote = agreement->votes; missing <= 0 && vote; vote = vote->next)
        missing += survival->is_known[vote->request.mpi->rank->number];
    return missing <= 0;
}

void agreements_review(struct survival *survival)
{
    for (unsigned i = 0; i < survival->agreements->len;) {
        if (!is_complete(survival, survival->agreements->pdata[i])) {
            i++;
            continue;
        }
        SCRATCH struct agreement *agreement = g_ptr_array_steal_index(survival->agreements, i);
        decide(survival, agreement);
    }
}

static int32_t describe(const struct request *request, GString *text)
{
    g_string_append(text, "for the other survivors to join, on ");
    comm_describe(request->comm, text);
    return -1;
}

static int query(struct request *request)
{
    const struct vote *vote = OWNER(request, struct vote, request);
    *vote->result = vote->flag;
    return request->status.MPI_ERROR;
}

static int release(struct request *request)
{
    comm_release(request->mpi, request->comm);
    mpi_free(OWNER(request, struct vote, request));
    return MPI_SUCCESS;
}

static const struct request_kind agreement_kind = {describe, query, release};

/* Without a flag, it is to shrink. */
static struct vote *join(struct mpi_rank *mpi, struct comm *comm, int *flag)
{
    int own_flag = flag ? *flag : 0;
    struct member *member = member_of(mpi, comm);
    struct survival *survival = mpi->rank->world->survival;
    uint64_t key = context_mix(~comm->context, ++member->agreements);
    struct agreement *agreement = NULL;
    for (unsigned i = 0; i < survival->agreements->len; i++) {
        if (((struct agreement *)survival->agreements->pdata[i])->key == key)
            agreement = survival->agreements->pdata[i];
    }
    if (!agreement)
        g_ptr_array_add(survival->agreements,
                        agreement = mpi_copy(mpi, &(struct agreement){key}, sizeof *agreement));
    struct vote *vote = mpi_alloc(mpi, sizeof *vote);
    *vote = (struct vote){{mpi, &agreement_kind, comm_hold(comm), .pending = 1, .status = empty_status},
                          agreement->votes,
                          own_flag,
                          flag,
                          member->acknowledged,
                          key,
                          .shrinks = !flag};
    agreement->votes = vote;
    agreement->joined++;
    agreements_review(survival);
    return vote;
}

int MPIX_Comm_iagree(MPI_Comm comm, int *flag, MPI_Request *request)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *found = comm_get(mpi, comm);
    MPI_Request *place = OUT(request);
    *place = handle_new(mpi, KIND_REQUEST, &join(mpi, found, OUT(flag))->request);
    return MPI_SUCCESS;
}

int MPIX_Comm_agree(MPI_Comm comm, int *flag)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *found = comm_get(mpi, comm);
    struct request *request = &join(mpi, found, OUT(flag))->request;
    request_wait(request);
    int code = query(request);
    release(request);
    MPI_REQUIRE(!code, code, "a member has failed, and not all the others have acknowledged that");
    return MPI_SUCCESS;
}

int MPIX_Comm_shrink(MPI_Comm comm, MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = comm_get(mpi, comm);
    *OUT(made) = MPI_COMM_NULL;
    struct vote *vote = join(mpi, parent, NULL);
    request_wait(&vote->request);
    if (!vote->remote || vote->remote->size)
        *made = comm_publish(mpi, comm_new(mpi, vote->group, vote->remote, vote->context), parent);
    group_release(mpi, vote->group);
    if (vote->remote)
        group_release(mpi, vote->remote);
    release(&vote->request);
    return MPI_SUCCESS;
}

MPI_ALIAS(PMPIX_Comm_revoke, MPIX_Comm_revoke);
MPI_ALIAS(PMPIX_Comm_is_revoked, MPIX_Comm_is_revoked);
MPI_ALIAS(PMPIX_Comm_failure_ack, MPIX_Comm_failure_ack);
MPI_ALIAS(PMPIX_Comm_failure_get_acked, MPIX_Comm_failure_get_acked);
MPI_ALIAS(PMPIX_Comm_get_failed, MPIX_Comm_get_failed);
MPI_ALIAS(PMPIX_Comm_ack_failed, MPIX_Comm_ack_failed);
MPI_ALIAS(PMPIX_Comm_iagree, MPIX_Comm_iagree);
MPI_ALIAS(PMPIX_Comm_agree, MPIX_Comm_agree);
MPI_ALIAS(PMPIX_Comm_shrink, MPIX_Comm_shrink);
