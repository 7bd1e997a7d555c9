#include "kernel/syscalls/assistant.h"

#include "kernel/proc/family.h"
#include "kernel/servers/pressure.h"
#include "kernel/servers/servers.h"
#include "kernel/syscalls/space.h"
#include "kernel/syscalls/strace.h"

#include <errno.h>

COST(assistant, "5us", "on a program's own PE for each file call");

struct assistant {
    struct machine *machine;
    struct file_server *files;
    struct io *io;
    struct host *host;
    GHashTable *clients; /* by world */
    time_ns cost_ns;
};

static void free_call(struct system_call *call)
{
    host_call_clear(&call->host);
    g_clear_pointer(&call->request.rpc.trail, g_array_unref);
    g_free(call);
}

static void drop_client(struct cleanup *cleanup)
{
    struct client *client = OWNER(cleanup, struct client, cleanup);
    for (GList *link; (link = g_queue_pop_head_link(&client->calls));) {
        struct system_call *call = link->data;
        call->rank = NULL;
        clock_cancel(client->assistant->machine->clock, &call->departure);
        if (!call->under_way)
            free_call(call);
    }
    for (int32_t i = 0; i < client->world->size; i++) {
        g_clear_pointer(&client->ranks[i].files, g_ptr_array_unref);
        g_free(client->ranks[i].directory);
    }
    g_hash_table_remove(client->assistant->clients, client->world);
    g_free(client);
}

static struct client *client_of(struct rank *rank)
{
    struct assistant *assistant = machine_part(program_app_of(rank)->app.machine, "assistant");
    struct client *client = g_hash_table_lookup(assistant->clients, rank->world);
    if (client)
        return client;
    client = g_malloc0(sizeof *client + rank->world->size * sizeof *client->ranks);
    client->assistant = assistant;
    client->world = rank->world;
    g_hash_table_insert(assistant->clients, rank->world, client);
    world_on_destroy(rank->world, &client->cleanup, drop_client);
    return client;
}

struct client_rank *assistant_state(struct rank *rank)
{
    return &client_of(rank)->ranks[rank->number];
}

void assistant_charge(struct rank *rank)
{
    task_charge(&rank->task, client_of(rank)->assistant->cost_ns);
}

/* The call of a rank that is gone changes nothing, so it cannot spoil the files of a later run. */
static void act(struct file_request *request, struct pe *pe)
{
    struct system_call *call = OWNER(request, struct system_call, request);
    call->host.pe = pe;
    call->acted = true;
    if (call->rank)
        space_act(call->client->assistant->io, &call->host, call->action);
    request->bytes = CLAMP(call->host.result, 0, request->bytes);
}

static void depart(struct system_call *call)
{
    call->under_way = true;
    file_server_call(call->client->assistant->files, &rank_node(call->rank)->port, &call->request,
                     call->service);
}

/* A rank that has migrated outlives the PE from which it called. It asks again unless the work is done. */
static bool must_repeat(const struct system_call *call)
{
    return call->status == RPC_CALLER_DOWN && !call->acted && !call->request.transfer.error;
}

static int64_t result_of(const struct system_call *call)
{
    return call->acted && !call->request.transfer.error ? call->host.result : -EIO;
}

/* NULL for a user's server. */
static struct app *application_of(const struct rank *rank)
{
    struct program_app *own = program_app_of(rank);
    return own->family ? &own->family->application->app : own->is_context ? NULL : &own->app;
}

static void answered(struct rpc *rpc, enum rpc_status status)
{
    struct system_call *call = OWNER(rpc, struct system_call, request.rpc);
    struct rank *rank = call->rank;
    call->under_way = false;
    call->status = status;
    if (!rank) {
        free_call(call);
    } else if ((status == RPC_DEADLOCK || call->request.transfer.error == EDEADLK) && application_of(rank)) {
        struct app *app = application_of(rank);
        app_end(app, APP_DEADLOCK, STATUS_DEADLOCK, g_strdup(pressure_deadlock(app->machine)));
    } else if (call->then && must_repeat(call)) {
        depart(call);
    } else if (call->then) {
        call->then(call->owner, result_of(call));
        world_release(rank->world);
    } else {
        rank_wake(rank);
        world_release(rank->world);
    }
}

