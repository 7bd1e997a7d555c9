/* mpprun --check: finds mistakes that do not stop a program. MPI and SHMEM call these when the world has a
 * checker. None takes virtual time or changes a result.
 *
 * A finding is a fact about this run, never a guess: where the checker cannot be sure, it says nothing. */
#pragma once

#include "ipc/mpi/request.h"
#include "ipc/watch/watch.h"

/* Those of one kind between the same two places in the program are one finding. */
struct finding {
    const char *kind;
    int32_t rank; /* of the first */
    char *text;
    int64_t count;
    GHashTable *ranks;
    uintptr_t sites[2];
};

struct checker *checker_new(struct world *world);
void checker_free(struct checker *checker);

/* The last checks, before the world is destroyed. */
void checker_finish(struct checker *checker);

/* Of struct finding, in the order in which they were found. */
const GPtrArray *checker_findings(const struct checker *checker);

static inline bool is_checked(const struct rank *rank)
{
    return G_UNLIKELY(rank->world->watch) && rank->world->watch->checker;
}

void check_enter(struct rank *rank, const char *call);

/* All ranks have reached a barrier in hardware. */
void check_barrier(struct checker *checker);

/* messages.c: the life of a transfer. The others are called only if it has `checked` set. */
void check_send(struct request *send, struct envelope *envelope);
void check_receive(struct request *receive);
void check_probe(const struct request *probe, const struct envelope *envelope);
void check_match(struct request *receive, struct envelope *envelope);
void check_before_unpack(struct request *receive);
void check_after_unpack(struct request *receive);
void check_retire(struct envelope *envelope);
void check_finish(struct request *request); /* the program learns that it is complete */
void check_forget(struct request *request); /* it is freed without a wait */

/* collectives.c: a buffer of `blocks` times that size, which a collective is given; and then its start. */
void check_collective_buffer(struct mpi_rank *mpi, struct buffer buffer, int32_t blocks, bool varies);
void check_collective(struct mpi_rank *mpi, const struct comm *comm, uint32_t number);

/* leaks.c */
void check_handle(struct mpi_rank *mpi, int32_t slot);
void check_finalize(struct mpi_rank *mpi);

/* one_sided.c: a put, a get or an atomic operation, of MPI or SHMEM. */
struct remote_access {
    int32_t target;
    struct buffer place, local; /* in the target's memory and the origin's */
    bool writes, is_atomic;
    bool is_exclusive; /* it is made under an exclusive lock */
    bool is_shmem;
};
void check_access(struct rank *rank, const struct remote_access *access);

/* Just before, and just after, the data of an MPI access comes into the origin's buffer. */
void check_fetch(struct rank *rank, struct buffer result, bool has_come);

/* A SHMEM access has taken effect, and its origin will hear of that. */
void check_reply(struct rank *origin, int32_t target);

/* bounds.c: the running rank's call names that buffer, which lies in the memory of `owner`. */
void check_bounds(struct rank *rank, const struct rank *owner, struct buffer buffer);

/* A window is made on the program's own memory, and freed. The first returns `was_block` for the second. */
bool check_window_start(struct rank *rank, struct buffer memory);
void check_window_end(struct rank *rank, struct buffer memory, bool was_block);
