/* In each round a process takes its steps in order, and each step is one burst of like calls or one stretch
 * of computing, so it is never waiting for more than one thing. */
#include "kernel/proc/synthetic.h"

#include "kernel/servers/file_server.h"
#include "kernel/servers/gpm.h"
#include "pe/cpu.h"

#include <errno.h>

struct synthetic_process {
    struct process_entry entry;
    struct synthetic_group *group; /* NULL once it is killed, while its last call is under way */
    time_ns due_ns;
    int64_t round, rounds;
    size_t step;
    struct burst burst;
    union {
        struct rpc rpc;
        struct file_request file;
        struct network_request network;
    } call;
    const int *error; /* of its call's transfer, or NULL */
};

struct synthetic_step {
    int64_t (*total)(const struct synthetic_work *work); /* over all rounds */
    void (*take)(struct synthetic_process *process, int request, int64_t amount);
    int request;
};

static void proceed(struct synthetic_process *process);

/* It is no longer counted, but is not yet freed. */
static void leave(struct synthetic_process *process, bool completed)
{
    struct synthetic_group *group = g_steal_pointer(&process->group);
    process_leave(group->machine, &process->entry);
    group->ended(group, completed, process->due_ns);
}

static void answered(struct rpc *rpc, enum rpc_status status)
{
    struct synthetic_process *process = OWNER(rpc, struct synthetic_process, call.rpc);
    struct synthetic_group *group = process->group;
    int error = process->error ? *process->error : 0;
    if (group && status == RPC_OK && error != EDEADLK) {
        group->calls += rpc->count;
        group->failed_calls += error ? rpc->count : 0;
        proceed(process);
        return;
    }
    if (group) {
        group->deadlocked |= status == RPC_DEADLOCK || error == EDEADLK;
        leave(process, false);
    }
    g_free(process);
}

static struct rpc burst_of(const struct synthetic_process *process, int64_t count)
{
    return (struct rpc){
        .queue = queue_for_nice((int)process->group->work->nice), .done = answered, .count = count};
}

static uint32_t any_key(const struct synthetic_process *process)
{
    return (uint32_t)random_next(process->group->random);
}

static void call_gpm(struct synthetic_process *process, int request, int64_t count)
{
    process->call.rpc = burst_of(process, count);
    gpm_call(process->group->gpm, &process->entry.command_pe->port, &process->call.rpc, request,
             any_key(process));
}

static void call_files(struct synthetic_process *process, int service, int64_t count)
{
    bool has_data = service == FILE_READ || service == FILE_WRITE;
    process->call.file = (struct file_request){burst_of(process, count), any_key(process),
                                               .bytes = has_data ? process->group->work->block_bytes : 0};
    process->error = &process->call.file.transfer.error;
    file_server_call(process->group->files, &process->entry.command_pe->port, &process->call.file, service);
}

static void move_data(struct synthetic_process *process, int service, int64_t count)
{
    const struct synthetic_work *work = process->group->work;
    if (!process->group->uses_network) {
        call_files(process, service, count);
        return;
    }
    process->call.network = (struct network_request){burst_of(process, count),
                                                     {.bytes = work->block_bytes,
                                                      .writes = service == FILE_WRITE,
                                                      .key = any_key(process),
                                                      .interface = (enum interface_kind)work->interface}};
    process->error = &process->call.network.transfer.error;
    packet_server_call(process->group->packets, &process->entry.command_pe->port, &process->call.network);
}

static void computed(struct burst *burst)
{
    proceed(OWNER(burst, struct synthetic_process, burst));
}

static void compute(struct synthetic_process *process, G_GNUC_UNUSED int request, time_ns duration)
{
    process->burst = (struct burst){
        .left_ns = duration, .weight = cpu_weight((int)process->group->work->nice), .done = computed};
    burst_start(&process->burst, process->entry.command_pe->pe);
}

#define TOTAL(name, amount)                                                                                  \
    static int64_t name(const struct synthetic_work *work)                                                   \
    {                                                                                                        \
        return amount;                                                                                       \
    }
TOTAL(commands, work->commands)
TOTAL(opens, (work->commands * work->file_calls + 1) / 2)
TOTAL(closes, (work->commands * work->file_calls) / 2)
TOTAL(reads, work->reads)
TOTAL(writes, work->writes)
TOTAL(cpu_time, work->cpu_ns)

static const struct synthetic_step steps[] = {
    {commands, call_gpm, GPM_FORK},   {commands, call_gpm, GPM_EXEC}, {opens, call_files, FILE_OPEN},
    {reads, move_data, FILE_READ},    {cpu_time, compute, 0},         {writes, move_data, FILE_WRITE},
    {closes, call_files, FILE_CLOSE}, {commands, call_gpm, GPM_EXIT}, {commands, call_gpm, GPM_SIGNAL},
    {commands, call_gpm, GPM_WAIT},
};

static void proceed(struct synthetic_process *process)
{
    process->error = NULL;
    for (; process->round < process->rounds; process->round++, process->step = 0) {
        while (process->step < G_N_ELEMENTS(steps)) {
            const struct synthetic_step *step = &steps[process->step++];
            int64_t total = step->total(process->group->work);
            int64_t amount = total / process->rounds + (process->round < total % process->rounds);
            if (amount) {
                step->take(process, step->request, amount);
                return;
            }
        }
    }
    leave(process, true);
    g_free(process);
}

static void lose(struct process_entry *entry, G_GNUC_UNUSED const struct node *node)
{
    struct synthetic_process *process = OWNER(entry, struct synthetic_process, entry);
    leave(process, false);
    if (process->burst.pe) {
        burst_stop(&process->burst);
        g_free(process);
    }
}

static const char *state(const struct process_entry *entry, G_GNUC_UNUSED int32_t index)
{
    return OWNER(entry, const struct synthetic_process, entry)->burst.pe ? "running" : "blocked";
}

static const struct process_body body = {lose, state};

int64_t synthetic_rounds(const struct synthetic_work *work)
{
    int64_t most = MAX(MAX(work->commands, opens(work)), MAX(work->reads, work->writes));
    return MAX(1, (most + work->burst - 1) / work->burst);
}

void synthetic_start(struct synthetic_group *group, struct node *node, time_ns due_ns)
{
    if (!group->gpm) {
        group->gpm = machine_part(group->machine, "gpm");
        group->files = machine_part(group->machine, "file");
        group->packets = machine_part(group->machine, "packet");
    }
    struct synthetic_process *process = g_new(struct synthetic_process, 1);
    *process = (struct synthetic_process){
        {&body, group->name, node}, group, due_ns, .rounds = synthetic_rounds(group->work)};
    process_enter(group->machine, &process->entry);
    proceed(process);
}

void synthetic_kill(struct synthetic_group *group)
{
    for (GList *next, *link = group->machine->processes.head; link; link = next) {
        struct process_entry *entry = link->data;
        next = link->next;
        if (entry->body == &body && OWNER(entry, struct synthetic_process, entry)->group == group)
            lose(entry, NULL);
    }
}
