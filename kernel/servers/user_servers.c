#include "kernel/servers/user_servers.h"

#include "ipc/rank_memory.h"
#include "kernel/libc/variables.h"
#include "kernel/proc/context.h"
#include "kernel/proc/diagnosis.h"
#include "kernel/servers/servers.h"
#include "kernel/syscalls/assistant.h"
#include "pe/guarded.h"
#include "pe/names.h"

#include <string.h>

COST(user_call, "20us", "at an OS PE to hand a call to a user's server");

enum { MOST_BYTES = 1 << 20 };

/* It lasts as long as the machine, so that a call under way always finds it. */
struct user_server {
    struct machine *machine;
    struct server *server;
    struct operation operation;
    struct program *program; /* NULL once it has ended for good */
    char **arguments;
    struct terminal *terminal;

    struct program_app *context; /* NULL unless it runs */
    struct process_entry entry;
    GQueue inbox[2];   /* of struct system_call that it has yet to receive: RPC's, then express's */
    GTree *unanswered; /* those that it has, by ticket */
    long tickets;
    time_ns accounted_ns; /* of its task's CPU time */
};

struct user_servers {
    GPtrArray *all;
};

static GPtrArray *all_of(const struct machine *machine)
{
    return ((struct user_servers *)machine_part(machine, "user servers"))->all;
}

static struct user_server *find_named(const struct machine *machine, const char *name)
{
    const GPtrArray *all = all_of(machine);
    for (unsigned i = 0; i < all->len; i++) {
        if (g_ascii_strcasecmp(((struct user_server *)all->pdata[i])->server->name, name) == 0)
            return all->pdata[i];
    }
    return NULL;
}

/* NULL unless the rank is a server. */
static struct user_server *server_of(const struct rank *rank)
{
    const struct program_app *own = program_app_of(rank);
    struct user_server *server = find_named(own->app.machine, own->app.name);
    return server && server->context == own ? server : NULL;
}

static void answer(struct system_call *call, int64_t result)
{
    call->host.result = result;
    call->request.rpc.reply_bytes = MAX(0, result);
    rpc_reply(&call->request.rpc);
}

static void serve(struct server *server, struct rpc *rpc)
{
    struct user_server *own = server->state;
    struct system_call *call = OWNER(rpc, struct system_call, request.rpc);
    if (!own->context) {
        answer(call, -EIO);
        return;
    }
    g_queue_push_tail(&own->inbox[rpc->queue == QUEUE_EXPRESS], call);
    rank_wake(context_rank(own->context));
}

static void account(struct user_server *own)
{
    time_ns paid_ns = context_rank(own->context)->task.paid_ns;
    own->server->busy_ns += paid_ns - own->accounted_ns;
    own->accounted_ns = paid_ns;
}

static void end_run(struct user_server *own)
{
    if (!own->context)
        return;
    account(own);
    process_leave(own->machine, &own->entry);
    g_clear_pointer(&own->context, context_free);
    for (GTreeNode *node = g_tree_node_first(own->unanswered); node; node = g_tree_node_next(node))
        answer(g_tree_node_value(node), -EIO);
    g_tree_remove_all(own->unanswered);
    for (size_t i = 0; i < G_N_ELEMENTS(own->inbox); i++) {
        while (own->inbox[i].length)
            answer(g_queue_pop_head(&own->inbox[i]), -EIO);
    }
}

static void close_files(struct user_server *own)
{
    if (own->program)
        own->terminal->close(own->terminal);
    g_clear_pointer(&own->program, program_close);
    g_clear_pointer(&own->arguments, g_strfreev);
}

static void tell_user(const struct user_server *own, const char *text)
{
    g_autofree char *line = g_strdup_printf("t3e: the %s server: %s\n", own->server->name, text);
    own->terminal->write(own->terminal, 2, line, strlen(line));
}

static void end_for_good(struct user_server *own, const char *why)
{
    machine_log(own->machine, "server", "the %s server has ended: %s", own->server->name, why);
    end_run(own);
    close_files(own);
    server_withdraw(own->machine, own->server);
}

static void task_ended(struct task *task)
{
    const struct rank *rank = OWNER(task, struct rank, task);
    g_autofree char *why = task->signal
                               ? diagnose_crash(rank)
                               : g_strdup_printf("it exited with status %d", rank->process->exit_status);
    if (task->signal || rank->process->exit_status)
        tell_user(server_of(rank), why);
    end_for_good(server_of(rank), why);
}

/* To wait for a caller is a server's job, and no deadlock. */
static void world_failed(struct world *world, G_GNUC_UNUSED int status, const char *why)
{
    if (!why)
        return;
    g_autofree char *text = diagnose_failure(world, *why ? why : "it exited");
    tell_user(server_of(world->ranks), text);
    end_for_good(server_of(world->ranks), text);
}

