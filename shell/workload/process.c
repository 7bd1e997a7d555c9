/* A workload's process on a command PE. In each round it takes its steps in order, and each step is one burst
 * of like calls or one stretch of computing, so it is never waiting for more than one thing. */
#include "kernel/servers/file_server.h"
#include "kernel/servers/gpm.h"
#include "pe/cpu.h"
#include "shell/workload/player.h"

#include <errno.h>

struct process {
    struct feed *feed; /* NULL once it is killed, while its last call is under way */
    struct node *node;
    GList link;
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

struct step {
    int64_t (*total)(const struct stream *stream); /* over all rounds */
    void (*take)(struct process *process, int request, int64_t amount);
    int request;
};

static void proceed(struct process *process);

/* It is no longer counted, but is not yet freed. */
static void leave(struct process *process, bool completed)
{
    struct feed *feed = g_steal_pointer(&process->feed);
    g_queue_unlink(&feed->player->processes, &process->link);
    process->node->processes--;
    feed->running--;
    feed->lost += !completed;
    feed->completed += completed;
    if (completed) {
        feed->cpu_s += (double)feed->stream->cpu_ns / SECOND;
        feed->elapsed_s += (double)(process->node->pe->clock->now - process->due_ns) / SECOND;
    }
    feed_resume(feed);
}

static void answered(struct rpc *rpc, enum rpc_status status)
{
    struct process *process = OWNER(rpc, struct process, call.rpc);
    struct feed *feed = process->feed;
    int error = process->error ? *process->error : 0;
    if (feed && status == RPC_OK && error != EDEADLK) {
        feed->calls += rpc->count;
        feed->failed_calls += error ? rpc->count : 0;
        proceed(process);
        return;
    }
    if (feed) {
        feed->player->deadlocked |= status == RPC_DEADLOCK || error == EDEADLK;
        leave(process, false);
    }
    g_free(process);
}

static struct rpc burst_of(const struct process *process, int64_t count)
{
    return (struct rpc){
        .queue = queue_for_nice((int)process->feed->stream->nice), .done = answered, .count = count};
}

static uint32_t any_key(const struct process *process)
{
    return (uint32_t)random_next(&process->feed->player->random);
}

static void call_gpm(struct process *process, int request, int64_t count)
{
    process->call.rpc = burst_of(process, count);
    gpm_call(process->feed->player->gpm, &process->node->port, &process->call.rpc, request, any_key(process));
}

static void call_files(struct process *process, int service, int64_t count)
{
    bool has_data = service == FILE_READ || service == FILE_WRITE;
    process->call.file = (struct file_request){burst_of(process, count), any_key(process),
                                               .bytes = has_data ? process->feed->stream->block_bytes : 0};
    process->error = &process->call.file.transfer.error;
    file_server_call(process->feed->player->files, &process->node->port, &process->call.file, service);
}

static void move_data(struct process *process, int service, int64_t count)
{
    const struct stream *stream = process->feed->stream;
    if (stream->kind != STREAM_NETWORK) {
        call_files(process, service, count);
        return;
    }
    process->call.network = (struct network_request){
        burst_of(process, count),
        {.bytes = stream->block_bytes, .writes = service == FILE_WRITE, .key = any_key(process)}};
    process->error = &process->call.network.transfer.error;
    packet_server_call(process->feed->player->packets, &process->node->port, &process->call.network);
}

static void computed(struct burst *burst)
{
    proceed(OWNER(burst, struct process, burst));
}

static void compute(struct process *process, G_GNUC_UNUSED int request, time_ns duration)
{
    process->burst = (struct burst){
        .left_ns = duration, .weight = cpu_weight((int)process->feed->stream->nice), .done = computed};
    burst_start(&process->burst, process->node->pe);
}

#define TOTAL(name, amount)                                                                                  \
    static int64_t name(const struct stream *stream)                                                         \
    {                                                                                                        \
        return amount;                                                                                       \
    }
TOTAL(commands, stream->commands)
TOTAL(opens, (stream->commands * stream->file_calls + 1) / 2)
TOTAL(closes, (stream->commands * stream->file_calls) / 2)
TOTAL(reads, stream->reads)
TOTAL(writes, stream->writes)
TOTAL(cpu_time, stream->cpu_ns)

static const struct step steps[] = {
    {commands, call_gpm, GPM_FORK},   {commands, call_gpm, GPM_EXEC}, {opens, call_files, FILE_OPEN},
    {reads, move_data, FILE_READ},    {cpu_time, compute, 0},         {writes, move_data, FILE_WRITE},
    {closes, call_files, FILE_CLOSE}, {commands, call_gpm, GPM_EXIT}, {commands, call_gpm, GPM_SIGNAL},
    {commands, call_gpm, GPM_WAIT},
};

static void proceed(struct process *process)
{
    process->error = NULL;
    for (; process->round < process->rounds; process->round++, process->step = 0) {
        while (process->step < G_N_ELEMENTS(steps)) {
            const struct step *step = &steps[process->step++];
            int64_t total = step->total(process->feed->stream);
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

void process_start(struct feed *feed, struct node *node, time_ns due_ns)
{
    struct process *process = g_new(struct process, 1);
    *process = (struct process){feed, node, {.data = process}, due_ns, .rounds = stream_rounds(feed->stream)};
    g_queue_push_tail_link(&feed->player->processes, &process->link);
    node->processes++;
    proceed(process);
}

void processes_kill(struct player *player, const struct node *node)
{
    for (GList *next, *link = player->processes.head; link; link = next) {
        struct process *process = link->data;
        next = link->next;
        if (node && process->node != node)
            continue;
        leave(process, false);
        if (process->burst.pe) {
            burst_stop(&process->burst);
            g_free(process);
        }
    }
}
