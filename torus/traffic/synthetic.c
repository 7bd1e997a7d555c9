/* Open-loop traffic: each cycle a node creates a packet with a fixed probability. Only the first packet of
 * its queue exists, and the next is drawn when that one leaves, so an overloaded queue costs no memory. */
#include "torus/traffic/driver.h"

struct source {
    struct random random;
    int64_t born, earlier; /* of the packet in the queue: its cycle, and how many came before it */
    node_id to;
    bool sends;
};

struct synthetic {
    double gap_scale;
    struct source sources[];
};

static void draw_next(const struct run *run, node_id node, struct source *source)
{
    const struct synthetic *synthetic = run->state;
    const struct experiment *experiment = run->experiment;
    source->born += 1 + (int64_t)random_exponential(&source->random, synthetic->gap_scale);
    source->earlier++;
    if (experiment->pattern->draw)
        source->to = experiment->pattern->draw(&experiment->endpoints, node, &source->random);
}

static void queue_next(struct run *run, node_id node)
{
    struct source *source = &((struct synthetic *)run->state)->sources[node];
    int32_t flits = run->experiment->packet_flits;
    draw_next(run, node, source);
    if (source->born < run->stop)
        fabric_send(run->fabric, &(struct cargo){.from = node,
                                                 .to = source->to,
                                                 .flits = flits,
                                                 .weight = flits,
                                                 .class = CLASS_REQUEST,
                                                 .born = source->born});
}

static void sent(struct fabric_client *client, const struct cargo *cargo, G_GNUC_UNUSED int64_t cycle)
{
    queue_next(run_of(client), cargo->from);
}

static const struct cargo *deliver(struct fabric_client *client, const struct cargo *cargo, int32_t hops,
                                   int64_t cycle)
{
    run_record(run_of(client), cargo, hops, cycle);
    return NULL;
}

static void start(struct run *run)
{
    const struct experiment *experiment = run->experiment;
    const struct endpoints *endpoints = &experiment->endpoints;
    int32_t nodes = endpoints->topology->own_nodes;
    struct synthetic *synthetic = run->state = g_malloc0(sizeof *synthetic + nodes * sizeof(struct source));
    g_autofree bool *present = g_new0(bool, nodes);
    synthetic->gap_scale = -1 / log1p(-experiment->load / experiment->packet_flits);
    run->client.sent = sent;
    run->client.deliver = deliver;
    for (int32_t i = 0; i < endpoints->count; i++)
        present[endpoints->nodes[i]] = true;
    run->senders = 0;
    for (node_id node = 0; node < nodes; node++) {
        node_id to =
            experiment->pattern->draw ? node : experiment->pattern->partner(endpoints->topology, node);
        bool sends = present[node] && present[to];
        synthetic->sources[node] = (struct source){node_stream(run, node), -1, -1, to, sends};
        run->senders += sends;
        if (sends)
            queue_next(run, node);
    }
}

static int64_t created_by(const struct run *run, node_id node)
{
    struct source ahead = ((const struct synthetic *)run->state)->sources[node];
    while (ahead.sends && ahead.born < MIN(fabric_cycle(run->fabric), run->stop))
        draw_next(run, node, &ahead);
    return ahead.sends ? ahead.earlier : 0;
}

static int64_t created(const struct run *run)
{
    int64_t count = 0;
    for (node_id node = 0; node < run->experiment->endpoints.topology->own_nodes; node++)
        count += created_by(run, node);
    return count;
}

static void finish(struct run *run)
{
    g_free(run->state);
}

const struct driver synthetic_driver = {start, .created = created, .created_by = created_by,
                                        .finish = finish};
