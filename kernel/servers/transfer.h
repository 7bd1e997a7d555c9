/* Data on its way between a server and a device. It is one message at a time, handed on like this:
 *
 *   file server -> disk server -> packet server -> I/O node and disk
 *   file server <- disk server <- packet server <-'
 *
 * Going down it waits in server-to-server queues; coming back, in the packet queue and then in I/O done.
 * Network traffic starts at the packet server. */
#pragma once

#include "kernel/machine.h"

enum { NO_DISK = -1 };

/* Where traffic that is for no disk leaves the machine. With none named, only the I/O node limits it. */
enum interface_kind {
    INTERFACE_NONE,
    INTERFACE_ETHERNET,
    INTERFACE_FDDI,
    INTERFACE_HIPPI,
    INTERFACE_TAPE,
    INTERFACE_KINDS
};
#define INTERFACE_NAMES "none|ethernet|fddi|hippi|tape"

struct transfer {
    struct rpc *request; /* accepted, and answered when this is over; its count and trail apply here too */
    int64_t bytes;       /* of one call */
    bool writes;
    uint32_t key; /* chooses the disk, or the I/O node of network traffic */
    int error;    /* 0, EIO, or EDEADLK for a deadlock of the queues */
    enum interface_kind interface;

    /* Where it goes on its way back. */
    const struct operation *file_done, *disk_done, *packet_done;
    struct server *disk_server, *packet_server;

    int32_t disk;
    struct rpc step;

    /* The I/O nodes' own. */
    struct io *io;
    struct io_node *path;
    int32_t path_faults; /* as of setting out */
    struct message outward;
    struct event timer;
};

static inline struct transfer *transfer_of(struct rpc *step)
{
    return OWNER(step, struct transfer, step);
}

/* Makes the next message; if that is lost, the transfer fails. Post it with rpc_post. */
struct rpc *transfer_step(struct transfer *transfer, struct server *to, const struct operation *operation,
                          enum queue_kind queue);

/* Answers the request with that error. */
void transfer_fail(struct transfer *transfer, int error);

/* The parts "disk" and "packet". Each of these takes the transfer from a server at that port. */
struct disk_server;
struct packet_server;
void disk_server_take(struct disk_server *disks, struct port *from, struct transfer *transfer);
void packet_server_take(struct packet_server *packets, struct port *from, struct transfer *transfer);

/* A process's own call to the packet server. Set the rpc's `queue` and `done`, and the transfer's `bytes`,
 * `writes` and `key`. */
struct network_request {
    struct rpc rpc;
    struct transfer transfer;
};
void packet_server_call(struct packet_server *packets, struct port *from, struct network_request *request);
