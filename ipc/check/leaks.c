/* What a rank leaves undone: objects that it has not freed, and MPI_Finalize. */
#include "ipc/check/state.h"

void check_handle(struct mpi_rank *mpi, int32_t slot)
{
    struct checked_rank *own = checked_rank(mpi->rank);
    if (!own->handles)
        own->handles = g_array_new(false, true, sizeof(struct call_record));
    g_array_set_size(own->handles, MAX(own->handles->len, (unsigned)slot + 1));
    g_array_index(own->handles, struct call_record, slot) = current_call(mpi->rank);
}

/* NULL for what needs no freeing. */
static const char *undone(const struct handle_slot *slot, const char *call)
{
    switch (slot->handle >> HANDLE_KIND_SHIFT) {
    case KIND_REQUEST:
        return ((const struct request *)slot->object)->inactive ? "a request that was never freed"
                                                                : "a request that was never waited for";
    case KIND_COMM:
        return "a communicator that was never freed";
    case KIND_DATATYPE:
        return strstr(call, "_f90_") ? NULL : "a datatype that was never freed";
    case KIND_GROUP:
        return "a group that was never freed";
    case KIND_OP:
        return "an operator that was never freed";
    case KIND_WIN:
        return "a window that was never freed";
    default:
        return NULL;
    }
}

void check_finalize(struct mpi_rank *mpi)
{
    const GArray *makers = checked_rank(mpi->rank)->handles;
    struct call_record finalize = current_call(mpi->rank);
    for (int32_t i = 0; i < mpi->slot_count; i++) {
        const struct call_record *maker = &g_array_index(makers, struct call_record, i);
        const char *what = mpi->slots[i].object ? undone(&mpi->slots[i], maker->name) : NULL;
        if (what)
            report_finding(checker_of(mpi->rank), "leak", maker, &finalize, "{1} made %s before {2}", what);
    }
}

void find_unfinalized(struct checker *checker)
{
    for (int32_t i = 0; i < checker->world->size; i++) {
        const struct rank *rank = &checker->world->ranks[i];
        if (rank->mpi && rank->mpi->phase == PHASE_RUNNING)
            report_finding(checker, "no-finalize", &checker->ranks[i].init, NULL,
                           "{1} had no MPI_Finalize before the rank exited");
    }
}
