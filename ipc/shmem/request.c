/* The life of an access: issue, effect at the target, and completion by the reply. */
#include "ipc/shmem/request.h"

#include "ipc/check/check.h"
#include "pe/guarded.h"

/* A rank stalls while a window is under way. An access counts for at least a packet. */
enum { PACKET_BYTES = 64, WINDOW_BYTES = 512 * PACKET_BYTES };

struct access {
    struct message message;
    struct sh_context *context;
    const char *call;
    struct sh_request request;
    char old[8], data[];
};

static size_t carried_bytes(const struct sh_request *request)
{
    return sh_request_bytes(request) <= SH_CARRIED_BYTES ? sh_request_bytes(request) : 0;
}

static int64_t weight_of(const struct sh_request *request)
{
    return MAX(PACKET_BYTES, carried_bytes(request));
}

/* Whoever is running, a fault is blamed on the rank that asked. */
static void move(const struct access *access, void *to, const void *from, size_t bytes)
{
    struct rank *rank = access->context->owner->rank;
    if (!guarded_copy(to, from, bytes))
        world_fail(rank->world, 1, "rank %d, in %s: a buffer of %zu bytes is null, unmapped or read-only",
                   rank->number, access->call, bytes);
}

static void move_carried(struct access *access, char *array, ptrdiff_t stride, bool into_array)
{
    const struct sh_request *request = &access->request;
    size_t width = stride == 1 ? sh_request_bytes(request) : request->width;
    for (size_t at = 0; at < sh_request_bytes(request); at += width) {
        char *element = array + at * stride, *carried = access->data + at;
        move(access, into_array ? element : carried, into_array ? carried : element, width);
    }
}

static void written(struct shmem_rank *sh, const char *start, size_t bytes)
{
    struct rank *rank = sh->rank;
    if (rank->watched && bytes && start < rank->watched + rank->watched_bytes &&
        rank->watched < start + bytes)
        rank_wake(rank);
}

static uint64_t result_of(const struct sh_atomic *atomic, uint64_t old)
{
    switch (atomic->operation) {
    case SH_COMPARE_SET:
        return old == atomic->condition ? atomic->value : old;
    case SH_MASKED_SET:
        return (old & ~atomic->condition) | (atomic->value & atomic->condition);
    case SH_ADD:
        return old + atomic->value;
    case SH_AND:
        return old & atomic->value;
    case SH_OR:
        return old | atomic->value;
    case SH_XOR:
        return old ^ atomic->value;
    default:
        return atomic->value;
    }
}

static void take_effect(struct access *access)
{
    const struct sh_request *request = &access->request;
    struct shmem_rank *target = &access->context->owner->all->ranks[request->target];
    if (carried_bytes(request))
        move_carried(access, request->remote, request->remote_stride, !request->reads);
    else if (!request->reads)
        move(access, request->remote, request->local, sh_request_bytes(request));
    if (!request->reads)
        written(target, request->remote, sh_request_bytes(request) * request->remote_stride);

    const struct sh_atomic *atomic = &request->atomic;
    if (atomic->operation == SH_NONE)
        return;
    move(access, access->old, atomic->word, atomic->width);
    if (atomic->operation == SH_FETCH)
        return;
    char result[8];
    sh_word_store(result, atomic->width, result_of(atomic, sh_word_load(access->old, atomic->width)));
    move(access, (void *)atomic->word, result, atomic->width);
    written(target, atomic->word, atomic->width);
}

static void complete(struct access *access)
{
    const struct sh_request *request = &access->request;
    struct shmem_rank *sh = access->context->owner;
    if (request->reads) {
        if (carried_bytes(request))
            move_carried(access, request->local, request->local_stride, true);
        else
            move(access, request->local, request->remote, sh_request_bytes(request));
        written(sh, request->local, sh_request_bytes(request));
    }
    if (request->fetched) {
        move(access, request->fetched, access->old, request->atomic.width);
        written(sh, request->fetched, request->atomic.width);
    }
    access->context->under_way--;
    sh->window_bytes -= weight_of(request);
    sh->awaited -= request->awaited;
    message_free(&access->message);
}

static void reply_arrives(struct message *message, G_GNUC_UNUSED struct endpoint *to)
{
    struct access *access = OWNER(message, struct access, message);
    struct shmem_rank *sh = access->context->owner;
    complete(access);
    if (sh->wants_replies)
        rank_wake(sh->rank);
    world_release(sh->rank->world);
}

