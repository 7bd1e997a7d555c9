#include "ipc/coll/ledger.h"

#include "ipc/check/check.h"
#include "ipc/coll/schedule.h"
#include "ipc/mpi/collectives.h"
#include "ipc/mpi/ft/survival.h"

/* The first member's word on one collective. */
struct ledger_entry {
    struct signature signature;
    const char *call;
    int32_t rank; /* in the world */
    int32_t entered;
};

/* Shared by the members. Those of an intercommunicator are numbered through both groups, starting with the
 * one whose leader has the lower world rank. */
struct coll_comm {
    uint64_t key;
    int32_t members, found, left;
    uint32_t oldest, next, capacity; /* the entries that some have yet to start are a ring */
    struct ledger_entry *entries;
    uint32_t started[]; /* by member */
};

static int32_t world_rank_of(const struct comm *comm, int32_t member)
{
    const struct group *first = comm_is_second_side(comm) ? comm->peers : comm->group;
    const struct group *second = comm_is_second_side(comm) ? comm->group : comm->peers;
    return member < first->size ? group_at(first, member) : group_at(second, member - first->size);
}

static struct coll_comm *ledger_find(struct mpi_rank *mpi, const struct comm *comm)
{
    GHashTable *unclaimed = coll_world(mpi)->ledgers;
    uint64_t key = context_mix(comm->context, world_rank_of(comm, 0));
    struct coll_comm *ledger = g_hash_table_lookup(unclaimed, &key);
    if (!ledger) {
        int32_t members = comm->size + (comm->local ? comm->peers->size : 0);
        ledger = mpi_alloc(mpi, sizeof *ledger + members * sizeof(uint32_t));
        ledger->key = key;
        ledger->members = members;
        g_hash_table_add(unclaimed, ledger);
    }
    if (++ledger->found == ledger->members)
        g_hash_table_remove(unclaimed, ledger);
    return ledger;
}

void coll_comm_free(G_GNUC_UNUSED struct mpi_rank *mpi, struct comm *comm)
{
    struct coll_comm *ledger = g_steal_pointer(&comm->coll);
    if (++ledger->left < ledger->members)
        return;
    mpi_free(ledger->entries);
    mpi_free(ledger);
}

static struct ledger_entry *entry_at(const struct coll_comm *ledger, uint32_t number)
{
    return &ledger->entries[number & (ledger->capacity - 1)];
}

static void grow(struct mpi_rank *mpi, struct coll_comm *ledger)
{
    uint32_t capacity = MAX(2, 2 * ledger->capacity);
    struct ledger_entry *entries = mpi_alloc(mpi, capacity * sizeof *entries);
    for (uint32_t number = ledger->oldest; number != ledger->next; number++)
        entries[number & (capacity - 1)] = *entry_at(ledger, number);
    mpi_free(ledger->entries);
    ledger->entries = entries;
    ledger->capacity = capacity;
}

/* Appends what the first member did differently, and returns the class of that error. */
static int difference(const struct ledger_entry *first, const struct signature *mine, bool is_inter,
                      GString *text)
{
    const struct signature *theirs = &first->signature;
    if (theirs->family != mine->family) {
        g_string_append_printf(text, "called %s", first->call);
        return MPI_ERR_OTHER;
    }
    if (!is_inter && theirs->root != mine->root) {
        g_string_append_printf(text, "gave the root as %d, not %d", theirs->root, mine->root);
        return MPI_ERR_ROOT;
    }
    if (theirs->op != mine->op) {
        g_string_append_printf(text, "gave %s, not %s", op_name(theirs->op), op_name(mine->op));
        return MPI_ERR_OP;
    }
    if (theirs->item != mine->item) {
        g_string_append_printf(text, "gave %s, not %s",
                               object_name(&datatype_predefined(theirs->item)->object),
                               object_name(&datatype_predefined(mine->item)->object));
        return MPI_ERR_TYPE;
    }
    g_string_append_printf(text, "gave %" PRId64 " bytes, not %" PRId64, theirs->bytes, mine->bytes);
    return theirs->bytes > mine->bytes ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT;
}

G_NORETURN static void report(struct mpi_rank *mpi, const struct comm *comm, const struct ledger_entry *first,
                              const struct signature *mine, uint32_t number)
{
    char sentence[MPI_MAX_ERROR_STRING];
    GString *text = g_string_new(NULL);
    g_string_printf(text, "in collective %" PRIu32 " on ", number + 1);
    comm_describe(comm, text);
    g_string_append_printf(text, ", rank %d ", first->rank);
    int code = difference(first, mine, comm->local, text);
    g_strlcpy(sentence, text->str, sizeof sentence);
    g_string_free(text, true);
    collective_fail(mpi, comm->costs == &mpi->shared->costs, code, sentence);
}

static bool agree(const struct signature *a, const struct signature *b, bool is_inter)
{
    return a->family == b->family &&
           (is_inter || (a->root == b->root && a->op == b->op && a->bytes == b->bytes &&
                         (a->item == b->item || !a->bytes)));
}

/* After a failure the members may well be in different collectives, each of which will fail. */
static bool is_broken(const struct mpi_rank *mpi, const struct comm *comm)
{
    const struct survival *survival = mpi->rank->world->survival;
    return survival && (comm_is_revoked(survival, comm) || comm_lost_members(survival, comm, NULL));
}

uint32_t ledger_enter(struct mpi_rank *mpi, struct comm *comm, struct signature signature)
{
    if (G_UNLIKELY(!comm->coll))
        comm->coll = ledger_find(mpi, comm);
    struct coll_comm *ledger = comm->coll;
    uint32_t number = ledger->started[comm->rank + (comm_is_second_side(comm) ? comm->peers->size : 0)]++;
    signature.family = signature.family ? signature.family : mpi->rank->call;
    if (number == ledger->next) {
        if (ledger->next - ledger->oldest == ledger->capacity)
            grow(mpi, ledger);
        *entry_at(ledger, ledger->next++) =
            (struct ledger_entry){signature, mpi->rank->call, mpi->rank->number};
    }
    struct ledger_entry *first = entry_at(ledger, number);
    ledger->oldest += ++first->entered == ledger->members;
    if (G_UNLIKELY(!agree(&first->signature, &signature, comm->local)) && !is_broken(mpi, comm))
        report(mpi, comm, first, &signature, number);
    if (is_checked(mpi->rank))
        check_collective(mpi, comm, number);
    return number;
}

int32_t ledger_describe(const struct comm *comm, uint32_t number, GString *text)
{
    const struct coll_comm *ledger = comm->coll;
    int32_t first = -1, missing = 0;
    for (int32_t member = 0; member < ledger->members; member++) {
        if ((int32_t)(ledger->started[member] - number) <= 0 && !missing++)
            first = world_rank_of(comm, member);
    }
    if (missing > 1)
        g_string_append_printf(text, "for rank %d and %d more to join, on ", first, missing - 1);
    else if (missing)
        g_string_append_printf(text, "for rank %d to join, on ", first);
    else
        g_string_append(text, "for a message from another member, on ");
    comm_describe(comm, text);
    return first;
}
