/* Sends the packets of a trace, each at its cycle, and notes when they arrive. */
#include "torus/traffic/driver.h"

enum { IO_PORT = UINT8_MAX };

static struct traced_packet *first_of(const struct run *run)
{
    return &g_array_index(run->experiment->trace, struct traced_packet, 0);
}

static const struct cargo *deliver(struct fabric_client *client, const struct cargo *cargo, int32_t hops,
                                   int64_t cycle)
{
    struct traced_packet *packet = cargo->owner;
    packet->arrival = cycle;
    packet->hops = hops;
    run_record(run_of(client), cargo, hops, cycle);
    return NULL;
}

/* The state is the next packet to send. */
static void advance(struct run *run, int64_t end)
{
    struct traced_packet *packet = run->state, *beyond = first_of(run) + run->experiment->trace->len;
    for (; packet < beyond && packet->cycle < end; packet++) {
        uint8_t port = class_is_ordered(packet->class) ? IO_PORT : 0;
        fabric_advance(run->fabric, packet->cycle);
        fabric_send(run->fabric, &(struct cargo){.from = packet->from,
                                                 .to = packet->to,
                                                 .flits = packet->flits,
                                                 .weight = packet->flits,
                                                 .class = packet->class,
                                                 .entry = port,
                                                 .exit = port,
                                                 .owner = packet,
                                                 .born = packet->cycle});
    }
    fabric_advance(run->fabric, end);
    run->state = packet;
    run->next_birth = packet < beyond ? packet->cycle : 0;
}

static void start(struct run *run)
{
    struct traced_packet *packets = run->state = first_of(run);
    unsigned count = run->experiment->trace->len;
    double flits = 0;
    for (unsigned i = 0; i < count; i++) {
        packets[i].arrival = -1;
        flits += packets[i].flits;
    }
    run->measurement->offered = flits / (double)(packets[count - 1].cycle + 1) / run->senders;
    run->client.deliver = deliver;
    advance(run, 1);
}

static int64_t created(const struct run *run)
{
    return (struct traced_packet *)run->state - first_of(run);
}

const struct driver trace_driver = {start, advance, created};
