/* I/O nodes, with their disks, network interfaces and tape drives: the part "io". The nodes are spread evenly
 * over the torus. Each hangs off the gateway of one PE's router, and needs nothing of that PE's CPU. Disk D
 * is reached through node D mod N, or else the next. */
#pragma once

#include "kernel/servers/transfer.h"

/* Serves one transfer at a time, in the order of arrival. */
struct device {
    time_ns free_ns, busy_ns;
};

/* Gives the device that much to do, from that time or once it is free. Returns when it is through. */
time_ns device_use(struct device *device, time_ns from, time_ns length);

enum disk_state { DISK_UP, DISK_DEAD, DISK_REBUILDING };
extern const char *const disk_state_names[];

struct disk {
    struct device device;
    enum disk_state state;
    struct io *io;
    struct event rebuild;
    int64_t rebuilt_bytes;
};

/* A network interface or a tape drive. */
struct interface {
    struct device device;
    const char *kind;
    int32_t unit; /* among those of its kind */
    double ns_per_byte;
    int64_t requests, bytes;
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
    struct disk *disks;
    struct interface *interfaces;
    int32_t first_interface[INTERFACE_KINDS + 1]; /* by kind; the last is their count */
    int32_t group_size;
    int64_t disk_capacity_bytes, capacity_bytes, used_bytes;
    int32_t node_count, disk_count;
    double node_ns_per_byte, disk_ns_per_byte;
    time_ns seek_ns, timeout_ns;
    int64_t packet_bytes;
};

/* From the packet server. It comes back there as packets, or fails with EIO if both of its paths are down. */
void io_submit(struct io *io, struct transfer *transfer);

/* NULL if that PE has no gateway. The N highest physical PEs also stand for the N nodes, in order. */
struct io_node *io_node_at(const struct io *io, const struct node *gateway);

/* Its gateway is up, and its router is not cut off from the torus. */
bool io_node_is_usable(const struct io *io, const struct io_node *node);

/* What was under way through a gateway that goes down is sent again after io.timeout. Logs the change. */
void io_set_down(struct io *io, struct io_node *node, bool down);

/* The disks that have no path left. */
int32_t io_disks_cut_off(const struct io *io);
