/* The file server: the part "file". It answers calls about names itself, and sends data on to the disks. */
#pragma once

#include "kernel/servers/transfer.h"

enum file_service {
    FILE_OPEN,
    FILE_CLOSE,
    FILE_STAT,
    FILE_CHANGE,
    FILE_READ,
    FILE_WRITE,
    FILE_PIPE,
    FILE_SERVICES
};

/* One request carries at most this much, which is also what one disk holds of a file in a row. */
enum { FILE_STRIPE_BYTES = 1 << 20 };

struct file_request {
    struct rpc rpc; /* set `queue` and `done` */
    uint32_t file;  /* chooses the instance of a split server, and the file's first disk */
    int64_t offset, bytes;
    /* What the call does to the host's files, in a turn of the server's PE; NULL where only its cost matters.
     * A read acts first, and lowers `bytes` to what it found. A write acts once the disk has the data. */
    void (*act)(struct file_request *request, struct pe *pe);
    struct transfer transfer; /* its `error` tells why data could not be moved */
};

struct file_server;

void file_server_call(struct file_server *files, struct port *from, struct file_request *request,
                      enum file_service service);
