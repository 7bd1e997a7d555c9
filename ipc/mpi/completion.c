/* The calls that start, wait for, test, cancel and free the program's requests. */
#include "ipc/mpi/transfer.h"

/* Several requests, as a call is given them. */
struct batch {
    struct wait wait;
    struct mpi_rank *mpi;
    int count;
    MPI_Request *handles;
    int error; /* of the first that failed */
    char why[160];
};

/* NULL if it is null or inactive. */
static inline struct request *active(const struct batch *batch, int index)
{
    if (batch->handles[index] == MPI_REQUEST_NULL)
        return NULL;
    struct request *request = handle_find(batch->mpi, KIND_REQUEST, batch->handles[index]);
    if (G_UNLIKELY(!request))
        request = handle_get(batch->mpi, KIND_REQUEST, batch->handles[index]);
    return request->inactive ? NULL : request;
}

static int32_t describe(const struct wait *wait, GString *text)
{
    const struct batch *batch = OWNER(wait, const struct batch, wait);
    int32_t peer = -1, pending = 0;
    for (int i = 0; i < batch->count; i++) {
        const struct request *request = handle_find(batch->mpi, KIND_REQUEST, batch->handles[i]);
        if (request && request->pending && !pending++)
            peer = request->kind->describe(request, text);
    }
    if (pending > 1)
        g_string_append_printf(text, ", and %d more", pending - 1);
    return peer;
}

static void batch_init(struct batch *batch, struct mpi_rank *mpi, int count, MPI_Request requests[])
{
    MPI_REQUIRE(count >= 0, MPI_ERR_COUNT, "the count is %d", count);
    MPI_REQUIRE(requests || !count, MPI_ERR_REQUEST, "the pointer to the request is NULL");
    batch->wait = (struct wait){describe};
    batch->mpi = mpi;
    batch->count = count;
    batch->handles = requests;
    batch->error = MPI_SUCCESS;
}

struct tally {
    int pending, complete;
    bool is_doomed; /* one has failed, and that will end the application */
};

/* Also says whether the completion of those that are pending is to count towards waking the rank. */
static struct tally tally(const struct batch *batch, bool awaited)
{
    struct tally tally = {0};
    for (int i = 0; i < batch->count; i++) {
        struct request *request = active(batch, i);
        if (!request)
            continue;
        if (request->pending) {
            /* One that is listed twice must not be counted twice. */
            tally.pending += !awaited || !request->awaited;
            request->awaited = awaited;
        } else {
            tally.complete++;
            tally.is_doomed |=
                request->status.MPI_ERROR && request->comm && !request->comm->object.errhandler;
        }
    }
    return tally;
}

enum goal { GOAL_ANY, GOAL_ALL };

static bool is_reached(struct tally tally, enum goal goal)
{
    return !tally.pending || tally.is_doomed || (goal == GOAL_ANY && tally.complete);
}

static void wait_for(struct batch *batch, enum goal goal)
{
    while (!is_reached(tally(batch, false), goal)) {
        int pending = tally(batch, true).pending;
        batch->mpi->awaited = goal == GOAL_ALL ? pending : 1;
        mpi_block(batch->mpi, &batch->wait);
    }
}

static bool test_for(struct batch *batch, enum goal goal)
{
    mpi_poll(batch->mpi);
    return is_reached(tally(batch, false), goal);
}

static void note_error(struct batch *batch, const struct request *request, int code)
{
    if (batch->error)
        return;
    batch->error = code;
    request_explain(request, code, batch->why, sizeof batch->why);
    /* Held for good, since its handler is called after the request has gone. */
    if (request->comm)
        mpi_blame(batch->mpi, &comm_hold(request->comm)->object);
}

/* Tells the program of a request that is complete, and returns its error code. */
static int report(struct batch *batch, struct request *request, MPI_Status *status)
{
    if (!request) {
        if (status)
            *status = empty_status;
        return MPI_SUCCESS;
    }
    request_finish(request);
    int code = request->kind->query ? request->kind->query(request) : request->status.MPI_ERROR;
    status_give(status, &request->status);
    if (G_UNLIKELY(code))
        note_error(batch, request, code);
    return code;
}

