#include "ipc/coll/schedule.h"

#include "ipc/mpi/ft/survival.h"
#include "ipc/rank_memory.h"

#include <string.h>

PARAM(copy_bandwidth, "collectives.copy_bandwidth", PARAM_INTEGER, "600",
      "MB/s at which a collective copies within a PE", .least = 1, .most = 100000000);
PARAM(combine_bandwidth, "collectives.combine_bandwidth", PARAM_INTEGER, "300",
      "MB/s at which a PE applies a predefined operator", .least = 1, .most = 100000000);

struct scratch_block {
    struct scratch_block *next;
    alignas(16) char bytes[];
};

static void close_world(struct cleanup *cleanup)
{
    struct coll_world *world = OWNER(cleanup, struct coll_world, cleanup);
    g_hash_table_unref(world->ledgers);
    g_hash_table_unref(world->nodes);
    g_hash_table_unref(world->gatherings);
}

struct coll_world *coll_world(struct mpi_rank *mpi)
{
    if (G_LIKELY(mpi->shared->coll))
        return mpi->shared->coll;
    struct world *application = mpi->shared->world;
    const struct params *params = application->params;
    struct coll_world *world = mpi->shared->coll = mpi_alloc(mpi, sizeof *world);
    world->clock = application->transport->network->clock;
    world->application = application;
    world->barrier_costs.send_ns = world->barrier_costs.receive_ns =
        params_integer(params, "network.barrier_software");
    world->gatherings = g_hash_table_new(g_int64_hash, g_int64_equal);
    world->copy_byte_ns = 1000.0 / (double)params_integer(params, "collectives.copy_bandwidth");
    world->combine_byte_ns = 1000.0 / (double)params_integer(params, "collectives.combine_bandwidth");
    world->ledgers = g_hash_table_new(g_int64_hash, g_int64_equal);
    world->nodes = g_hash_table_new(NULL, NULL);
    world->tree = reduction_tree_read(params);
    world_on_destroy(application, &world->cleanup, close_world);
    return world;
}

static void *take_spare(struct mpi_rank *mpi, struct request **spares, size_t bytes)
{
    struct request *spare = *spares;
    if (!spare)
        return mpi_alloc(mpi, bytes);
    *spares = spare->owner;
    return spare;
}

static void give_spare(struct request **spares, struct request *request)
{
    request->owner = *spares;
    *spares = request;
}

void *plan_memory(struct collective *coll, int64_t bytes)
{
    if (bytes <= INLINE_BYTES - coll->inline_used) {
        char *memory = coll->inline_bytes + coll->inline_used;
        coll->inline_used += (int32_t)(bytes + 15) & ~15;
        return memory;
    }
    struct scratch_block *block = mpi_alloc(coll->request.mpi, sizeof *block + bytes);
    block->next = coll->scratch;
    coll->scratch = block;
    return block->bytes;
}

/* The memory that items take starts `low` bytes from their base. It has room for the padding of the last
 * item, which an operator that assigns structures will write. */
static int64_t layout_bytes(int64_t count, const struct datatype *type, int64_t *low)
{
    int64_t reach = count * type->extent;
    *low = type->predefined ? 0 : (type->true_lb + MIN(reach, 0)) & ~(int64_t)15;
    return type->predefined ? reach : type->true_ub + MAX(reach, 0) - *low;
}

struct buffer plan_buffer(struct collective *coll, int64_t count, struct datatype *type)
{
    int64_t low, bytes = layout_bytes(count, type, &low);
    return (struct buffer){(char *)((uintptr_t)plan_memory(coll, bytes) - low), count, type};
}

/* A long list stays with the collective when that is recycled. */
void plan_grow(struct collective *coll)
{
    struct step *steps = mpi_alloc(coll->request.mpi, 2 * sizeof *steps * coll->step_capacity);
    memcpy(steps, coll->steps, coll->step_count * sizeof *steps);
    if (coll->steps != coll->inline_steps)
        mpi_free(coll->steps);
    coll->steps = steps;
    coll->step_capacity *= 2;
}

