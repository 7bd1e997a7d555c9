/* The file server assistant, on a rank's own PE: it keeps the rank's descriptors, and turns a system call
 * into a request to the file server. A call lives apart from its rank, so the rank may die at any moment of
 * it. */
#pragma once

#include "kernel/proc/program_app.h"
#include "kernel/servers/file_server.h"
#include "kernel/syscalls/host.h"

/* What the assistants keep for one application. */
struct client {
    struct cleanup cleanup;
    struct assistant *assistant;
    struct world *world;
    GQueue calls;
    struct client_rank {
        GPtrArray *files; /* of struct host_file, by descriptor; NULL until the first */
        char *directory;  /* NULL for the emulator's own */
        bool has_umask;
        mode_t umask;
    } ranks[];
};

struct system_call {
    struct file_request request;
    struct host_call host;
    void (*action)(struct host_call *call);
    struct rank *rank; /* NULL once it is gone */
    struct client *client;
    GList link;
    time_ns start_ns;
    bool under_way, acted;
    enum rpc_status status;

    /* Only for call_send. */
    struct event departure;
    enum file_service service;
    void (*then)(void *owner, int64_t result);
    void *owner;
};

struct client_rank *assistant_state(struct rank *rank);

/* The time that the assistant itself takes for a call. */
void assistant_charge(struct rank *rank);

/* The rest is for the running rank. Fill in `host`, and `request`'s file, offset and bytes. */
struct system_call *call_begin(struct rank *rank);

/* Blocks until the answer is back, and returns the action's result or -EIO. */
int64_t call_make(struct system_call *call, enum file_service service,
                  void (*action)(struct host_call *call));

/* The same without blocking, so an event may use it too. The request leaves at `when`, and `then` is given
 * the result, unless the rank is gone by then. After that the call may be sent again. */
void call_send(struct system_call *call, enum file_service service, void (*action)(struct host_call *call),
               time_ns when, void (*then)(void *owner, int64_t result), void *owner);

/* For a call to another server than the file server: once `request.rpc` is sent, blocks until `status` is
 * set.
 */
void call_await(struct system_call *call);

/* Frees the call and returns `result`. Under --strace it shows the call, as `format` spells it. */
G_GNUC_PRINTF(3, 4) int64_t call_end(struct system_call *call, int64_t result, const char *format, ...);