static void warn(const struct rank *rank, const char *text)
{
    tell_user(server_of(rank), text);
}

static void lose(struct process_entry *entry, G_GNUC_UNUSED const struct node *node)
{
    end_run(OWNER(entry, struct user_server, entry));
}

static const char *state(const struct process_entry *entry, G_GNUC_UNUSED int32_t index)
{
    return context_rank(OWNER(entry, const struct user_server, entry)->context)->wait ? "blocked" : "running";
}

static bool run(struct user_server *own, GError **error)
{
    static const struct process_body body = {lose, state};
    struct machine *machine = own->machine;
    struct program_app model = {.app = {.nice = NICE_DEFAULT, .machine = machine},
                                .terminal = own->terminal,
                                .local_call_ns = params_integer(machine->params, "pe.local_call"),
                                .world = {.failed = world_failed, .warn = warn}};
    struct program_app *context = context_new(&model, own->program, own->server->name);
    g_auto(GStrv) environment = environment_for_ranks();
    if (!context)
        return fail(error, "the host cannot map another stack");
    if (!context_load(context, own->arguments, environment, error)) {
        context_free(context);
        return false;
    }
    own->context = context;
    own->accounted_ns = 0;
    own->entry = (struct process_entry){&body, own->server->name, server_node(own->server)};
    process_enter(machine, &own->entry);
    context->app.entry.first_pid = own->entry.first_pid;
    struct rank *rank = context_rank(context);
    rank->entropy = random_stream(machine->seed, own->server->name);
    rank->task.main = process_main;
    rank->task.ended = task_ended;
    rank_start(rank, own->entry.command_pe->pe, NICE_DEFAULT);
    return true;
}

