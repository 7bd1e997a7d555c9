/* The calls that start, wait for, test, cancel and free the program's requests. */
#include "ipc/check/check.h"
#include "ipc/mpi/ft/survival.h"
#include "ipc/mpi/transfer.h"

/* Several requests, as a call is given them. */
struct request_list {
    struct wait wait;
    struct mpi_rank *mpi;
    int count;
    MPI_Request *handles;
    int error; /* of the first that failed */
    char why[160];
};

/* NULL if it is null or inactive. */
static inline struct request *active(const struct request_list *list, int index)
{
    if (list->handles[index] == MPI_REQUEST_NULL)
        return NULL;
    struct request *request = handle_find(list->mpi, KIND_REQUEST, list->handles[index]);
    if (G_UNLIKELY(!request))
        request = handle_get(list->mpi, KIND_REQUEST, list->handles[index]);
    return request->inactive ? NULL : request;
}

static int32_t describe(const struct wait *wait, GString *text)
{
    const struct request_list *list = OWNER(wait, const struct request_list, wait);
    int32_t peer = -1, pending = 0;
    for (int i = 0; i < list->count; i++) {
        const struct request *request = handle_find(list->mpi, KIND_REQUEST, list->handles[i]);
        if (request && request->pending && !pending++)
            peer = request->kind->describe(request, text);
    }
    if (pending > 1)
        g_string_append_printf(text, ", and %d more", pending - 1);
    return peer;
}

static void request_list_init(struct request_list *list, struct mpi_rank *mpi, int count,
                              MPI_Request requests[])
{
    MPI_REQUIRE(count >= 0, MPI_ERR_COUNT, "the count is %d", count);
    MPI_REQUIRE(requests || !count, MPI_ERR_REQUEST, "the pointer to the request is NULL");
    list->wait = (struct wait){describe};
    list->mpi = mpi;
    list->count = count;
    list->handles = requests;
    list->error = MPI_SUCCESS;
}

struct progress {
    int pending, complete;
    bool is_doomed; /* one has failed, and that will end the application; or one is stalled */
};

/* Under ULFM, a receive from any source stays pending after a loss, but a wait for it returns. */
static bool is_stalled(const struct request *request)
{
    return G_UNLIKELY(request->mpi->rank->world->survival) && request->pending && request->posted.link.next &&
           receive_is_stalled(request);
}

/* Also says whether the completion of those that are pending is to count towards waking the rank. */
static struct progress tally(const struct request_list *list, bool awaited)
{
    struct progress tally = {0};
    for (int i = 0; i < list->count; i++) {
        struct request *request = active(list, i);
        if (!request)
            continue;
        if (request->pending) {
            /* One that is listed twice must not be counted twice. */
            tally.pending += !awaited || !request->awaited;
            request->awaited = awaited;
            tally.is_doomed |= is_stalled(request);
        } else {
            tally.complete++;
            tally.is_doomed |=
                request->status.MPI_ERROR && request->comm && !request->comm->object.errhandler;
        }
    }
    return tally;
}

enum goal { GOAL_ANY, GOAL_ALL };

static bool is_reached(struct progress tally, enum goal goal)
{
    return !tally.pending || tally.is_doomed || (goal == GOAL_ANY && tally.complete);
}

static void wait_for(struct request_list *list, enum goal goal)
{
    while (!is_reached(tally(list, false), goal)) {
        int pending = tally(list, true).pending;
        list->mpi->awaited = goal == GOAL_ALL ? pending : 1;
        mpi_block(list->mpi, &list->wait);
    }
}

static bool test_for(struct request_list *list, enum goal goal)
{
    mpi_poll(list->mpi);
    return is_reached(tally(list, false), goal);
}

static void note_error(struct request_list *list, const struct request *request, int code)
{
    if (list->error)
        return;
    list->error = code;
    request_explain(request, code, list->why, sizeof list->why);
    /* Held for good, since its handler is called after the request has gone. */
    if (request->comm)
        mpi_blame(list->mpi, &comm_hold(request->comm)->object);
}

/* Tells the program of a request that is complete, and returns its error code. */
static int report(struct request_list *list, struct request *request, MPI_Status *status)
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
        note_error(list, request, code);
    return code;
}

/* The same, and is done with it. */
static int settle(struct request_list *list, int index, MPI_Status *status)
{
    struct request *request = active(list, index);
    if (request && G_UNLIKELY(request->pending)) {
        note_error(list, request, MPIX_ERR_PROC_FAILED_PENDING);
        return MPIX_ERR_PROC_FAILED_PENDING;
    }
    int code = report(list, request, status);
    if (!request)
        return code;
    if (request->kind->start) {
        request->inactive = true;
        return code;
    }
    handle_free(list->mpi, list->handles[index]);
    list->handles[index] = MPI_REQUEST_NULL;
    int released = request->kind->release ? request->kind->release(request) : MPI_SUCCESS;
    if (released && !list->error) {
        list->error = released;
        g_strlcpy(list->why, "the request could not be freed", sizeof list->why);
    }
    return code ? code : released;
}

static int conclude(const struct request_list *list, bool in_statuses)
{
    if (G_LIKELY(!list->error))
        return MPI_SUCCESS;
    struct mpi_rank *mpi = list->mpi;
    const struct object *blamed = mpi->blamed ? mpi->blamed : &mpi->world->object;
    mpi_raise(mpi, in_statuses && blamed->errhandler ? MPI_ERR_IN_STATUS : list->error, "%s", list->why);
}

