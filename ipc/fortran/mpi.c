/* The calls of MPI whose Fortran form does not follow from their C declaration. bindings.awk writes the
 * others. */
#include "ipc/fortran/mpi.h"

#define COMMON_BLOCK(name, length) __attribute__((aligned(32))) int name[length]
COMMON_BLOCK(t3e_bottom_, 1);
COMMON_BLOCK(t3e_in_place_, 1);
COMMON_BLOCK(t3e_status_ignore_, MPI_F_STATUS_SIZE);
COMMON_BLOCK(t3e_statuses_ignore_, MPI_F_STATUS_SIZE);
COMMON_BLOCK(t3e_unweighted_, 1);
COMMON_BLOCK(t3e_weights_empty_, 1);

BINDING(void, mpi_pcontrol, (const int *level))
{
    MPI_Pcontrol(*level);
}

/* The compiler must assume that it changes the buffer, which is all that it is for. */
BINDING(void, mpi_f_sync_reg, (void *buffer))
{
    (void)buffer;
}

/* Only mpi_f08 returns the address. Elsewhere the argument is the buffer itself. */
IN_BINDINGS void pmpi_buffer_detach_f08_(void *address, int *bytes, int *ierror)
{
    finish(ierror, MPI_Buffer_detach(address, bytes));
}

IN_BINDINGS void pmpi_buffer_detach_(void *buffer, int *bytes, int *ierror)
{
    finish(ierror, MPI_Buffer_detach((void *)&buffer, bytes));
}

WEAK_NAME(mpi_buffer_detach_, pmpi_buffer_detach_);
WEAK_NAME(mpi_buffer_detach_f08_, pmpi_buffer_detach_f08_);

/* Indices start at 1. */

static void count_from_one(int indices[], int count)
{
    for (int i = 0; i < count; i++)
        indices[i] += indices[i] != MPI_UNDEFINED;
}

BINDING(void, mpi_waitany, (const int *count, int requests[], int *index, void *status, int *ierror))
{
    *index = MPI_UNDEFINED;
    finish(ierror, MPI_Waitany(*count, requests, index, address_in_c(status)));
    count_from_one(index, 1);
}

BINDING(void, mpi_testany,
        (const int *count, int requests[], int *index, int *flag, void *status, int *ierror))
{
    *index = MPI_UNDEFINED;
    finish(ierror, MPI_Testany(*count, requests, index, flag, address_in_c(status)));
    count_from_one(index, 1);
}

#define SOME(name, call)                                                                                     \
    BINDING(void, name,                                                                                      \
            (const int *count, int requests[], int *done, int indices[], void *statuses, int *ierror))       \
    {                                                                                                        \
        int finished = 0;                                                                                    \
        finish(ierror, call(*count, requests, &finished, indices, address_in_c(statuses)));                  \
        count_from_one(indices, *done = finished);                                                           \
    }

SOME(mpi_waitsome, MPI_Waitsome)
SOME(mpi_testsome, MPI_Testsome)

/* MPI 1 gave addresses as default integers. Only the differences between them are of use on this host. */

#define NARROW_RESULT(name, call, Argument, argument)                                                        \
    BINDING(void, name, (Argument * x, int *result, int *ierror))                                            \
    {                                                                                                        \
        MPI_Aint wide = 0;                                                                                   \
        finish(ierror, call(argument, &wide));                                                               \
        *result = (int)wide;                                                                                 \
    }

NARROW_RESULT(mpi_address, MPI_Address, void, address_in_c(x))
NARROW_RESULT(mpi_type_extent, MPI_Type_extent, const int, *x)
NARROW_RESULT(mpi_type_lb, MPI_Type_lb, const int, *x)
NARROW_RESULT(mpi_type_ub, MPI_Type_ub, const int, *x)

static MPI_Aint *widen(const int places[], int count)
{
    MPI_Aint *wide = calloc(count > 0 ? count : 1, sizeof *wide);
    for (int i = 0; wide && i < count; i++)
        wide[i] = places[i];
    return wide;
}

BINDING(void, mpi_type_hvector,
        (const int *count, const int *length, const int *stride, const int *type, int *made, int *ierror))
{
    finish(ierror, MPI_Type_hvector(*count, *length, *stride, *type, made));
}

BINDING(void, mpi_type_hindexed,
        (const int *count, const int lengths[], const int places[], const int *type, int *made, int *ierror))
{
    MPI_Aint *wide = widen(places, *count);
    finish(ierror, MPI_Type_hindexed(*count, lengths, wide, *type, made));
    free(wide);
}

BINDING(void, mpi_type_struct,
        (const int *count, const int lengths[], const int places[], const int types[], int *made,
         int *ierror))
{
    MPI_Aint *wide = widen(places, *count);
    finish(ierror, MPI_Type_struct(*count, lengths, wide, types, made));
    free(wide);
}

/* A generalized request's callbacks are subroutines, so C's stand in front of them. */

struct request_callbacks {
    void (*query)(MPI_Aint *extra, MPI_Status *status, int *ierror);
    void (*release)(MPI_Aint *extra, int *ierror);
    void (*cancel)(MPI_Aint *extra, int *complete, int *ierror);
    MPI_Aint *extra;
};

static int query_request(void *state, MPI_Status *status)
{
    const struct request_callbacks *callbacks = state;
    int code = MPI_SUCCESS;
    callbacks->query(callbacks->extra, status, &code);
    return code;
}

static int release_request(void *state)
{
    struct request_callbacks *callbacks = state;
    int code = MPI_SUCCESS;
    callbacks->release(callbacks->extra, &code);
    free(callbacks);
    return code;
}

static int cancel_request(void *state, int complete)
{
    const struct request_callbacks *callbacks = state;
    int code = MPI_SUCCESS;
    callbacks->cancel(callbacks->extra, &complete, &code);
    return code;
}

BINDING(void, mpi_grequest_start,
        (void *query, void *release, void *cancel, MPI_Aint *extra, int *request, int *ierror))
{
    struct request_callbacks *callbacks = malloc(sizeof *callbacks);
    if (!callbacks)
        abort();
    *callbacks = (struct request_callbacks){query, release, cancel, extra};
    finish(ierror, MPI_Grequest_start(query_request, release_request, cancel_request, callbacks, request));
}
