#include "kernel/servers/io_nodes.h"

#include "kernel/faults/network_faults.h"
#include "kernel/servers/raid.h"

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

PARAM(capacity, "io.disk_capacity", PARAM_SIZE, "9G", "What a disk holds", .least = 1024);
PARAM(group_size, "io.raid_group", PARAM_INTEGER, "8",
      "Disks in a RAID-5 group, one disk's worth of it parity", .least = 2, .most = 64);
PARAM(ethernets, "io.ethernets", PARAM_INTEGER, "2", "Ethernet interfaces", .least = 1, .most = 1024);
PARAM(fddis, "io.fddis", PARAM_INTEGER, "4", "FDDI interfaces", .least = 1, .most = 1024);
PARAM(hippis, "io.hippis", PARAM_INTEGER, "1", "HIPPI interfaces", .least = 1, .most = 1024);
PARAM(tapes, "io.tapes", PARAM_INTEGER, "4", "Tape drives", .least = 1, .most = 1024);
PARAM(ethernet_bandwidth, "io.ethernet_bandwidth", PARAM_NUMBER, "1.25", "MB/s through an Ethernet",
      .least = 1);
PARAM(fddi_bandwidth, "io.fddi_bandwidth", PARAM_NUMBER, "12.5", "MB/s through an FDDI interface",
      .least = 1);
PARAM(hippi_bandwidth, "io.hippi_bandwidth", PARAM_NUMBER, "100", "MB/s through a HIPPI interface",
      .least = 1);
PARAM(tape_bandwidth, "io.tape_bandwidth", PARAM_NUMBER, "9", "MB/s to or from a tape drive", .least = 1);

const char *const disk_state_names[] = {"up", "dead", "rebuilding"};

static const struct {
    const char *name;
    const struct param *count, *bandwidth;
} interface_kinds[INTERFACE_KINDS] = {[INTERFACE_ETHERNET] = {"ethernet", &ethernets, &ethernet_bandwidth},
                                      [INTERFACE_FDDI] = {"fddi", &fddis, &fddi_bandwidth},
                                      [INTERFACE_HIPPI] = {"hippi", &hippis, &hippi_bandwidth},
                                      [INTERFACE_TAPE] = {"tape", &tapes, &tape_bandwidth}};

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

time_ns device_use(struct device *device, time_ns from, time_ns length)
{
    device->busy_ns += length;
    return device->free_ns = MAX(from, device->free_ns) + length;
}

/* Returns when the device is through with the transfer. */
static time_ns occupy(struct device *device, const struct transfer *transfer, const char *work, time_ns from,
                      double call_ns)
{
    time_ns length = llround(call_ns) * rpc_count(transfer->request), end = device_use(device, from, length);
    note_waypoint(transfer, work, end - length - from, length);
    return end;
}

static time_ns use_disks(const struct transfer *transfer, time_ns from)
{
    const struct io *io = transfer->io;
    struct disk *own = &io->disks[transfer->disk];
    double call_ns = (double)io->seek_ns + (double)transfer->bytes * io->disk_ns_per_byte;
    if (own->state == DISK_UP)
        return occupy(&own->device, transfer, "disk", from, call_ns);
    struct raid_group group = raid_group_of(io, transfer->disk);
    time_ns end = from, length = llround(call_ns) * rpc_count(transfer->request);
    for (struct disk *disk = io->disks + group.first; group.count--; disk++) {
        time_ns free_ns = disk == own ? from : device_use(&disk->device, from, length);
        end = MAX(end, free_ns);
    }
    note_waypoint(transfer, "rest of the RAID group", MAX(0, end - length - from), length);
    return end;
}

static bool group_has_failed(const struct io *io, int32_t disk)
{
    struct raid_group group = raid_group_of(io, disk);
    return raid_disks_out(io, group) > MIN(1, group.count - 1);
}

/* Its number among all the interfaces. */
static int32_t interface_of(const struct transfer *transfer)
{
    const int32_t *first = &transfer->io->first_interface[transfer->interface];
    return first[0] + (int32_t)(transfer->key % (uint32_t)(first[1] - first[0]));
}

