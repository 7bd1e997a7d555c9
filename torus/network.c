#include "torus/network.h"

PARAM(model, "network.model", PARAM_CHOICE, "message", "How traffic is simulated",
      .choices = "message|packet");
PARAM(routing, "network.routing", PARAM_TEXT, "auto", "The routing function; auto is the topology's own");

TABLE_DECLARE(network_models, struct network_model);

struct network *network_new(struct clock *clock, struct topology *topology, const struct params *params,
                            uint64_t seed, GError **error)
{
    struct network *network = g_new(struct network, 1);
    *network = (struct network){.clock = clock, .topology = topology, .wire = wire_read(params)};
    ledger_init(&network->ledger, topology->link_count);
    network->barrier_units = g_new0(uint32_t, topology->node_count);
    network->port_turns = g_new0(struct port_turn, topology->node_count);
    TABLE_EACH (network_models, struct network_model, row) {
        if (params_is(params, "network.model", (*row)->name))
            network->model = *row;
    }
    g_assert(network->model);
    network->routing = routing_new(params_text(params, "network.routing"), topology, seed, error);
    if (!network->routing)
        params_blame(params, "network.routing", error);
    else if (network->model->create(network, params, error))
        return network;
    network_free(network);
    return NULL;
}

void network_free(struct network *network)
{
    if (network->state)
        network->model->destroy(network);
    if (network->routing)
        routing_free(network->routing);
    topology_free(network->topology);
    ledger_clear(&network->ledger);
    g_free(network->barrier_units);
    g_free(network->port_turns);
    g_free(network);
}

static uint8_t take_port(const struct network *network, uint8_t *turn)
{
    return network->wire.node_ports > 1 ? *turn = (*turn + 1) % network->wire.node_ports : 0;
}

static void inject(struct event *event)
{
    struct parcel *parcel = OWNER(event, struct parcel, event);
    struct network *network = parcel->network;
    parcel->entry = take_port(network, &network->port_turns[parcel->from].entry);
    parcel->exit = take_port(network, &network->port_turns[parcel->to].exit);
    network->model->inject(network, parcel);
}

void network_send(struct network *network, struct parcel *parcel, time_ns when)
{
    parcel->network = network;
    parcel->sent_ns = when;
    parcel->bytes_left = parcel->bytes;
    parcel->event.fire = inject;
    if (when == network->clock->now)
        inject(&parcel->event);
    else
        clock_schedule(network->clock, &parcel->event, when);
}

void network_links_changed(struct network *network)
{
    if (network->model->links_changed)
        network->model->links_changed(network);
}
