/* The collectives that MPI and SHMEM share. Each chooses an algorithm for the size and the machine, and plans
 * its steps. Arguments are checked already. They are for the running rank. */
#pragma once

#include "ipc/coll/patterns.h"

/* These make the collective, for collective_run or collective_start. */

/* In messages. `family` is as in struct signature. */
struct collective *barrier_new(struct mpi_rank *mpi, struct comm *comm, const char *family);

/* On an intercommunicator, `root` is as MPI_Bcast takes it. */
struct collective *broadcast_new(struct mpi_rank *mpi, struct comm *comm, struct buffer buffer, int root);

/* The collective frees `all.each`. */
struct collective *allgather_new(struct mpi_rank *mpi, struct comm *comm, struct buffer mine,
                                 struct blocks all);

/* `sent` is NULL to send what `received` holds. The collective frees their `each`. */
struct collective *alltoall_new(struct mpi_rank *mpi, struct comm *comm, const struct blocks *sent,
                                struct blocks received, bool varies);

/* With no steps yet. `root` may be NO_ROOT. */
struct collective *reduction_new(struct mpi_rank *mpi, struct comm *comm, struct reducer reducer,
                                 struct buffer in, int root);

/* These plan the steps of a reduction. */

void plan_allreduce(struct collective *coll, struct buffer in, struct buffer out);

/* `out` is empty but in the root. Between two groups, this is for the one that has the data. */
void plan_reduce_to(struct collective *coll, struct buffer in, struct buffer out, int32_t root);

/* Returns where the team's root will have the result. */
struct buffer plan_reduce(const struct team *team, struct buffer in);

/* Between two groups: each rank 0 gets the other group's result. */
void plan_swap(const struct team *team, struct buffer in, struct buffer theirs);

/* A copy in the reducer's items, which it may overwrite. */
struct buffer plan_own_copy(struct collective *coll, struct buffer in);

/* Waits for every rank of the application: on its barrier tree, or in messages if it has none. Without a
 * `wait`, a deadlock names the ranks that have yet to arrive. */
void barrier_of_all(struct rank *rank, const struct wait *wait);
