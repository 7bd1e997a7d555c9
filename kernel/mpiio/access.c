#include "kernel/mpiio/access.h"

#include "kernel/syscalls/descriptors.h"

#include <errno.h>
#include <string.h>

static void ask_server(struct access *access, enum file_service service,
                       void (*action)(struct host_call *call), void (*then)(void *access, int64_t result))
{
    access->coll->receives++;
    call_send(access->call, service, action, access->coll->time_ns, then, access);
}

static void resume(struct access *access)
{
    collective_resume(access->coll, access->coll->world->clock->now);
}

static char *moving_data(const struct access *access)
{
    return access->moving.data + access->moving.run->place + access->moving.done_bytes;
}

static void piece_moved(void *owner, int64_t result)
{
    struct access *access = owner;
    struct host_call *host = &access->call->host;
    if (result > 0 && !access->writes)
        memcpy(moving_data(access), host->data, result);
    g_clear_pointer(&host->data, g_free);
    if (result < 0 || (access->writes && result < host->bytes))
        access->error = result < 0 ? (int)-result : ENOSPC;
    else if (result < host->bytes)
        access->end_of_file = MIN(access->end_of_file, host->offset + result);

    if (result < host->bytes) {
        access->moving.run = access->moving.end;
    } else if ((access->moving.done_bytes += result) == access->moving.run->bytes) {
        access->moving.run++;
        access->moving.done_bytes = 0;
    }
    resume(access);
}

/* A piece is as much of a run as lies in one stripe, and so on one disk. */
static bool move_piece(struct collective *coll, G_GNUC_UNUSED int32_t turn)
{
    struct access *access = access_of(coll);
    const struct file_run *run = access->moving.run;
    if (run == access->moving.end)
        return false;
    struct system_call *call = access->call;
    int64_t offset = run->offset + access->moving.done_bytes;
    int64_t bytes =
        MIN(run->bytes - access->moving.done_bytes, FILE_STRIPE_BYTES - offset % FILE_STRIPE_BYTES);
    call->request.offset = call->host.offset = offset;
    call->request.bytes = call->host.bytes = bytes;
    if (access->writes) {
        call->host.data = g_memdup2(moving_data(access), bytes);
        ask_server(access, FILE_WRITE, host_write, piece_moved);
    } else {
        ask_server(access, FILE_READ, host_read, piece_moved);
    }
    return true;
}

void plan_file_runs(struct access *access, const struct file_runs *runs, char *data)
{
    if (!runs->count)
        return;
    access->moving.run = runs->each;
    access->moving.end = runs->each + runs->count;
    access->moving.done_bytes = 0;
    access->moving.data = data;
    plan_action(access->coll, move_piece, 0);
}

/* In atomic mode, accesses take the file's one lock in the order in which they ask the file server for it. */

static void lock_asked(void *owner, G_GNUC_UNUSED int64_t result)
{
    struct access *access = owner;
    struct shared_file *shared = access->file->shared;
    if (shared->is_locked) {
        list_append(&shared->waiting, &access->waiting);
        return;
    }
    shared->is_locked = true;
    resume(access);
}

static bool lock(struct collective *coll, G_GNUC_UNUSED int32_t turn)
{
    ask_server(access_of(coll), FILE_STAT, host_nothing, lock_asked);
    return false;
}

static bool unlock(struct collective *coll, G_GNUC_UNUSED int32_t turn)
{
    struct shared_file *shared = access_of(coll)->file->shared;
    shared->is_locked = shared->waiting.next != &shared->waiting;
    if (shared->is_locked) {
        struct access *next = OWNER(shared->waiting.next, struct access, waiting);
        list_remove(&next->waiting);
        resume(next);
    }
    return false;
}

static bool go_alone(struct collective *coll, G_GNUC_UNUSED int32_t turn)
{
    struct access *access = access_of(coll);
    bool locks = access->file->is_atomic && access->runs.count;
    if (locks)
        plan_action(coll, lock, 0);
    plan_file_runs(access, &access->runs, access->data);
    if (locks)
        plan_action(coll, unlock, 0);
    return false;
}