/* The same, and is done with it. */
static int settle(struct batch *batch, int index, MPI_Status *status)
{
    struct request *request = active(batch, index);
    int code = report(batch, request, status);
    if (!request)
        return code;
    if (request->kind->start) {
        request->inactive = true;
        return code;
    }
    handle_free(batch->mpi, batch->handles[index]);
    batch->handles[index] = MPI_REQUEST_NULL;
    int released = request->kind->release ? request->kind->release(request) : MPI_SUCCESS;
    if (released && !batch->error) {
        batch->error = released;
        g_strlcpy(batch->why, "the request could not be freed", sizeof batch->why);
    }
    return code ? code : released;
}

static int conclude(const struct batch *batch, bool in_statuses)
{
    if (G_LIKELY(!batch->error))
        return MPI_SUCCESS;
    struct mpi_rank *mpi = batch->mpi;
    const struct object *blamed = mpi->frame->blamed ? mpi->frame->blamed : &mpi->world->object;
    mpi_raise(mpi, in_statuses && blamed->errhandler ? MPI_ERR_IN_STATUS : batch->error, "%s", batch->why);
}

static int settle_all(struct batch *batch, MPI_Status *statuses)
{
    for (int i = 0; i < batch->count; i++) {
        const struct request *request = active(batch, i);
        int code =
            request && request->pending ? MPI_ERR_PENDING : settle(batch, i, statuses ? &statuses[i] : NULL);
        if (statuses)
            statuses[i].MPI_ERROR = code;
    }
    return conclude(batch, true);
}

/* The one that completed first, so that none is starved. */
static int settle_any(struct batch *batch, int *index, MPI_Status *status)
{
    const struct request *first = NULL;
    *index = MPI_UNDEFINED;
    for (int i = 0; i < batch->count; i++) {
        const struct request *request = active(batch, i);
        if (request && !request->pending && (!first || request->time_ns < first->time_ns)) {
            first = request;
            *index = i;
        }
    }
    if (first)
        settle(batch, *index, status);
    else
        report(batch, NULL, status);
    return conclude(batch, false);
}

static int settle_some(struct batch *batch, int *done, int indices[], MPI_Status *statuses)
{
    struct mpi_rank *mpi = batch->mpi;
    int settled = 0, pending = 0;
    for (int i = 0; i < batch->count; i++) {
        const struct request *request = active(batch, i);
        pending += request && request->pending;
        if (!request || request->pending)
            continue;
        int code = settle(batch, i, statuses ? &statuses[settled] : NULL);
        if (statuses)
            statuses[settled].MPI_ERROR = code;
        OUT(indices)[settled++] = i;
    }
    *OUT(done) = settled || pending ? settled : MPI_UNDEFINED;
    return conclude(batch, true);
}

#define BATCH(count, requests)                                                                               \
    MPI_ENTER();                                                                                             \
    struct batch batch;                                                                                      \
    batch_init(&batch, mpi, count, requests)

int requests_wait_one(struct mpi_rank *mpi, MPI_Request *request, MPI_Status *status)
{
    struct batch batch;
    batch_init(&batch, mpi, 1, request);
    wait_for(&batch, GOAL_ALL);
    settle(&batch, 0, status);
    return conclude(&batch, false);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    MPI_ENTER();
    return requests_wait_one(mpi, request, status);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    BATCH(1, request);
    *OUT(flag) = test_for(&batch, GOAL_ALL);
    if (*flag)
        settle(&batch, 0, status);
    return conclude(&batch, false);
}

int MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status)
{
    MPI_Request handle = request;
    BATCH(1, &handle);
    *OUT(flag) = test_for(&batch, GOAL_ALL);
    if (*flag)
        report(&batch, active(&batch, 0), status);
    return conclude(&batch, false);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses)
{
    BATCH(count, requests);
    wait_for(&batch, GOAL_ALL);
    return settle_all(&batch, statuses);
}

