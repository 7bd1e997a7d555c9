/* iostat, fault io and repair io. */
#include "kernel/servers/io_nodes.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"

static double busy_share(const struct device *device, time_ns now)
{
    return (double)MAX(0, device->busy_ns - MAX(0, device->free_ns - now)) / (double)MAX(1, now);
}

static json_t *list_interfaces(const struct io *io, time_ns now)
{
    json_t *list = json_array();
    for (int32_t i = 0; i < io->first_interface[INTERFACE_KINDS]; i++) {
        const struct interface *one = &io->interfaces[i];
        json_array_append_new(list, json_pack("{s:s, s:i, s:f, s:I, s:I, s:f}", "kind", one->kind, "unit",
                                              one->unit, "mb_s", 1000 / one->ns_per_byte, "requests",
                                              (json_int_t)one->requests, "bytes", (json_int_t)one->bytes,
                                              "busy", busy_share(&one->device, now)));
    }
    return list;
}

static json_t *list_disks_out(const struct io *io)
{
    json_t *list = json_array();
    for (int32_t i = 0; i < io->disk_count; i++) {
        const struct disk *disk = &io->disks[i];
        double rebuilt =
            disk->state == DISK_DEAD ? 0 : (double)disk->rebuilt_bytes / (double)io->disk_capacity_bytes;
        if (disk->state != DISK_UP)
            json_array_append_new(list, json_pack("{s:i, s:s, s:f}", "disk", i, "state",
                                                  disk_state_names[disk->state], "rebuilt", rebuilt));
    }
    return list;
}

static bool run_iostat(struct call *call, G_GNUC_UNUSED GError **error)
{
    const struct machine *machine = call->session->machine;
    const struct io *io = machine_part(machine, "io");
    time_ns now = machine->clock->now;
    json_t *list = json_array();
    for (int32_t i = 0; i < io->node_count; i++) {
        const struct io_node *node = &io->nodes[i];
        json_array_append_new(list, json_pack("{s:i, s:i, s:s, s:I, s:I, s:f}", "node", i, "pe",
                                              node->gateway->logical, "state",
                                              io_node_is_usable(io, node) ? "up" : "down", "requests",
                                              (json_int_t)node->requests, "bytes", (json_int_t)node->bytes,
                                              "busy", busy_share(&node->channel, now)));
    }
    double sum = 0, most = 0;
    for (int32_t i = 0; i < io->disk_count; i++) {
        sum += busy_share(&io->disks[i].device, now);
        most = MAX(most, busy_share(&io->disks[i].device, now));
    }
    json_object_update_new(call->result, json_pack("{s:o, s:i, s:i, s:f, s:f}", "nodes", list, "disks",
                                                   io->disk_count, "disks_cut_off", io_disks_cut_off(io),
                                                   "disk_busy", sum / io->disk_count, "busiest_disk", most));
    json_object_update_new(call->result,
                           json_pack("{s:I, s:I, s:o, s:o}", "capacity_bytes", (json_int_t)io->capacity_bytes,
                                     "used_bytes", (json_int_t)io->used_bytes, "disks_out",
                                     list_disks_out(io), "interfaces", list_interfaces(io, now)));
    return true;
}

static void show_devices(const json_t *result)
{
    const json_t *one;
    size_t i;
    printf("Files have taken %s of %s.\n", size_text(get_integer(result, "used_bytes")).text,
           size_text(get_integer(result, "capacity_bytes")).text);
    json_array_foreach (json_object_get(result, "disks_out"), i, one) {
        if (g_str_equal(get_text(one, "state"), "dead"))
            printf("Disk %lld is dead.\n", get_integer(one, "disk"));
        else
            printf("Disk %lld is %.1f%% rebuilt.\n", get_integer(one, "disk"),
                   100 * get_number(one, "rebuilt"));
    }
    puts("\nINTERFACE        MB/S       REQUESTS      DATA    BUSY");
    json_array_foreach (json_object_get(result, "interfaces"), i, one)
        printf("%-8s %-4lld %7g  %13s  %8s  %5.1f%%\n", get_text(one, "kind"), get_integer(one, "unit"),
               get_number(one, "mb_s"), count_text(get_integer(one, "requests")).text,
               size_text(get_integer(one, "bytes")).text, 100 * get_number(one, "busy"));
}

static void show_iostat(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *node;
    size_t i;
    puts("I/O NODE  GATEWAY PE  STATE       REQUESTS      DATA    BUSY");
    json_array_foreach (json_object_get(result, "nodes"), i, node)
        printf("%8lld  %10lld  %-5s  %13s  %8s  %5.1f%%\n", get_integer(node, "node"),
               get_integer(node, "pe"), get_text(node, "state"),
               count_text(get_integer(node, "requests")).text, size_text(get_integer(node, "bytes")).text,
               100 * get_number(node, "busy"));
    printf("%lld disks, %lld without a path; %.1f%% busy on average, and %.1f%% at most\n",
           get_integer(result, "disks"), get_integer(result, "disks_cut_off"),
           100 * get_number(result, "disk_busy"), 100 * get_number(result, "busiest_disk"));
    show_devices(result);
}

COMMAND(iostat, "iostat", NULL, "System",
        "The I/O nodes, disks, networks and tapes, and their traffic so far", .run = run_iostat,
        .show = show_iostat);

static bool set_gateway(struct call *call, bool down, GError **error)
{
    struct machine *machine = call->session->machine;
    struct io *io = machine_part(machine, "io");
    const struct node *gateway = parse_pe(machine, call->operands[0], error);
    if (!gateway)
        return false;
    struct pe_name name = node_name(machine, gateway);
    struct io_node *node = io_node_at(io, gateway);
    if (!node)
        return fail(error, "%s has no I/O gateway; 'iostat' lists the %d that have one, such as PE %d",
                    name.text, io->node_count, io->nodes[0].gateway->logical);
    gateway = node->gateway;
    name = node_name(machine, gateway);
    if (node->down == down)
        return fail(error, "the I/O gateway of %s is %s", name.text, down ? "down already" : "not down");
    io_set_down(io, node, down);
    int32_t cut_off = io_disks_cut_off(io);
    set_integer(add_position(call->result, machine, gateway), "pe", gateway->logical);
    set_integer(call->result, "disks_cut_off", cut_off);
    g_autofree char *outlook = cut_off ? g_strdup_printf(" %d disks have no path, and give EIO.", cut_off)
                                       : g_strdup(down ? " Its traffic takes the second path." : "");
    set_message(call, "The I/O gateway of %s is %s.%s", name.text, down ? "down" : "mended", outlook);
    return true;
}

static bool run_fault(struct call *call, GError **error)
{
    return set_gateway(call, true, error);
}

static bool run_repair(struct call *call, GError **error)
{
    return set_gateway(call, false, error);
}

COMMAND(fault_io, "fault io", "PE", "Faults", "Down a PE's I/O gateway",
        "Each disk has a second path, through the next I/O node. 'iostat' shows which PEs have gateways.",
        .run = run_fault, .show = show_message);

COMMAND(repair_io, "repair io", "PE", "Faults", "Mend a PE's I/O gateway", .run = run_repair,
        .show = show_message);
