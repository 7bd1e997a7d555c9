/* Ranks that fail alone, as in ULFM (User-Level Failure Mitigation).
 *
 * A lost rank never runs again, but its memory and its endpoint stay, so that messages under way have
 * somewhere to end. The kernel tells all the others at one moment, mpi.failure_delay later. From then on a
 * transfer is doomed if its peer is lost, or if it belongs to a collective with a lost member; so is any on a
 * revoked communicator. A doomed transfer completes with an error, whether it was waiting or starts later. */
#pragma once

#include "ipc/mpi/request.h"

struct survival {
    struct cleanup cleanup;
    struct world *world;
    bool is_enabled; /* by --survive; without that only agreements need this */
    bool was_fatal;  /* a loss has reached the default error handler */
    time_ns delay_ns;
    GArray *losses; /* of int32_t: the ranks, in order */
    unsigned known; /* how many of them the others have been told of */
    bool *is_known; /* by rank */
    time_ns *lost_ns;
    struct event notice;
    GPtrArray *stranded;   /* receives whose sender was lost in mid-rendezvous */
    GHashTable *revoked;   /* contexts */
    GHashTable *members;   /* see ulfm.c */
    GPtrArray *agreements; /* that some member has yet to join */
};

/* Made at the first use. The world frees it. */
struct survival *survival_of(struct world *world);

static inline bool may_lose_ranks(const struct world *world)
{
    return G_UNLIKELY(world->survival) && world->survival->is_enabled;
}

/* False if the others cannot go on without it: it is the last, or has a window, or SHMEM is in use. */
bool survival_allows(const struct rank *rank);

/* Not from a fiber. Takes the place of rank_ended. */
void survival_lose(struct rank *rank);

void survival_revoke(struct survival *survival, const struct comm *comm);
bool comm_is_revoked(const struct survival *survival, const struct comm *comm);

/* How many of its members, on both sides, are known to be lost. Their world ranks go to `ranks`, unless that
 * is NULL, in the order of their loss. */
int32_t comm_lost_members(const struct survival *survival, const struct comm *comm, int32_t *ranks);

static inline bool is_failure_code(int code)
{
    return code >= MPIX_ERR_PROC_FAILED && code <= MPIX_ERR_REVOKED;
}

/* The rest is called only where the world has a `survival`. */

/* The error with which the transfer or probe must end, or MPI_SUCCESS. */
int transfer_doom(const struct request *request);

/* Completes a transfer that is starting, if it is doomed. */
bool transfer_fail_if_doomed(struct request *request, time_ns when);

/* These take an envelope that can go no further: on arrival, and when its go-ahead reaches a lost sender. */
bool envelope_drop_if_doomed(struct envelope *envelope, const struct rank *receiver);
void envelope_strand(struct envelope *envelope);

/* A receive from any source might be waiting for a lost rank, until the program acknowledges the loss. */
bool receive_is_stalled(const struct request *receive);

/* ulfm.c */
int32_t comm_acknowledged(const struct mpi_rank *mpi, const struct comm *comm);
void agreements_review(struct survival *survival);