static int settle_all(struct request_list *list, MPI_Status *statuses)
{
    for (int i = 0; i < list->count; i++) {
        const struct request *request = active(list, i);
        int code = request && request->pending && !is_stalled(request)
                       ? MPI_ERR_PENDING
                       : settle(list, i, statuses ? &statuses[i] : NULL);
        if (statuses)
            statuses[i].MPI_ERROR = code;
    }
    return conclude(list, true);
}

/* The one that completed first, so that none is starved. */
static int settle_any(struct request_list *list, int *index, MPI_Status *status)
{
    const struct request *first = NULL;
    *index = MPI_UNDEFINED;
    for (int i = 0; i < list->count; i++) {
        const struct request *request = active(list, i);
        if (request && !request->pending && (!first || request->time_ns < first->time_ns)) {
            first = request;
            *index = i;
        }
    }
    for (int i = 0; !first && i < list->count; i++) {
        if (active(list, i) && is_stalled(active(list, i)))
            first = active(list, *index = i);
    }
    if (first)
        settle(list, *index, status);
    else
        report(list, NULL, status);
    return conclude(list, false);
}

static int settle_some(struct request_list *list, int *done, int indices[], MPI_Status *statuses)
{
    struct mpi_rank *mpi = list->mpi;
    int settled = 0, pending = 0;
    for (int i = 0; i < list->count; i++) {
        const struct request *request = active(list, i);
        pending += request && request->pending;
        if (!request || (request->pending && !is_stalled(request)))
            continue;
        int code = settle(list, i, statuses ? &statuses[settled] : NULL);
        if (statuses)
            statuses[settled].MPI_ERROR = code;
        OUT(indices)[settled++] = i;
    }
    *OUT(done) = settled || pending ? settled : MPI_UNDEFINED;
    return conclude(list, true);
}

int requests_wait_one(struct mpi_rank *mpi, MPI_Request *request, MPI_Status *status)
{
    struct request_list list;
    request_list_init(&list, mpi, 1, request);
    wait_for(&list, GOAL_ALL);
    settle(&list, 0, status);
    return conclude(&list, false);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return requests_wait_one(mpi, request, status);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request_list list;
    request_list_init(&list, mpi, 1, request);
    *OUT(flag) = test_for(&list, GOAL_ALL);
    if (*flag && settle(&list, 0, status) == MPIX_ERR_PROC_FAILED_PENDING)
        *flag = false;
    return conclude(&list, false);
}

int MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status)
{
    MPI_Request handle = request;
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request_list list;
    request_list_init(&list, mpi, 1, &handle);
    *OUT(flag) = test_for(&list, GOAL_ALL);
    if (*flag && active(&list, 0) && active(&list, 0)->pending)
        *flag = !settle(&list, 0, status);
    else if (*flag)
        report(&list, active(&list, 0), status);
    return conclude(&list, false);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request_list list;
    request_list_init(&list, mpi, count, requests);
    wait_for(&list, GOAL_ALL);
    return settle_all(&list, statuses);
}

int MPI_Testall(int count, MPI_Request requests[], int *flag, MPI_Status *statuses)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request_list list;
    request_list_init(&list, mpi, count, requests);
    *OUT(flag) = test_for(&list, GOAL_ALL);
    return *flag ? settle_all(&list, statuses) : MPI_SUCCESS;
}

int MPI_Waitany(int count, MPI_Request requests[], int *index, MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request_list list;
    request_list_init(&list, mpi, count, requests);
    wait_for(&list, GOAL_ANY);
    return settle_any(&list, OUT(index), status);
}

int MPI_Testany(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request_list list;
    request_list_init(&list, mpi, count, requests);
    *OUT(index) = MPI_UNDEFINED;
    *OUT(flag) = test_for(&list, GOAL_ANY);
    return *flag ? settle_any(&list, index, status) : MPI_SUCCESS;
}

int MPI_Waitsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status *statuses)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request_list list;
    request_list_init(&list, mpi, count, requests);
    task_sync(&mpi->rank->task);
    wait_for(&list, GOAL_ANY);
    return settle_some(&list, done, indices, statuses);
}

int MPI_Testsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status *statuses)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request_list list;
    request_list_init(&list, mpi, count, requests);
    mpi_poll(mpi);
    return settle_some(&list, done, indices, statuses);
}

static struct request *request_get(struct mpi_rank *mpi, const MPI_Request *request)
{
    struct request *found = handle_get(mpi, KIND_REQUEST, *OUT(request));
    mpi->blamed = found->comm ? &found->comm->object : NULL;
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
    struct mpi_rank *mpi = mpi_enter(__func__);
    start(mpi, request);
    return MPI_SUCCESS;
}

int MPI_Startall(int count, MPI_Request requests[])
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    MPI_REQUIRE_ARRAY(requests, count);
    for (int i = 0; i < count; i++)
        start(mpi, &requests[i]);
    return MPI_SUCCESS;
}

int MPI_Cancel(MPI_Request *request)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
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
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request *found = request_get(mpi, request);
    MPI_REQUIRE(found->kind->release && (found->kind->cancel || !found->pending), MPI_ERR_REQUEST,
                "a collective or one-sided request must be waited for, not freed");
    if (!found->pending || found->kind != &generalized_kind)
        handle_free(mpi, *request);
    if (found->checked)
        check_forget(found);
    *request = MPI_REQUEST_NULL;
    if (found->pending) {
        found->done = release_orphan;
        mpi->orphan_sends += is_send(found);
        return MPI_SUCCESS;
    }
    mpi->blamed = NULL;
    int code = found->kind->release(found);
    MPI_REQUIRE(!code, code, "the request's free function failed");
    return MPI_SUCCESS;
}
