/* A synthetic process: one that makes a given number of real calls to the servers, and computes for a given
 * time, on a command PE. It runs no program and touches no host file. */
#pragma once

#include "kernel/proc/table.h"
#include "pe/random.h"

/* What one process does. */
struct synthetic_work {
    int64_t commands, file_calls; /* the latter for each command */
    time_ns cpu_ns;
    int64_t reads, writes, block_bytes;
    int64_t nice;
    int64_t interface; /* an enum interface_kind, for network traffic */
    int64_t burst;     /* the most like calls that travel as one */
};

/* How many times it goes through its steps. */
int64_t synthetic_rounds(const struct synthetic_work *work);

/* Like processes, and their account. Set the first six fields. */
struct synthetic_group {
    struct machine *machine;
    const char *name;
    const struct synthetic_work *work;
    bool uses_network;     /* its reads and writes go to a network, not to files */
    struct random *random; /* chooses its files */
    /* One has left the table. `due_ns` is as it was started with. */
    void (*ended)(struct synthetic_group *group, bool completed, time_ns due_ns);

    int64_t calls, failed_calls;
    bool deadlocked; /* one of its calls met a deadlock of the queues */
    struct gpm *gpm;
    struct file_server *files;
    struct packet_server *packets;
};

void synthetic_start(struct synthetic_group *group, struct node *node, time_ns due_ns);

/* Ends all of the group's. */
void synthetic_kill(struct synthetic_group *group);