/* Makes the request read as a truncated receive. That can name only a sender among its own peers. */
static void note_excess(struct collective *coll, bool is_peer, int32_t from, int64_t sent_bytes,
                        struct buffer room)
{
    struct request *request = &coll->request;
    if (is_failure_code(request->status.MPI_ERROR))
        return;
    request->status = (MPI_Status){from, MPI_ANY_TAG, MPI_ERR_TRUNCATE};
    request->is_receive = is_peer;
    request->channel = CHANNEL_COLLECTIVE;
    request->sent_bytes = sent_bytes;
    request->buffer = buffer_of_bytes(NULL, buffer_bytes(room));
}

static void advance(struct collective *coll);

static void transferred(struct request *transfer)
{
    struct collective *coll = transfer->owner;
    coll->time_ns = MAX(coll->time_ns, transfer->time_ns);
    collective_spend(coll, transfer->finish_ns);
    if (G_UNLIKELY(is_failure_code(transfer->status.MPI_ERROR)))
        coll->request.status.MPI_ERROR = transfer->status.MPI_ERROR;
    else if (G_UNLIKELY(transfer->status.MPI_ERROR))
        note_excess(coll, transfer->comm == coll->request.comm, transfer->peer, transfer->sent_bytes,
                    transfer->buffer);
    *(transfer->is_receive ? &coll->receives : &coll->sends) -= 1;
    give_spare(&coll->world->spare_transfers, transfer);
    if (!coll->is_running && !coll->receives)
        advance(coll);
}

static struct request *transfer_new(struct collective *coll, struct comm *comm, struct buffer buffer,
                                    int32_t peer)
{
    struct mpi_rank *mpi = coll->request.mpi;
    struct request *transfer = take_spare(mpi, &coll->world->spare_transfers, sizeof *transfer);
    transfer_init(transfer, mpi, comm, CHANNEL_COLLECTIVE, buffer, peer,
                  comm == coll->request.comm ? coll->tag : coll->local_tag);
    transfer->done = transferred;
    transfer->owner = coll;
    transfer->call_site = coll->request.call_site;
    return transfer;
}

void collective_send(struct collective *coll, struct comm *comm, struct buffer buffer, int32_t to)
{
    coll->sends++;
    collective_spend(coll, comm->costs->send_ns);
    transfer_send(transfer_new(coll, comm, buffer, to), coll->time_ns);
    collective_spend(coll, (time_ns)((double)buffer_bytes(buffer) * comm->costs->send_byte_ns));
}

void collective_receive(struct collective *coll, struct comm *comm, struct buffer buffer, int32_t from)
{
    struct request *transfer = transfer_new(coll, comm, buffer, from);
    coll->receives++;
    transfer_receive(transfer, coll->time_ns);
}

void collective_blame_buffer(const struct collective *coll)
{
    const struct rank *rank = coll->request.mpi->rank;
    world_blame(rank, coll->request.call_site);
    world_fail(rank->world, 128 + SIGSEGV, "rank %d gave a collective a buffer that is not valid memory",
               rank->number);
}

void collective_copy(struct collective *coll, struct buffer to, struct buffer from)
{
    int64_t bytes = buffer_bytes(from), room = buffer_bytes(to);
    if (G_UNLIKELY(is_failure_code(coll->request.status.MPI_ERROR)))
        return; /* the data may never have come */
    if (bytes > room)
        note_excess(coll, !coll->request.comm->local, coll->request.comm->rank, bytes, to);
    if (!buffer_copy(to, from, MIN(bytes, room)))
        collective_blame_buffer(coll);
    collective_spend(coll, (time_ns)((double)bytes * coll->world->copy_byte_ns));
}

void collective_resume(struct collective *coll, time_ns when)
{
    coll->time_ns = MAX(coll->time_ns, when);
    if (!--coll->receives && !coll->is_running)
        advance(coll);
}

static void catch_up(struct task *task, time_ns when)
{
    time_ns behind_ns = when - task_now(task);
    task_charge(task, MAX(0, behind_ns));
}

/* A copy in the rank's own memory, laid out alike. Give *memory to rank_take_back. */
static struct buffer lend_copy(struct collective *coll, struct buffer buffer, void **memory)
{
    int64_t low, bytes = layout_bytes(buffer.count, buffer.type, &low);
    *memory = rank_lend(coll->request.mpi->rank, bytes);
    memcpy(*memory, (char *)((uintptr_t)buffer.base + low), bytes);
    return (struct buffer){(char *)((uintptr_t)*memory - low), buffer.count, buffer.type};
}

