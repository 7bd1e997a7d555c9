/* The packet server, through which all traffic with the I/O nodes passes. */
#include "kernel/servers/io_nodes.h"
#include "kernel/servers/servers.h"

PARAM(place, "servers.packet", PARAM_TEXT, "os:5", "Where the packet server runs; a list splits it");
COST(packet_send, "100us", "at the packet server to pass a request to an I/O node");
COST(packet_receive, "150us", "at the packet server for each packet from an I/O node");

enum { SEND, NETWORK, RECEIVE, OPERATIONS };

struct packet_server {
    struct server *server;
    struct io *io;
    struct operation operations[OPERATIONS];
};

static void send_out(struct server *server, struct transfer *transfer)
{
    struct packet_server *packets = server->state;
    transfer->packet_server = server;
    transfer->packet_done = &packets->operations[RECEIVE];
    io_submit(packets->io, transfer);
}

static void serve_send(struct server *server, struct rpc *rpc)
{
    send_out(server, transfer_of(rpc));
}

static void serve_network(struct server *server, struct rpc *rpc)
{
    send_out(server, &OWNER(rpc, struct network_request, rpc)->transfer);
}

static void serve_receive(G_GNUC_UNUSED struct server *server, struct rpc *rpc)
{
    struct transfer *transfer = transfer_of(rpc);
    struct port *here = rpc->port;
    if (transfer->disk == NO_DISK)
        rpc_reply(transfer->request);
    else
        rpc_post(here, transfer->disk_server->port,
                 transfer_step(transfer, transfer->disk_server, transfer->disk_done, QUEUE_IO_DONE));
}

static const struct operation operations[OPERATIONS] = {
    [SEND] = {"packet send", 0, serve_send, "costs.packet_send"},
    [NETWORK] = {"packet network", 0, serve_network, "costs.packet_send"},
    [RECEIVE] = {"packet receive", 0, serve_receive, "costs.packet_receive"},
};

void packet_server_take(struct packet_server *packets, struct port *from, struct transfer *transfer)
{
    struct server *server = server_pick(packets->server, transfer->disk);
    rpc_post(from, server->port, transfer_step(transfer, server, &packets->operations[SEND], QUEUE_SERVER));
}

void packet_server_call(struct packet_server *packets, struct port *from, struct network_request *request)
{
    struct rpc *rpc = &request->rpc;
    struct transfer *transfer = &request->transfer;
    transfer->request = rpc;
    transfer->disk = NO_DISK;
    rpc->server = server_pick(packets->server, transfer->key);
    rpc->operation = &packets->operations[NETWORK];
    rpc->buffer_bytes = transfer->bytes;
    *(transfer->writes ? &rpc->request_bytes : &rpc->reply_bytes) = transfer->bytes;
    rpc_call(from, rpc);
}

static void hear(struct machine *machine, void *state, const struct notice *notice)
{
    if (notice->kind == NOTICE_SETTINGS_CHANGED)
        operations_load(((struct packet_server *)state)->operations, operations, OPERATIONS, machine->params);
}

static bool create(struct machine *machine, void *state, GError **error)
{
    struct packet_server *packets = state;
    operations_load(packets->operations, operations, OPERATIONS, machine->params);
    packets->io = machine_part(machine, "io");
    packets->server = server_start_splittable(machine, "packet", packets, error);
    return packets->server != NULL;
}

MACHINE_PART(packet, "packet", -30, sizeof(struct packet_server), create, hear);