struct system_call *call_begin(struct rank *rank)
{
    task_pace(&rank->task);
    struct client *client = client_of(rank);
    struct program_app *own = program_app_of(rank);
    struct system_call *call = g_new(struct system_call, 1);
    *call = (struct system_call){
        .request = {.rpc = {.queue = queue_for_nice(own->app.nice),
                            .done = answered,
                            .trail = own->strace ? g_array_new(false, false, sizeof(struct waypoint)) : NULL},
                    .act = act},
        .host.host = client->assistant->host,
        .rank = rank,
        .client = client,
        .link.data = call,
        .start_ns = task_now(&rank->task)};
    g_queue_push_tail_link(&client->calls, &call->link);
    task_charge(&rank->task, client->assistant->cost_ns);
    return call;
}

static int32_t describe_wait(G_GNUC_UNUSED const struct wait *wait, GString *text)
{
    g_string_append(text, "for the file server");
    return -1;
}

void call_await(struct system_call *call)
{
    static const struct wait wait = {describe_wait};
    call->under_way = true;
    world_hold(call->rank->world);
    while (call->under_way)
        rank_block(call->rank, &wait);
}

int64_t call_make(struct system_call *call, enum file_service service, void (*action)(struct host_call *call))
{
    static const struct wait wait = {describe_wait};
    struct rank *rank = call->rank;
    call->action = action;
    call->acted = false;
    task_sync(&rank->task);
    call->service = service;
    do {
        world_hold(rank->world);
        depart(call);
        while (call->under_way)
            rank_block(rank, &wait);
    } while (must_repeat(call));
    return result_of(call);
}

static void depart_now(struct event *event)
{
    depart(OWNER(event, struct system_call, departure));
}

void call_send(struct system_call *call, enum file_service service, void (*action)(struct host_call *call),
               time_ns when, void (*then)(void *owner, int64_t result), void *owner)
{
    struct clock *clock = call->client->assistant->machine->clock;
    call->action = action;
    call->acted = false;
    call->service = service;
    call->then = then;
    call->owner = owner;
    call->departure.fire = depart_now;
    world_hold(call->rank->world);
    clock_schedule(clock, &call->departure, MAX(when, clock->now));
}

int64_t call_end(struct system_call *call, int64_t result, const char *format, ...)
{
    struct rank *rank = call->rank;
    if (call->request.rpc.trail) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *text = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        strace_show(rank, text, result, task_now(&rank->task) - call->start_ns, call->request.rpc.trail);
    }
    g_queue_unlink(&call->client->calls, &call->link);
    free_call(call);
    return result;
}

static bool create(struct machine *machine, void *state, G_GNUC_UNUSED GError **error)
{
    *(struct assistant *)state =
        (struct assistant){.machine = machine,
                           .files = machine_part(machine, "file"),
                           .io = machine_part(machine, "io"),
                           .host = host_new(machine->hardware.spare_descriptors),
                           .clients = g_hash_table_new(NULL, NULL),
                           .cost_ns = params_integer(machine->params, "costs.assistant")};
    return true;
}

static void hear(struct machine *machine, void *state, const struct notice *notice)
{
    if (notice->kind == NOTICE_SETTINGS_CHANGED)
        ((struct assistant *)state)->cost_ns = params_integer(machine->params, "costs.assistant");
}

static void destroy(G_GNUC_UNUSED struct machine *machine, void *state)
{
    struct assistant *assistant = state;
    g_hash_table_unref(assistant->clients);
    host_free(assistant->host);
}

MACHINE_PART(assistant_part, "assistant", 0, sizeof(struct assistant), create, hear, destroy);
