/* Generalized requests, which the program completes itself. */
#include "ipc/mpi/transfer.h"

struct generalized {
    struct request request;
    MPI_Grequest_query_function *on_query;
    MPI_Grequest_free_function *on_free;
    MPI_Grequest_cancel_function *on_cancel;
    void *extra;
};

static struct generalized *whole(struct request *request)
{
    return OWNER(request, struct generalized, request);
}

static int32_t describe(G_GNUC_UNUSED const struct request *request, GString *text)
{
    g_string_append(text, "for a generalized request that it has not completed");
    return -1;
}

static int query(struct request *request)
{
    MPI_Status status = request->status;
    int code = MPI_UPCALL(request->mpi, whole(request)->on_query, WORD(whole(request)->extra), WORD(&status));
    request->status = status;
    return code;
}

static int release(struct request *request)
{
    int code = MPI_UPCALL(request->mpi, whole(request)->on_free, WORD(whole(request)->extra));
    mpi_free(whole(request));
    return code;
}

static int cancel(struct request *request)
{
    return MPI_UPCALL(request->mpi, whole(request)->on_cancel, WORD(whole(request)->extra),
                      !request->pending);
}

const struct request_kind generalized_kind = {describe, query, release, cancel};

int MPI_Grequest_start(MPI_Grequest_query_function *on_query, MPI_Grequest_free_function *on_free,
                       MPI_Grequest_cancel_function *on_cancel, void *extra, MPI_Request *request)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct generalized made = {{.mpi = mpi, .kind = &generalized_kind, .pending = 1, .status = empty_status},
                               OUT(on_query),
                               OUT(on_free),
                               OUT(on_cancel),
                               extra};
    *OUT(request) = handle_new(mpi, KIND_REQUEST, mpi_copy(mpi, &made, sizeof made));
    return MPI_SUCCESS;
}

/* A request that was freed early keeps its handle until now. */
int MPI_Grequest_complete(MPI_Request request)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request *found = handle_get(mpi, KIND_REQUEST, request);
    MPI_REQUIRE(found->kind == &generalized_kind && found->pending, MPI_ERR_REQUEST,
                "the request is not a generalized one that is still pending");
    if (found->done)
        handle_free(mpi, request);
    request_complete(found, task_now(&mpi->rank->task));
    return MPI_SUCCESS;
}