static time_ns use_interface(const struct transfer *transfer, time_ns from)
{
    struct interface *interface = &transfer->io->interfaces[interface_of(transfer)];
    interface->requests += rpc_count(transfer->request);
    interface->bytes += rpc_count(transfer->request) * transfer->bytes;
    return occupy(&interface->device, transfer, interface->kind, from,
                  (double)transfer->bytes * interface->ns_per_byte);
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
        end = use_disks(transfer, end);
    else if (transfer->interface)
        end = use_interface(transfer, end);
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
    bool has_disk = transfer->disk != NO_DISK;
    transfer->path = find_path(io, has_disk              ? (uint32_t)transfer->disk
                                   : transfer->interface ? (uint32_t)interface_of(transfer)
                                                         : transfer->key);
    if (!transfer->path || !port_is_open(from) || (has_disk && group_has_failed(io, transfer->disk))) {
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
    for (int32_t i = 0; i < io->node_count; i++) {
        if (io->nodes[i].gateway == gateway)
            return &io->nodes[i];
    }
    ptrdiff_t index = gateway->pe->number - (io->machine->count - io->node_count);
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

static void load_rates(struct io *io)
{
    const struct params *params = io->machine->params;
    io->node_ns_per_byte = 1000 / params_number(params, "io.node_bandwidth");
    io->disk_ns_per_byte = 1000 / params_number(params, "io.disk_bandwidth");
    io->seek_ns = params_integer(params, "io.seek");
    io->timeout_ns = params_integer(params, "io.timeout");
    for (int kind = INTERFACE_ETHERNET; kind < INTERFACE_KINDS; kind++) {
        for (int32_t i = io->first_interface[kind]; i < io->first_interface[kind + 1]; i++) {
            io->interfaces[i].kind = interface_kinds[kind].name;
            io->interfaces[i].unit = i - io->first_interface[kind];
            io->interfaces[i].ns_per_byte =
                1000 / params_number(params, interface_kinds[kind].bandwidth->name);
        }
    }
}

/* Evenly over the PEs below the highest, whose numbers are taken as other names of the nodes. */
static struct node *gateway_of(const struct io *io, int32_t index)
{
    int64_t below = io->machine->count - io->node_count;
    return &io->machine->nodes[below < io->node_count ? below + index
                                                      : (2 * index + 1) * below / 2 / io->node_count];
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
                      .group_size = (int32_t)params_integer(params, "io.raid_group"),
                      .disk_capacity_bytes = params_integer(params, "io.disk_capacity"),
                      .packet_bytes = params_integer(params, "io.packet")};
    io->disks = g_new0(struct disk, io->disk_count);
    io->capacity_bytes = raid_capacity_bytes(io);
    for (int kind = INTERFACE_ETHERNET; kind < INTERFACE_KINDS; kind++)
        io->first_interface[kind + 1] =
            io->first_interface[kind] + (int32_t)params_integer(params, interface_kinds[kind].count->name);
    io->interfaces = g_new0(struct interface, io->first_interface[INTERFACE_KINDS]);
    load_rates(io);
    for (int32_t i = 0; i < io->node_count; i++) {
        struct io_node *node = &io->nodes[i];
        node->gateway = gateway_of(io, i);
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
    for (int32_t i = 0; notice->kind == NOTICE_REPAIR_ALL && i < io->disk_count; i++) {
        if (io->disks[i].state == DISK_DEAD)
            raid_repair_disk(io, i);
    }
    if (notice->kind == NOTICE_SHUTDOWN)
        raid_stop_rebuilding(io);
    if (notice->kind == NOTICE_SETTINGS_CHANGED)
        load_rates(io);
}

static void destroy(G_GNUC_UNUSED struct machine *machine, void *state)
{
    struct io *io = state;
    for (int32_t i = 0; i < io->node_count; i++)
        port_close(&io->nodes[i].port);
    g_free(io->nodes);
    g_free(io->disks);
    g_free(io->interfaces);
}

MACHINE_PART(io_part, "io", -40, sizeof(struct io), create, hear, destroy);
