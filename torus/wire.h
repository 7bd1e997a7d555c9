/* The figures of links and routers that both network models share. */
#pragma once

#include "pe/params.h"
#include "torus/topology.h"

struct wire {
    double cycle_ns;
    int32_t hop_cycles;
    int32_t flit_bytes, data_flits, header_flits; /* a link carries one flit a cycle */
    int32_t node_ports;
    double node_ns_per_byte, port_ns_per_byte; /* how fast a PE can feed or drain the network, and one port */
};

struct wire wire_read(const struct params *params);

/* Whether a PE's sending and receiving share its bandwidth. */
bool wire_shares_port(const struct params *params, const struct topology *topology);

/* The flits that carry that much payload, headers included. */
static inline int64_t wire_flits(const struct wire *wire, int32_t bytes)
{
    int32_t data = (bytes + wire->flit_bytes - 1) / wire->flit_bytes;
    int32_t packets = MAX(1, (data + wire->data_flits - 1) / wire->data_flits);
    return data + (int64_t)packets * wire->header_flits;
}
