#include "kernel/servers/io_nodes.h"

#include "kernel/faults/network_faults.h"

#include <errno.h>
#include <math.h>

PARAM(nodes, "io.nodes", PARAM_INTEGER, "auto", "I/O nodes; auto is 1 for 64 PEs, at least 2", .least = 1,
      .most = 1 << 16);
PARAM(disks, "io.disks", PARAM_INTEGER, "auto", "Disks; auto is 13 for each I/O node", .least = 1,
      .most = 1 << 20);
PARAM(node_bandwidth, "io.node_bandwidth", PARAM_NUMBER, "100", "MB/s through an I/O node", .least = 1);
PARAM(disk_bandwidth, "io.disk_bandwidth", PARAM_NUMBER, "10", "MB/s to or from a disk", .least = 1);
PARAM(seek, "io.seek", PARAM_DURATION, "8ms", "What a disk takes for each request, beside the data",
      .most = SECOND);
PARAM(timeout, "io.timeout", PARAM_DURATION, "100ms", "Until a request lost with a gateway is sent again");
PARAM(packet, "io.packet", PARAM_SIZE, "8K", "The data that one packet of an I/O node carries or confirms",
      .least = 512);

enum { HEADER_BYTES = 128, PES_A_NODE = 64, DISKS_A_NODE = 13 };

static struct clock *clock_of(const struct transfer *transfer)
{
    return transfer->io->machine->clock;
}

bool io_node_is_usable(const struct io *io, const struct io_node *node)
{
    const struct machine *machine = io->machine;
    return !node->down && !(machine->network->topology->faults && machine_is_cut_off(machine, node->gateway));
}

static struct io_node *find_path(const struct io *io, uint32_t device)
{
    struct io_node *first = &io->nodes[device % io->node_count];
    struct io_node *second = &io->nodes[(device % io->node_count + 1) % io->node_count];
    return io_node_is_usable(io, first) ? first : io_node_is_usable(io, second) ? second : NULL;
}

static void resend(struct event *event)
{
    struct transfer *transfer = OWNER(event, struct transfer, timer);
    io_submit(transfer->io, transfer);
}

static void note_waypoint(const struct transfer *transfer, const char *work, time_ns waited_ns,
                          time_ns served_ns)
{
    struct waypoint waypoint = {
        transfer->path->gateway->pe->number, "gateway", work, 1, waited_ns, served_ns};
    if (transfer->request->trail)
        g_array_append_val(transfer->request->trail, waypoint);
}

/* If its gateway has been down since it set out, it is lost, and will be sent again. */
static bool is_lost(struct transfer *transfer)
{
    if (transfer->path->faults == transfer->path_faults)
        return false;
    note_waypoint(transfer, "lost, sent again", transfer->io->timeout_ns, 0);
    transfer->timer.fire = resend;
    clock_schedule(clock_of(transfer), &transfer->timer, clock_of(transfer)->now + transfer->io->timeout_ns);
    return true;
}

static void send_packets(struct event *event)
{
    struct transfer *transfer = OWNER(event, struct transfer, timer);
    if (is_lost(transfer))
        return;
    struct io_node *node = transfer->path;
    int64_t calls = rpc_count(transfer->request), packet_bytes = transfer->io->packet_bytes;
    node->requests += calls;
    node->bytes += calls * transfer->bytes;
    struct rpc *step = transfer_step(transfer, transfer->packet_server, transfer->packet_done, QUEUE_PACKET);
    step->count = calls * MAX(1, (transfer->bytes + packet_bytes - 1) / packet_bytes);
    step->request_bytes = transfer->writes ? 0 : transfer->bytes;
    rpc_post(&node->port, transfer->packet_server->port, step);
}

/* Returns when the device is through with the transfer. */
static time_ns occupy(struct device *device, const struct transfer *transfer, const char *work, time_ns from,
                      double call_ns)
{
    time_ns start = MAX(from, device->free_ns), length = llround(call_ns) * rpc_count(transfer->request);
    device->busy_ns += length;
    note_waypoint(transfer, work, start - from, length);
    return device->free_ns = start + length;
}

