#include "torus/wire.h"

PARAM(mhz, "network.mhz", PARAM_NUMBER, "75", "The routers' clock; a link carries one flit a cycle",
      .least = 1, .most = 100000);
PARAM(hop, "network.hop_cycles", PARAM_INTEGER, "3", "Cycles from one router to the next", .least = 1,
      .most = 10000);
PARAM(flit, "network.flit_bytes", PARAM_INTEGER, "8", "Payload of a data flit", .least = 1, .most = 4096);
PARAM(data, "network.data_flits", PARAM_INTEGER, "8", "Most data flits in a packet", .least = 1,
      .most = 4096);
PARAM(header, "network.header_flits", PARAM_INTEGER, "2", "Header flits in a packet", .least = 1, .most = 64);
PARAM(node, "network.node_bandwidth", PARAM_NUMBER, "340", "MB/s at which a PE feeds or drains the network",
      .least = 1);

PARAM(ports, "network.node_ports", PARAM_INTEGER, "1",
      "Messages that a PE can send at once, and receive; each has an equal part of its bandwidth", .least = 1,
      .most = 8);
PARAM(duplex, "network.node_duplex", PARAM_CHOICE, "auto",
      "Whether a PE has its bandwidth each way (full), or both ways share it (half); auto is half on a T3E's "
      "torus",
      .choices = "auto|full|half");

bool wire_shares_port(const struct params *params, const struct topology *topology)
{
    if (params_is(params, "network.node_duplex", "auto"))
        return g_str_equal(topology->kind->name, "t3e");
    return params_is(params, "network.node_duplex", "half");
}

struct wire wire_read(const struct params *params)
{
    int32_t node_ports = (int32_t)params_integer(params, "network.node_ports");
    double node_ns_per_byte = 1000 / params_number(params, "network.node_bandwidth");
    return (struct wire){
        .cycle_ns = 1000 / params_number(params, "network.mhz"),
        .hop_cycles = (int32_t)params_integer(params, "network.hop_cycles"),
        .flit_bytes = (int32_t)params_integer(params, "network.flit_bytes"),
        .data_flits = (int32_t)params_integer(params, "network.data_flits"),
        .header_flits = (int32_t)params_integer(params, "network.header_flits"),
        .node_ports = node_ports,
        .node_ns_per_byte = node_ns_per_byte,
        .port_ns_per_byte = node_ns_per_byte * node_ports,
    };
}