/* The program's operator is the program's code. So it runs on the rank's fiber, and on copies that it may
 * overrun. */
static void combine_on_fiber(struct deferred_work *work)
{
    struct collective *coll = OWNER(work, struct collective, work);
    struct rank *rank = coll->request.mpi->rank;
    const struct step *step = &coll->steps[coll->next++];
    catch_up(&rank->task, coll->time_ns);
    void *memory[2];
    struct buffer in = lend_copy(coll, buffer_part(step->from, 0, step->buffer.count), &memory[0]);
    struct buffer inout = lend_copy(coll, step->buffer, &memory[1]);
    reducer_apply(&coll->reducer, in.base, inout.base, inout.count);
    if (!buffer_copy(step->buffer, inout, buffer_bytes(inout)))
        collective_blame_buffer(coll);
    rank_take_back(rank, memory[1]);
    rank_take_back(rank, memory[0]);
    coll->time_ns = task_now(&rank->task);
    advance(coll);
}

/* False if the step must wait. */
static bool take_step(struct collective *coll, struct step *step)
{
    if (step->kind != STEP_RECEIVE && (coll->receives || (step->kind != STEP_SEND && coll->sends)))
        return false;
    switch (step->kind) {
    case STEP_RECEIVE:
        collective_receive(coll, step->comm, step->buffer, step->peer);
        break;
    case STEP_SEND:
        collective_send(coll, step->comm, step->buffer, step->peer);
        break;
    case STEP_COPY:
        collective_copy(coll, step->buffer, step->from);
        break;
    case STEP_COMBINE:
        if (!coll->reducer.kernel) {
            coll->work.run = combine_on_fiber;
            mpi_defer(coll->request.mpi, &coll->work);
            return false;
        }
        reducer_apply(&coll->reducer, step->from.base, step->buffer.base, step->buffer.count);
        collective_spend(coll, (time_ns)((double)buffer_bytes(step->buffer) * coll->world->combine_byte_ns));
        break;
    case STEP_ACTION:
        if (step->action(coll, step->peer++))
            return true;
    }
    coll->next++;
    return true;
}

static void advance(struct collective *coll)
{
    coll->time_ns = MAX(coll->time_ns, coll->world->clock->now);
    coll->is_running = true;
    while (coll->next < coll->step_count && take_step(coll, &coll->steps[coll->next]))
        continue;
    coll->is_running = false;
    if (coll->next == coll->step_count && !coll->sends && !coll->receives)
        request_complete(&coll->request, coll->time_ns);
}

static void visit_blocks(const struct blocks *blocks, void (*visit)(struct datatype *type))
{
    if (blocks->first.type)
        visit(blocks->first.type);
    for (int32_t i = 0; blocks->each && i < blocks->count; i++)
        visit(blocks->each[i].type);
}

static void visit_types(const struct collective *coll, void (*visit)(struct datatype *type))
{
    for (const struct step *step = coll->steps; step < coll->steps + coll->step_count; step++) {
        if (step->kind != STEP_ACTION)
            visit(step->buffer.type);
        if (step->kind == STEP_COPY)
            visit(step->from.type);
    }
    visit_blocks(&coll->in, visit);
    visit_blocks(&coll->out, visit);
}

static void hold_type(struct datatype *type)
{
    datatype_hold(type);
}

static int release(struct request *request)
{
    struct collective *coll = OWNER(request, struct collective, request);
    if (coll->is_nonblocking) {
        visit_types(coll, datatype_release);
        request->mpi->rank->task.onlookers--;
    }
    while (coll->scratch) {
        struct scratch_block *block = coll->scratch;
        coll->scratch = block->next;
        mpi_free(block);
    }
    if (coll->in.first.type || coll->out.first.type) {
        mpi_free(coll->in.each);
        mpi_free(coll->out.each);
        coll->in = coll->out = (struct blocks){0};
    }
    comm_release(request->mpi, request->comm);
    give_spare(&coll->world->spare_collectives, request);
    return MPI_SUCCESS;
}

