/* Groups, communicators and their topologies. */
#pragma once

#include "ipc/mpi/object.h"

/* Never changes, and is shared by all ranks. Equal groups are the same pointer. */
struct group {
    int64_t references;
    int32_t size, first, stride;
    uint32_t hash;
    int32_t *members; /* world ranks; NULL if they are first, first + stride, ... */
    int32_t *sorted;  /* with `members`: ranks of the group, in the order of their world ranks */
};

static inline int32_t group_at(const struct group *group, int32_t rank)
{
    return group->members ? group->members[rank] : group->first + rank * group->stride;
}

/* MPI_UNDEFINED if that world rank is no member. */
int32_t group_rank(const struct group *group, int32_t world_rank);

/* These two return a reference. */
struct group *group_new(struct mpi_rank *mpi, const int32_t *members, int32_t size);
struct group *group_strided(struct mpi_rank *mpi, int32_t first, int32_t stride, int32_t size);
struct group *group_hold(struct group *group);
void group_release(struct mpi_rank *mpi, struct group *group);
GHashTable *group_table_new(void);

bool group_contains(const struct group *group, const struct group *part);

/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int group_compare(const struct group *a, const struct group *b);

struct group *group_get(struct mpi_rank *mpi, MPI_Group handle);

/* A new handle, which takes a reference of its own. */
MPI_Group group_handle(struct mpi_rank *mpi, struct group *group);

/* One allocation, shared by duplicates. The neighbours are in the order of the neighbourhood collectives: on
 * a grid, the one below and the one above in each dimension, or MPI_PROC_NULL. */
struct comm_layout {
    int references;
    int kind; /* MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH */
    int in, out, *sources, *destinations;
    int dimensions, *sizes, *periods;
    int nodes, *index, *edges;
    int *source_weights, *destination_weights; /* NULL if unweighted */
    int data[];
};

struct comm {
    struct object object;
    int32_t references;
    int32_t rank, size;   /* in the local group */
    struct group *group;  /* the local one */
    struct group *peers;  /* those that messages address: the remote group, or `group` again */
    struct comm *local;   /* only in an intercommunicator: an intracommunicator of `group`, with no handle */
    uint64_t context;     /* the same in all members; a message adds its enum channel */
    uint32_t children;    /* communicators made from it so far */
    uint32_t collectives; /* started on it so far; theirs to count */
    const struct message_costs *costs; /* MPI's, unless it is another library's communicator */
    struct comm_layout *layout;        /* NULL without a topology */
    struct info *info;
    struct coll_comm *coll; /* NULL at first; see coll_comm_free */
};

/* Raises unless it is valid, and makes its handler the one for this call's errors. */
struct comm *comm_get(struct mpi_rank *mpi, MPI_Comm handle);
struct comm *intracomm_get(struct mpi_rank *mpi, MPI_Comm handle);
struct comm *intercomm_get(struct mpi_rank *mpi, MPI_Comm handle);

/* Of an intercommunicator's two sides, the first is that whose leader has the lower world rank. */
static inline bool comm_is_second_side(const struct comm *comm)
{
    return comm->local && group_at(comm->group, 0) > group_at(comm->peers, 0);
}

static inline struct comm *comm_hold(struct comm *comm)
{
    comm->references++;
    return comm;
}
void comm_release(struct mpi_rank *mpi, struct comm *comm);

/* A context that no other communicator has. All members of the parent must take one, in the same order. */
uint64_t context_next(struct comm *parent);
uint64_t context_mix(uint64_t context, uint64_t salt);

/* With one reference and no handle; sends nothing. `remote` is NULL for an intracommunicator. */
struct comm *comm_new(struct mpi_rank *mpi, struct group *group, struct group *remote, uint64_t context);

/* For SHMEM and the barrier in software: ranks first, first + stride and so on, with that library's costs. It
 * lasts as long as the application, and an error on it ends that. */
struct comm *comm_for_library(struct mpi_rank *mpi, const struct message_costs *costs, const char *library,
                              int32_t first, int32_t stride, int32_t size);

/* Hands it to the program, with the parent's error handler. */
MPI_Comm comm_publish(struct mpi_rank *mpi, struct comm *comm, const struct comm *parent);

/* Takes it back: deletes its attributes and its handle, and releases it. */
void comm_withdraw(struct mpi_rank *mpi, struct comm *comm);

/* Collective. NULL for the color MPI_UNDEFINED. */
struct comm *comm_split(struct mpi_rank *mpi, struct comm *comm, int color, int key);

/* MPI_COMM_WORLD, as each rank's state is made. */
struct comm *comm_world_new(struct mpi_rank *mpi);

/* Shares the parent's topology, if it has one. */
void layout_share(struct comm *comm, const struct comm *parent);

/* Appends its name, or else its size. */
void comm_describe(const struct comm *comm, GString *text);