static bool check_start(const struct machine *machine, const char *name, GError **error)
{
    enum { LONGEST_NAME = 12 };
    if (!g_ascii_isalpha(*name) || strlen(name) > LONGEST_NAME ||
        name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-")])
        return fail(error, "a server's name is a letter, then up to %d letters, digits, - and _",
                    LONGEST_NAME - 1);
    if (server_find(machine, name))
        return fail(error, "there is a server '%s' already", name);
    return machine->state == MACHINE_UP || fail(error, "the system is not up");
}

static int compare_tickets(const void *a, const void *b)
{
    return ((intptr_t)a > (intptr_t)b) - ((intptr_t)a < (intptr_t)b);
}

struct server *user_server_start(struct machine *machine, const char *name, struct program *program,
                                 char *const *arguments, struct terminal *terminal, GError **error)
{
    if (!check_start(machine, name, error)) {
        program_close(program);
        terminal->close(terminal);
        return NULL;
    }
    struct user_server *own = find_named(machine, name);
    if (!own) {
        g_autofree char *work = g_strconcat(name, " call", NULL);
        own = g_new(struct user_server, 1);
        *own = (struct user_server){machine, .operation = {name_intern(work), 0, serve, "costs.user_call"},
                                    .unanswered = g_tree_new(compare_tickets)};
        g_ptr_array_add(all_of(machine), own);
    }
    own->operation.cost_ns = params_integer(machine->params, own->operation.cost_key);
    own->program = program;
    own->arguments = g_strdupv((char **)arguments);
    own->terminal = terminal;
    own->server = server_add(machine, own->server, name_intern(name), own);
    if (run(own, error))
        return own->server;
    end_for_good(own, "it could not be loaded");
    return NULL;
}

bool user_server_stop(struct machine *machine, struct server *server, const char *why)
{
    struct user_server *own = find_named(machine, server->name);
    if (own)
        end_for_good(own, why);
    return own != NULL;
}

/* The three calls of <t3e.h>. A message travels in its call's `host.data`, there and back. */

static int64_t load_message(struct system_call *call, const void *message, long bytes)
{
    if (bytes < 0 || bytes > MOST_BYTES)
        return bytes < 0 ? -EINVAL : -EMSGSIZE;
    g_free(call->host.data);
    call->host.data = g_malloc((size_t)bytes);
    call->host.bytes = bytes;
    return guarded_copy(call->host.data, message, (size_t)bytes) ? bytes : -EFAULT;
}

/* What does not fit is dropped. */
static int64_t unload_message(const struct system_call *call, void *buffer, long room)
{
    int64_t bytes = MIN(call->host.bytes, room);
    return guarded_copy(buffer, call->host.data, (size_t)bytes) ? bytes : -EFAULT;
}

static int64_t make_call(struct system_call *call, const char *name, const void *request, long bytes)
{
    struct rank *rank = call->rank;
    int64_t result = load_message(call, request, bytes);
    task_sync(&rank->task);
    const struct user_server *server = find_named(program_app_of(rank)->app.machine, name);
    if (result < 0 || !server || !server->program)
        return result < 0 ? result : -ENOENT;
    if (server == server_of(rank))
        return -EDEADLK;
    struct rpc *rpc = &call->request.rpc;
    rpc->server = server->server;
    rpc->operation = &server->operation;
    rpc->request_bytes = rpc->buffer_bytes = bytes;
    rpc_call(&rank_node(rank)->port, rpc);
    call_await(call);
    return call->status == RPC_OK ? call->host.result : -EIO;
}

EXPORT long t3e_call(const char *server, const void *request, long bytes, void *reply, long room);
long t3e_call(const char *server, const void *request, long bytes, void *reply, long room)
{
    struct rank *rank = SYSTEM_CALL("t3e_call");
    if (!server || room < 0)
        return posix_result(-EINVAL);
    struct system_call *call = call_begin(rank);
    int64_t result = make_call(call, server, request, bytes);
    result = result < 0 ? result : unload_message(call, reply, room);
    return posix_result(call_end(call, result, "t3e_call(\"%s\", %ld)", server, bytes));
}

static int32_t describe_idle(G_GNUC_UNUSED const struct wait *wait, GString *text)
{
    g_string_append(text, "for a call");
    return -1;
}

EXPORT long t3e_receive(long *caller, void *request, long room);
long t3e_receive(long *caller, void *request, long room)
{
    static const struct wait wait = {describe_idle};
    struct rank *rank = SYSTEM_CALL("t3e_receive");
    struct user_server *own = server_of(rank);
    if (!own)
        rank_warn(rank, "t3e_receive",
                  "only a server can receive; start it with 'servers start NAME PROGRAM'");
    if (!own || !caller || room < 0)
        return posix_result(own ? -EINVAL : -EPERM);
    charge_local_call(rank);
    task_sync(&rank->task);
    account(own);
    while (!own->inbox[0].length && !own->inbox[1].length)
        rank_block(rank, &wait);
    GQueue *inbox = &own->inbox[own->inbox[1].length > 0]; /* express first, as at the PE's door */
    int64_t result = unload_message(g_queue_peek_head(inbox), request, room);
    if (result >= 0) {
        *caller = ++own->tickets;
        g_tree_insert(own->unanswered, (void *)own->tickets, g_queue_pop_head(inbox));
    }
    return posix_result(result);
}

EXPORT int t3e_reply(long caller, const void *reply, long bytes);
int t3e_reply(long caller, const void *reply, long bytes)
{
    struct rank *rank = SYSTEM_CALL("t3e_reply");
    struct user_server *own = server_of(rank);
    if (!own)
        return (int)posix_result(-EPERM);
    charge_local_call(rank);
    task_sync(&rank->task);
    account(own);
    struct system_call *call = g_tree_lookup(own->unanswered, (void *)caller);
    int64_t result = call ? load_message(call, reply, bytes) : -ESRCH;
    if (result >= 0) {
        g_tree_remove(own->unanswered, (void *)caller);
        answer(call, result);
    }
    return (int)posix_result(MIN(result, 0));
}

/* The program follows its server to another PE, with its memory. */
static void follow_move(struct user_server *own)
{
    struct rank *rank = context_rank(own->context);
    struct node *node = server_node(own->server);
    if (node == own->entry.command_pe)
        return;
    task_pause(&rank->task);
    rank_move(rank, node->pe);
    task_continue(&rank->task, node->pe);
    process_move(&own->entry, node);
}

static void hear(struct machine *machine, void *state, const struct notice *notice)
{
    const GPtrArray *all = ((struct user_servers *)state)->all;
    for (unsigned i = 0; i < all->len; i++) {
        struct user_server *own = all->pdata[i];
        if (notice->kind == NOTICE_SERVERS_CHANGED && own->context)
            follow_move(own);
        if (notice->kind == NOTICE_BOOTED && own->program && !own->context && !run(own, NULL))
            end_for_good(own, "it could not be loaded");
        if (notice->kind == NOTICE_SETTINGS_CHANGED)
            own->operation.cost_ns = params_integer(machine->params, own->operation.cost_key);
    }
}

static void free_server(void *data)
{
    struct user_server *own = data;
    close_files(own);
    g_tree_unref(own->unanswered);
    g_free(own);
}

static bool create(G_GNUC_UNUSED struct machine *machine, void *state, G_GNUC_UNUSED GError **error)
{
    ((struct user_servers *)state)->all = g_ptr_array_new_with_free_func(free_server);
    return true;
}

static void destroy(G_GNUC_UNUSED struct machine *machine, void *state)
{
    g_ptr_array_unref(((struct user_servers *)state)->all);
}

MACHINE_PART(user_servers, "user servers", 10, sizeof(struct user_servers), create, hear, destroy);