static int32_t describe(const struct request *request, GString *text)
{
    const struct collective *coll = OWNER(request, struct collective, request);
    return coll->wait ? coll->wait->describe(coll->wait, text)
                      : ledger_describe(request->comm, coll->number, text);
}

static const struct request_kind collective_kind = {.describe = describe, .release = release};

struct collective *collective_new(struct mpi_rank *mpi, struct comm *comm, struct signature signature)
{
    struct coll_world *world = coll_world(mpi);
    int32_t tag = (int32_t)(comm->collectives++ & INT32_MAX);
    int32_t local_tag = comm->local ? (int32_t)(comm->local->collectives++ & INT32_MAX) : 0;
    uint32_t number = ledger_enter(mpi, comm, signature);
    struct collective *coll = take_spare(mpi, &world->spare_collectives, sizeof *coll);
    coll->request = (struct request){.mpi = mpi,
                                     .kind = &collective_kind,
                                     .comm = comm_hold(comm),
                                     .pending = 1,
                                     .call_site = mpi->rank->call_site,
                                     .status = {MPI_ANY_SOURCE, MPI_ANY_TAG}};
    if (!coll->steps) {
        coll->world = world;
        coll->steps = coll->inline_steps;
        coll->step_capacity = INLINE_STEPS;
    }
    coll->next = coll->step_count = coll->inline_used = 0;
    coll->tag = tag;
    coll->local_tag = local_tag;
    coll->number = number;
    coll->wait = NULL;
    coll->is_nonblocking = false;
    return coll;
}

static void launch(struct collective *coll)
{
    struct task *task = &coll->request.mpi->rank->task;
    task_pace(task);
    coll->time_ns = coll->request.time_ns = task_now(task);
    advance(coll);
    catch_up(task, coll->time_ns);
}

void collective_fail(struct mpi_rank *mpi, bool is_mpi, int code, const char *why)
{
    if (is_mpi)
        mpi_raise(mpi, code, "mismatched collectives: %s", why);
    rank_fail(mpi->rank, 1, "collectives do not match: %s", why);
}

void collective_run(struct collective *coll)
{
    struct mpi_rank *mpi = coll->request.mpi;
    launch(coll);
    request_wait(&coll->request);
    if (G_LIKELY(!coll->request.status.MPI_ERROR)) {
        release(&coll->request);
        return;
    }
    char why[MPI_MAX_ERROR_STRING];
    int code = coll->request.status.MPI_ERROR;
    request_explain(&coll->request, code, why, sizeof why);
    bool is_mpi = coll->request.comm->costs == &mpi->shared->costs;
    release(&coll->request);
    if (is_failure_code(code))
        mpi_raise(mpi, code, "%s", why);
    collective_fail(mpi, is_mpi, MPI_ERR_TRUNCATE, why);
}

/* It will work in the rank's memory while the program goes on. */
static void make_nonblocking(struct collective *coll)
{
    coll->is_nonblocking = true;
    coll->request.mpi->rank->task.onlookers++;
    visit_types(coll, hold_type);
}

struct request *collective_start(struct collective *coll)
{
    make_nonblocking(coll);
    launch(coll);
    return &coll->request;
}

MPI_Request collective_handle(struct collective *coll)
{
    return handle_new(coll->request.mpi, KIND_REQUEST, collective_start(coll));
}

static void restart(struct request *request)
{
    struct collective *coll = OWNER(request, struct collective, request);
    for (struct step *step = coll->steps; step < coll->steps + coll->step_count; step++) {
        if (step->kind == STEP_ACTION)
            step->peer = (int32_t)step->buffer.count;
    }
    coll->next = 0;
    request->pending = 1;
    request->status = (MPI_Status){MPI_ANY_SOURCE, MPI_ANY_TAG};
    launch(coll);
}

MPI_Request collective_persist(struct collective *coll)
{
    static const struct request_kind kind = {.describe = describe, .release = release, .start = restart};
    coll->request.kind = &kind;
    coll->request.pending = 0;
    coll->request.inactive = true;
    make_nonblocking(coll);
    return handle_new(coll->request.mpi, KIND_REQUEST, &coll->request);
}
