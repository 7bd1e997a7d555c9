/* Processors that miss on random blocks. Each paces itself so that the flits of its misses, whoever sends
 * them, come to the offered load, and stalls while all its miss registers are taken. */
#include "torus/coherence/protocol.h"

enum { PLAIN_MISS_FLITS = REQUEST_FLITS + BLOCK_FLITS + ACK_FLITS, READS_A_WRITE = 3, MOST_HITS = 16 };

struct processor {
    struct random random;
    double due; /* the cycle of its next miss */
    int32_t in_use;
};

struct processors {
    struct protocol protocol;
    struct processor *each; /* by place in the endpoints */
    struct miss *registers; /* `outstanding` for each */
};

static void closed(struct protocol *protocol, struct miss *miss)
{
    struct processors *all = OWNER(protocol, struct processors, protocol);
    const struct experiment *experiment = protocol->run->experiment;
    struct processor *processor = &all->each[(miss - all->registers) / experiment->outstanding];
    processor->due += (miss->flits - PLAIN_MISS_FLITS) / experiment->load;
    processor->in_use--;
    miss->block = -1;
}

/* NULL if one of them is already about that block. */
static struct miss *free_register(struct miss *registers, int32_t count, int32_t block)
{
    struct miss *found = NULL;
    for (struct miss *miss = registers; miss < registers + count; miss++) {
        if (miss->block == block)
            return NULL;
        found = miss->block < 0 ? miss : found;
    }
    return found;
}

static void access_until_miss(struct run *run, int32_t place, int64_t cycle)
{
    struct processors *all = run->state;
    const struct experiment *experiment = run->experiment;
    struct processor *processor = &all->each[place];
    struct miss *registers = all->registers + (size_t)place * experiment->outstanding;
    node_id node = experiment->endpoints.nodes[place];
    processor->due += random_exponential(&processor->random, PLAIN_MISS_FLITS / experiment->load);
    for (int hits = 0; hits < MOST_HITS; hits++) {
        int32_t block =
            (int32_t)random_below(&processor->random, experiment->endpoints.count * BLOCKS_A_HOME);
        enum access access = random_below(&processor->random, READS_A_WRITE + 1) ? ACCESS_READ : ACCESS_WRITE;
        struct miss *miss = free_register(registers, experiment->outstanding, block);
        bool is_io = experiment->io_share > 0 && random_fraction(&processor->random) < experiment->io_share;
        if (!miss || (!is_io && copies_access(&all->protocol.blocks[block].copies, node) >= access))
            continue;
        *miss = (struct miss){.node = node, .block = block, .access = access, .is_io = is_io};
        processor->in_use++;
        protocol_begin(&all->protocol, miss, cycle);
        return;
    }
}

static void advance(struct run *run, int64_t end)
{
    const struct processors *all = run->state;
    for (int64_t cycle = fabric_cycle(run->fabric); cycle < MIN(end, run->stop); cycle++) {
        for (int32_t i = 0; i < run->experiment->endpoints.count; i++) {
            if (all->each[i].due <= (double)cycle && all->each[i].in_use < run->experiment->outstanding)
                access_until_miss(run, i, cycle);
        }
        fabric_advance(run->fabric, cycle + 1);
    }
    fabric_advance(run->fabric, end);
}

static const struct cargo *deliver(struct fabric_client *client, const struct cargo *cargo, int32_t hops,
                                   int64_t cycle)
{
    struct processors *all = run_of(client)->state;
    const struct cargo *answer = protocol_deliver(&all->protocol, cargo, cycle);
    if (!answer)
        run_record(run_of(client), cargo, hops, cycle);
    return answer;
}

static void start(struct run *run)
{
    const struct experiment *experiment = run->experiment;
    size_t count = experiment->endpoints.count;
    struct processors *all = run->state = g_new(struct processors, 1);
    *all = (struct processors){
        {run, g_new0(struct block, count * BLOCKS_A_HOME), .miss_latency = tally_new(), .closed = closed},
        g_new0(struct processor, count),
        g_new(struct miss, count * experiment->outstanding)};
    for (size_t i = 0; i < count; i++) {
        all->each[i].random = node_stream(run, experiment->endpoints.nodes[i]);
        all->each[i].due = random_exponential(&all->each[i].random, PLAIN_MISS_FLITS / experiment->load);
    }
    for (size_t i = 0; i < count * experiment->outstanding; i++)
        all->registers[i].block = -1;
    run->client.deliver = deliver;
    run->client.inbox_slots = QUEUE_PACKETS;
}

static int64_t created(const struct run *run)
{
    return ((const struct processors *)run->state)->protocol.packets;
}

/* A plain miss is three packets. */
static int64_t held_back(const struct run *run)
{
    const struct processors *all = run->state;
    double cycles = 0;
    for (int32_t i = 0; i < run->experiment->endpoints.count; i++)
        cycles += MAX(0, (double)fabric_cycle(run->fabric) - all->each[i].due);
    return (int64_t)(3 * cycles * run->experiment->load / PLAIN_MISS_FLITS);
}

static void finish(struct run *run)
{
    struct processors *all = run->state;
    run->measurement->miss_latency = tally_finish(&all->protocol.miss_latency);
    g_free(all->protocol.blocks);
    g_free(all->each);
    g_free(all->registers);
    g_free(all);
}

const struct driver coherence_driver = {start, advance, created, held_back, finish};