int MPI_Testall(int count, MPI_Request requests[], int *flag, MPI_Status *statuses)
{
    BATCH(count, requests);
    *OUT(flag) = test_for(&batch, GOAL_ALL);
    return *flag ? settle_all(&batch, statuses) : MPI_SUCCESS;
}

int MPI_Waitany(int count, MPI_Request requests[], int *index, MPI_Status *status)
{
    BATCH(count, requests);
    wait_for(&batch, GOAL_ANY);
    return settle_any(&batch, OUT(index), status);
}

int MPI_Testany(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status)
{
    BATCH(count, requests);
    *OUT(index) = MPI_UNDEFINED;
    *OUT(flag) = test_for(&batch, GOAL_ANY);
    return *flag ? settle_any(&batch, index, status) : MPI_SUCCESS;
}

int MPI_Waitsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status *statuses)
{
    BATCH(count, requests);
    task_sync(&mpi->rank->task);
    wait_for(&batch, GOAL_ANY);
    return settle_some(&batch, done, indices, statuses);
}

int MPI_Testsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status *statuses)
{
    BATCH(count, requests);
    mpi_poll(mpi);
    return settle_some(&batch, done, indices, statuses);
}

static struct request *request_get(struct mpi_rank *mpi, const MPI_Request *request)
{
    struct request *found = handle_get(mpi, KIND_REQUEST, *OUT(request));
    mpi->frame->blamed = found->comm ? &found->comm->object : NULL;
    return found;
}

static void start(struct mpi_rank *mpi, const MPI_Request *handle)
{
    struct request *request = request_get(mpi, handle);
    MPI_REQUIRE(request->kind->start, MPI_ERR_REQUEST, "the request is not persistent");
    MPI_REQUIRE(request->inactive, MPI_ERR_REQUEST, "the request has been started and not yet waited for");
    request->kind->start(request);
    request->inactive = false;
}

int MPI_Start(MPI_Request *request)
{
    MPI_ENTER();
    start(mpi, request);
    return MPI_SUCCESS;
}

int MPI_Startall(int count, MPI_Request requests[])
{
    MPI_ENTER();
    MPI_REQUIRE_ARRAY(requests, count);
    for (int i = 0; i < count; i++)
        start(mpi, &requests[i]);
    return MPI_SUCCESS;
}

int MPI_Cancel(MPI_Request *request)
{
    MPI_ENTER();
    struct request *found = request_get(mpi, request);
    MPI_REQUIRE(found->kind->cancel, MPI_ERR_REQUEST,
                "a collective or one-sided request cannot be cancelled");
    task_sync(&mpi->rank->task);
    int code = found->inactive ? MPI_SUCCESS : found->kind->cancel(found);
    MPI_REQUIRE(!code, code, "the request's cancel function failed");
    return MPI_SUCCESS;
}

static bool is_send(const struct request *request)
{
    return (request->kind == &transfer_kind || request->kind == &persistent_kind) && !request->is_receive;
}

static void release_orphan(struct request *request)
{
    struct mpi_rank *mpi = request->mpi;
    if (is_send(request) && !--mpi->orphan_sends)
        rank_wake(mpi->rank);
    request->kind->release(request);
}

int MPI_Request_free(MPI_Request *request)
{
    MPI_ENTER();
    struct request *found = request_get(mpi, request);
    MPI_REQUIRE(found->kind->release && (found->kind->cancel || !found->pending), MPI_ERR_REQUEST,
                "a collective or one-sided request must be waited for, not freed");
    if (!found->pending || found->kind != &generalized_kind)
        handle_free(mpi, *request);
    *request = MPI_REQUEST_NULL;
    if (found->pending) {
        found->done = release_orphan;
        mpi->orphan_sends += is_send(found);
        return MPI_SUCCESS;
    }
    mpi->frame->blamed = NULL;
    int code = found->kind->release(found);
    MPI_REQUIRE(!code, code, "the request's free function failed");
    return MPI_SUCCESS;
}