static void arrive(struct message *message, G_GNUC_UNUSED struct endpoint *to)
{
    struct transfer *transfer = OWNER(message, struct transfer, outward);
    if (is_lost(transfer))
        return;
    const struct io *io = transfer->io;
    double bytes = (double)transfer->bytes;
    time_ns end = occupy(&transfer->path->channel, transfer, "I/O node", clock_of(transfer)->now,
                         bytes * io->node_ns_per_byte);
    if (transfer->disk != NO_DISK)
        end = occupy(&io->disks[transfer->disk], transfer, "disk", end,
                     (double)io->seek_ns + bytes * io->disk_ns_per_byte);
    transfer->timer.fire = send_packets;
    clock_schedule(clock_of(transfer), &transfer->timer, end);
}

static void dropped(struct message *message)
{
    transfer_fail(OWNER(message, struct transfer, outward), EIO);
}

void io_submit(struct io *io, struct transfer *transfer)
{
    const struct port *from = transfer->packet_server->port;
    transfer->io = io;
    transfer->path = find_path(io, transfer->disk == NO_DISK ? transfer->key : (uint32_t)transfer->disk);
    if (!transfer->path || !port_is_open(from)) {
        transfer_fail(transfer, EIO);
        return;
    }
    transfer->path_faults = transfer->path->faults;
    transfer->outward =
        (struct message){.parcel.bytes = HEADER_BYTES + (transfer->writes ? transfer->bytes : 0),
                         .deliver = arrive,
                         .drop = dropped};
    transport_send(&from->endpoint, transfer->path->port.endpoint.address, &transfer->outward,
                   io->machine->clock->now);
}

struct io_node *io_node_at(const struct io *io, const struct node *gateway)
{
    ptrdiff_t index = gateway - io->nodes[0].gateway;
    return index >= 0 ? &io->nodes[index] : NULL;
}

void io_set_down(struct io *io, struct io_node *node, bool down)
{
    node->down = down;
    node->faults += down;
    machine_log(io->machine, down ? "fault" : "repair", "the I/O gateway of %s is %s",
                node_name(io->machine, node->gateway).text, down ? "down" : "mended");
}

int32_t io_disks_cut_off(const struct io *io)
{
    int32_t count = 0;
    for (int32_t disk = 0; disk < io->disk_count; disk++)
        count += !find_path(io, disk);
    return count;
}

static bool create(struct machine *machine, void *state, GError **error)
{
    const struct params *params = machine->params;
    int64_t node_count = params_integer(params, "io.nodes"), disk_count = params_integer(params, "io.disks");
    node_count = node_count == PARAM_AUTO ? MAX(2, machine->count / PES_A_NODE) : node_count;
    if (node_count > machine->count) {
        (void)fail(error, "each I/O node needs the gateway of a PE, and there are only %d", machine->count);
        return params_blame(params, "io.nodes", error);
    }
    struct io *io = state;
    *io = (struct io){.machine = machine,
                      .nodes = g_new0(struct io_node, node_count),
                      .node_count = (int32_t)node_count,
                      .disk_count =
                          (int32_t)(disk_count == PARAM_AUTO ? node_count * DISKS_A_NODE : disk_count),
                      .node_ns_per_byte = 1000 / params_number(params, "io.node_bandwidth"),
                      .disk_ns_per_byte = 1000 / params_number(params, "io.disk_bandwidth"),
                      .seek_ns = params_integer(params, "io.seek"),
                      .timeout_ns = params_integer(params, "io.timeout"),
                      .packet_bytes = params_integer(params, "io.packet")};
    io->disks = g_new0(struct device, io->disk_count);
    for (int32_t i = 0; i < io->node_count; i++) {
        struct io_node *node = &io->nodes[i];
        node->gateway = &machine->nodes[machine->count - io->node_count + i];
        port_init(&node->port, machine->transport, node->gateway->pe, params);
        port_open(&node->port);
    }
    return true;
}

static void hear(G_GNUC_UNUSED struct machine *machine, void *state, const struct notice *notice)
{
    struct io *io = state;
    for (int32_t i = 0; notice->kind == NOTICE_REPAIR_ALL && i < io->node_count; i++) {
        if (io->nodes[i].down)
            io_set_down(io, &io->nodes[i], false);
    }
}

static void destroy(G_GNUC_UNUSED struct machine *machine, void *state)
{
    struct io *io = state;
    for (int32_t i = 0; i < io->node_count; i++)
        port_close(&io->nodes[i].port);
    g_free(io->nodes);
    g_free(io->disks);
}

MACHINE_PART(io_part, "io", -40, sizeof(struct io), create, hear, destroy);
