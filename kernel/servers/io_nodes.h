/* I/O nodes and their disks: the part "io". Each node hangs off the gateway of one of the highest-numbered
 * PEs' routers, and needs nothing of that PE's CPU. Disk D is reached through node D mod N, or else the next.
 */
#pragma once

#include "kernel/servers/transfer.h"

/* Serves one transfer at a time, in the order of arrival. */
struct device {
    time_ns free_ns, busy_ns;
};

struct io_node {
    struct port port; /* only sends */
    struct node *gateway;
    struct device channel;
    bool down;
    int32_t faults;
    int64_t requests, bytes;
};

struct io {
    struct machine *machine;
    struct io_node *nodes;
    struct device *disks;
    int32_t node_count, disk_count;
    double node_ns_per_byte, disk_ns_per_byte;
    time_ns seek_ns, timeout_ns;
    int64_t packet_bytes;
};

/* From the packet server. It comes back there as packets, or fails with EIO if both of its paths are down. */
void io_submit(struct io *io, struct transfer *transfer);

/* NULL if that PE has no gateway. */
struct io_node *io_node_at(const struct io *io, const struct node *gateway);

/* Its gateway is up, and its router is not cut off from the torus. */
bool io_node_is_usable(const struct io *io, const struct io_node *node);

/* What was under way through a gateway that goes down is sent again after io.timeout. Logs the change. */
void io_set_down(struct io *io, struct io_node *node, bool down);

/* The disks that have no path left. */
int32_t io_disks_cut_off(const struct io *io);
