/* The disk server, which knows on which disk a block is. */
#include "kernel/servers/io_nodes.h"
#include "kernel/servers/servers.h"

PARAM(place, "servers.disk", PARAM_TEXT, "os:4", "Where the disk server runs; a list splits it");
COST(disk_start, "100us", "at the disk server to start a read or write");
COST(disk_done, "50us", "at the disk server to finish one");

enum { START, DONE, OPERATIONS };

struct disk_server {
    struct server *server;
    struct packet_server *packets;
    const struct io *io;
    struct operation operations[OPERATIONS];
};

static void serve_start(struct server *server, struct rpc *rpc)
{
    struct disk_server *disks = server->state;
    struct transfer *transfer = transfer_of(rpc);
    transfer->disk = (int32_t)(transfer->key % disks->io->disk_count);
    transfer->disk_server = server;
    transfer->disk_done = &disks->operations[DONE];
    packet_server_take(disks->packets, rpc->port, transfer);
}

static void serve_done(G_GNUC_UNUSED struct server *server, struct rpc *rpc)
{
    struct transfer *transfer = transfer_of(rpc);
    struct port *here = rpc->port;
    rpc_post(here, transfer->request->port,
             transfer_step(transfer, transfer->request->server, transfer->file_done, QUEUE_IO_DONE));
}

static const struct operation operations[OPERATIONS] = {
    [START] = {"disk start", 0, serve_start, "costs.disk_start"},
    [DONE] = {"disk done", 0, serve_done, "costs.disk_done"},
};

void disk_server_take(struct disk_server *disks, struct port *from, struct transfer *transfer)
{
    struct server *server = server_pick(disks->server, transfer->key % disks->io->disk_count);
    rpc_post(from, server->port, transfer_step(transfer, server, &disks->operations[START], QUEUE_SERVER));
}

static void hear(struct machine *machine, void *state, const struct notice *notice)
{
    if (notice->kind == NOTICE_SETTINGS_CHANGED)
        operations_load(((struct disk_server *)state)->operations, operations, OPERATIONS, machine->params);
}

static bool create(struct machine *machine, void *state, GError **error)
{
    struct disk_server *disks = state;
    operations_load(disks->operations, operations, OPERATIONS, machine->params);
    disks->io = machine_part(machine, "io");
    disks->packets = machine_part(machine, "packet");
    disks->server = server_start_splittable(machine, "disk", disks, error);
    return disks->server != NULL;
}

MACHINE_PART(disk, "disk", -20, sizeof(struct disk_server), create, hear);