static void request_arrives(struct message *message, struct endpoint *to)
{
    struct access *access = OWNER(message, struct access, message);
    const struct sh_request *request = &access->request;
    take_effect(access);
    if (is_checked(access->context->owner->rank) && (request->reads || request->fetched))
        check_reply(access->context->owner->rank, request->target);
    message->parcel.bytes = request->reads     ? sh_request_bytes(request)
                            : request->fetched ? request->atomic.width
                                               : 0;
    message->parcel.is_reply = true;
    message->deliver = reply_arrives;
    struct endpoint *memory = &OWNER(to, struct rank, endpoint)->shmem->memory;
    memory->pe = to->pe; /* the rank may have moved */
    transport_send(memory, message->from, message, to->pe->clock->now);
}

static int32_t describe_replies(G_GNUC_UNUSED const struct wait *wait, GString *text)
{
    g_string_append(text, "for its puts and gets to complete");
    return -1;
}

static void await_reply(struct shmem_rank *sh)
{
    sh->wants_replies = true;
    rank_block(sh->rank, &(struct wait){describe_replies});
    sh->wants_replies = false;
}

void sh_await(struct shmem_rank *sh)
{
    while (sh->awaited)
        await_reply(sh);
}

static void send_request(struct shmem_rank *sh, struct access *access)
{
    const struct sh_request *request = &access->request;
    struct message *message = &access->message;
    message->parcel.bytes = (request->reads ? 0 : sh_request_bytes(request)) + request->atomic.width;
    message->deliver = request_arrives;
    message->drop = message_free;
    time_ns when = sh_pay_to_send(sh, request->reads ? 0 : carried_bytes(request));
    struct world *world = sh->rank->world;
    world_hold(world);
    transport_send(&sh->rank->endpoint, world->ranks[request->target].endpoint.address, message, when);
}

static void watch_request(struct rank *rank, const struct sh_request *request)
{
    int64_t bytes = (int64_t)sh_request_bytes(request);
    watch_peer(rank, request->target, -1);
    if (request->reads)
        watch_data(&rank->world->ranks[request->target], rank->number, bytes);
    else
        watch_data(rank, request->target, bytes + (int64_t)request->atomic.width);
    if (is_checked(rank) && bytes && request->local_stride == 1 && request->remote_stride == 1)
        check_access(rank, &(struct remote_access){request->target, buffer_of_bytes(request->remote, bytes),
                                                   buffer_of_bytes(request->local, bytes), !request->reads,
                                                   .is_shmem = true});
}

void sh_issue(struct sh_context *context, const struct sh_request *request)
{
    struct shmem_rank *sh = context->owner;
    bool is_local = request->target == sh->rank->number;
    if (is_local) {
        sh_pay_to_send(sh, sh_request_bytes(request));
        task_sync(&sh->rank->task);
    }
    while (sh->window_bytes + weight_of(request) > WINDOW_BYTES)
        await_reply(sh);

    struct access *access = message_new(sh->rank->world->transport, sizeof *access + carried_bytes(request));
    access->context = context;
    access->call = sh->rank->call;
    access->request = *request;
    if (!request->reads && carried_bytes(request))
        move_carried(access, request->local, request->local_stride, false);
    if (G_UNLIKELY(sh->rank->world->watch))
        watch_request(sh->rank, request);
    context->under_way++;
    sh->window_bytes += weight_of(request);
    sh->awaited += request->awaited;
    if (is_local) {
        take_effect(access);
        complete(access);
    } else {
        send_request(sh, access);
    }
}

void sh_quiet(struct sh_context *context)
{
    while (context->under_way)
        await_reply(context->owner);
}

void sh_quiet_all(struct shmem_rank *sh)
{
    while (sh->window_bytes)
        await_reply(sh);
}

void sh_watch(struct shmem_rank *sh, const void *start, size_t bytes, const struct wait *wait)
{
    if (sh->is_pointed_at) {
        task_charge(&sh->rank->task, sh->rank->task.pe->core_latency_ns);
        task_sync(&sh->rank->task);
        return;
    }
    sh->rank->watched = start;
    sh->rank->watched_bytes = bytes;
    rank_block(sh->rank, wait);
    sh->rank->watched = NULL;
}
