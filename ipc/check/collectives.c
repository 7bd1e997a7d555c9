/* The checks on a collective's buffers. Its call, root, operator and size are always checked, by the ledger.
 */
#include "ipc/check/state.h"

/* The first buffer that any member gave. */
struct first_operand {
    uint64_t key;
    int32_t members_left;
    struct call_record call;
    struct buffer buffer; /* only its count and its type, which is a predefined one */
};

void check_collective_buffer(struct mpi_rank *mpi, struct buffer buffer, int32_t blocks, bool varies)
{
    struct rank *rank = mpi->rank;
    struct checked_rank *own = checked_rank(rank);
    /* A call such as MPI_Dist_graph_create runs collectives on memory of its own. */
    if (!image_holds(&rank->image, buffer_start(buffer), 1))
        return;
    buffer.count *= blocks;
    check_bounds(rank, rank, buffer);
    if (varies || !buffer_bytes(buffer) || own->operand_count == G_N_ELEMENTS(own->operands))
        return;
    /* A reduction in place gives its one buffer twice. */
    struct call_record call = current_call(rank);
    if (own->operand_count && buffers_overlap(own->operands[0], buffer) &&
        !(own->operands[0].base == buffer.base && (strstr(call.name, "educe") || strstr(call.name, "can"))))
        report_finding(checker_of(rank), "buffer-overlap", &call, NULL,
                       "the send and receive buffers of {1} overlap; MPI_IN_PLACE is the way to share one");
    own->operands[own->operand_count++] = buffer;
}

/* Where all blocks are alike, every buffer of every member holds values of the same types. */
void check_collective(struct mpi_rank *mpi, const struct comm *comm, uint32_t number)
{
    struct checker *checker = checker_of(mpi->rank);
    struct checked_rank *own = checked_rank(mpi->rank);
    struct call_record call = current_call(mpi->rank);
    if (comm->local || strstr(call.name, "eighbor"))
        return;
    uint64_t key = context_mix(comm->context, number);
    struct first_operand *first = g_hash_table_lookup(checker->collectives, &key);
    if (!first) {
        first = g_memdup2(&(struct first_operand){key, comm->size}, sizeof *first);
        g_hash_table_add(checker->collectives, first);
    }
    for (int32_t i = 0; i < own->operand_count; i++) {
        struct buffer buffer = own->operands[i];
        if (first->buffer.type) {
            check_types(checker, &first->call, first->buffer, &call, buffer);
        } else if (buffer.type->uniform && buffer.type->uniform != MPI_PACKED) {
            first->call = call;
            first->buffer = (struct buffer){NULL, 1, datatype_predefined(buffer.type->uniform)};
        }
    }
    own->operand_count = 0;
    if (!--first->members_left)
        g_hash_table_remove(checker->collectives, &key);
}