/* The data that was moved: all of it, but for what a read wanted from beyond the end of the file. */
static int64_t moved_bytes(const struct access *access)
{
    if (access->error)
        return 0;
    for (int64_t i = 0; i < access->runs.count; i++) {
        const struct file_run *run = &access->runs.each[i];
        if (run->offset + run->bytes > access->end_of_file)
            return run->place + MAX(0, access->end_of_file - run->offset);
    }
    return access->bytes;
}

static void finished(struct request *schedule)
{
    struct access *access = schedule->owner;
    struct request *request = &access->request;
    int64_t bytes = moved_bytes(access);
    if (datarep_is_native(access->datarep)) {
        access->is_delivered = true;
        if (!access->writes && !buffer_unpack(access->buffer, access->data, bytes)) {
            world_blame(request->mpi->rank, request->call_site);
            world_fail(request->mpi->rank->world, 128 + SIGSEGV,
                       "rank %d read a file into a buffer that is not valid memory",
                       request->mpi->rank->number);
        }
    } else if (bytes) {
        bytes = bytes / (access->bytes / access->buffer.count) * access->buffer.type->size;
    }
    request->status.t3e_bytes = bytes;
    request->status.MPI_ERROR = access->error ? file_error_class(access->error) : MPI_SUCCESS;
    request->finish_ns += schedule->finish_ns;
    if (!--access->file->under_way && !request->awaited)
        rank_wake(request->mpi->rank);
    request_complete(request, schedule->time_ns);
}

/* A conversion may be the program's own function, so it waits for the rank. */
static int query(struct request *request)
{
    struct access *access = OWNER(request, struct access, request);
    if (!access->writes && !access->is_delivered && request->status.t3e_bytes) {
        int64_t items = request->status.t3e_bytes / access->buffer.type->size;
        access->is_delivered = true;
        request->status.MPI_ERROR =
            datarep_convert(request->mpi, access->datarep, buffer_part(access->buffer, 0, items),
                            access->data, access->bytes / access->buffer.count * items, false);
    }
    struct mpi_file *file = handle_find(request->mpi, KIND_FILE, request->tag);
    if (request->status.MPI_ERROR)
        mpi_blame(request->mpi, file ? &file->object : null_file(request->mpi));
    return request->status.MPI_ERROR;
}

static int release(struct request *request)
{
    struct access *access = OWNER(request, struct access, request);
    struct request *schedule = &access->coll->request;
    call_end(access->call, access->error ? -access->error : moved_bytes(access),
             "MPI_File_%s(%" PRId64 " bytes in %" PRId64 " runs)", access->writes ? "write" : "read",
             access->bytes, access->runs.count);
    schedule->kind->release(schedule);
    two_phase_free(access->two_phase);
    datatype_release(access->buffer.type);
    mpi_free(access->runs.each);
    mpi_free(access->data);
    mpi_free(access);
    return MPI_SUCCESS;
}

static int32_t describe(const struct request *request, GString *text)
{
    const struct access *access = OWNER(request, struct access, request);
    if (access->is_collective)
        return access->coll->request.kind->describe(&access->coll->request, text);
    g_string_append(text, "for the file server");
    return -1;
}

/* It is always too late. */
static int cancel(G_GNUC_UNUSED struct request *request)
{
    return MPI_SUCCESS;
}

static const struct request_kind access_kind = {
    .describe = describe, .query = query, .release = release, .cancel = cancel};

