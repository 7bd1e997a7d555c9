/* The checking of the arguments that collectives share. All of these raise. */
#pragma once

#include "ipc/coll/algorithms.h"

/* A buffer for each peer, as the program gave it, and unchecked, since most ranks' is not significant. */
struct spread {
    const void *base;
    int count;
    MPI_Datatype type;
    bool varies;    /* by `counts` and `places` */
    bool has_types; /* by `types`, with places in bytes */
    const int *counts, *places;
    const MPI_Aint *wide_places; /* instead of `places` */
    const MPI_Datatype *types;
};

#define EVEN(side) (&(struct spread){side, side##_count, side##_type})
#define VARYING(side) (&(struct spread){side, 0, side##_type, true, false, side##_counts, side##_places})
#define TYPED(side, field)                                                                                   \
    (&(struct spread){side, 0, 0, true, true, side##_counts, .field = side##_places, .types = side##_types})

/* Defines a blocking call and its nonblocking and persistent twins from `plan`, an expression that makes the
 * collective. */
#define COLLECTIVE(blocking, nonblocking, plan, ...)                                                         \
    int blocking(__VA_ARGS__)                                                                                \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        struct comm *comm = comm_get(mpi, handle);                                                           \
        collective_run(plan);                                                                                \
        return MPI_SUCCESS;                                                                                  \
    }                                                                                                        \
    int nonblocking(__VA_ARGS__, MPI_Request *request)                                                       \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        struct comm *comm = comm_get(mpi, handle);                                                           \
        *OUT(request) = MPI_REQUEST_NULL;                                                                    \
        *request = collective_handle(plan);                                                                  \
        return MPI_SUCCESS;                                                                                  \
    }                                                                                                        \
    int blocking##_init(__VA_ARGS__, MPI_Info info, MPI_Request *request)                                    \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        struct comm *comm = comm_get(mpi, handle);                                                           \
        info_get(mpi, info);                                                                                 \
        *OUT(request) = MPI_REQUEST_NULL;                                                                    \
        *request = collective_persist(plan);                                                                 \
        return MPI_SUCCESS;                                                                                  \
    }

/* Refuses MPI_IN_PLACE. */
struct buffer coll_buffer(struct mpi_rank *mpi, const void *base, int64_t count, MPI_Datatype type);

/* The buffer of a spread that is for one peer only. */
static inline struct buffer spread_single(struct mpi_rank *mpi, const struct spread *spread)
{
    return coll_buffer(mpi, spread->base, spread->count, spread->type);
}

/* Give the result to a collective, as its `in` or `out`, to have it freed. */
struct blocks spread_blocks(struct mpi_rank *mpi, const struct spread *spread, int32_t count);

/* Returns whether this rank is the root. */
bool root_check(struct mpi_rank *mpi, const struct comm *comm, int root);