struct access *access_new(struct mpi_rank *mpi, struct mpi_file *file, struct buffer buffer, bool writes)
{
    MPI_REQUIRE(!writes || !(file->mode & MPI_MODE_RDONLY), MPI_ERR_READ_ONLY,
                "%s was opened with MPI_MODE_RDONLY", file->name);
    MPI_REQUIRE(writes || !(file->mode & MPI_MODE_WRONLY), MPI_ERR_ACCESS,
                "%s was opened with MPI_MODE_WRONLY", file->name);
    const struct view *view = &file->view;
    struct datatype *layout = datarep_layout(mpi, view->datarep, buffer.type);
    int64_t bytes = layout->size * buffer.count;
    datatype_release(layout);
    MPI_REQUIRE(bytes % view->etype_bytes == 0, MPI_ERR_TYPE,
                "%" PRId64 " bytes are not a whole number of the view's etypes, of %" PRId64, bytes,
                view->etype_bytes);
    char *data = mpi_alloc(mpi, bytes);
    int code = writes && bytes ? datarep_convert(mpi, view->datarep, buffer, data, bytes, true) : MPI_SUCCESS;
    MPI_REQUIRE(!code, code, "the conversion to \"%s\" failed", datarep_name(view->datarep));
    if (!buffer_is_dense(buffer) || !datarep_is_native(view->datarep))
        task_charge(&mpi->rank->task, (time_ns)((double)bytes * coll_world(mpi)->copy_byte_ns));

    struct access *access = mpi_alloc(mpi, sizeof *access);
    *access = (struct access){.request = {.mpi = mpi,
                                          .kind = &access_kind,
                                          .pending = 1,
                                          .tag = file->object.handle,
                                          .call_site = mpi->rank->call_site},
                              .file = file,
                              .datarep = view->datarep,
                              .buffer = buffer,
                              .writes = writes,
                              .data = data,
                              .bytes = bytes,
                              .end_of_file = INT64_MAX};
    return access;
}

/* A view for reading may show a byte twice. */
static bool are_in_order(const struct file_runs *runs)
{
    for (int64_t i = 1; i < runs->count; i++) {
        if (runs->each[i].offset < runs->each[i - 1].offset + runs->each[i - 1].bytes)
            return false;
    }
    return true;
}

void access_start(struct access *access, int64_t etype, bool is_collective)
{
    struct mpi_rank *mpi = access->request.mpi;
    struct mpi_file *file = access->file;
    struct host_file *host_file = descriptor_file(mpi->rank, file->descriptor);
    MPI_REQUIRE(host_file, MPI_ERR_FILE, "the program has closed the descriptor of %s", file->name);
    access->runs = view_runs(mpi, &file->view, etype, access->bytes);
    access->is_collective = is_collective;
    struct collective *coll = access->coll =
        collective_new(mpi, is_collective ? file->comm : comm_get(mpi, MPI_COMM_SELF), (struct signature){0});
    coll->request.done = finished;
    coll->request.owner = access;

    access->call = call_begin(mpi->rank);
    access->call->host.file = host_file_ref(host_file);
    access->call->request.file = host_file->key;
    datatype_hold(access->buffer.type);
    file->under_way++;

    bool gathers = access->writes ? file->gathers_writes : file->gathers_reads;
    if (is_collective && gathers && !file->is_atomic && file->comm->size > 1) {
        bool joins = are_in_order(&access->runs);
        plan_two_phase(access, joins, joins ? NULL : go_alone);
    } else {
        go_alone(coll, 0);
    }
    collective_start(coll);
}

void access_wait(struct access *access, MPI_Status *status)
{
    struct mpi_rank *mpi = access->request.mpi;
    const struct mpi_file *file = access->file;
    request_wait(&access->request);
    int code = query(&access->request), number = access->error;
    bool writes = access->writes;
    if (status)
        *status = (MPI_Status){MPI_ANY_SOURCE, MPI_ANY_TAG, status->MPI_ERROR, false,
                               access->request.status.t3e_bytes};
    release(&access->request);
    MPI_REQUIRE(!code, code, "cannot %s %s: %s", writes ? "write" : "read", file->name,
                number ? g_strerror(number) : "the conversion failed");
}
