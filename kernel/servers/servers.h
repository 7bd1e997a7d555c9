/* The servers that run on OS PEs. A server NAME declares the parameter servers.NAME, which places it. One
 * that keeps no state between requests may be split into instances, which share its requests by a key. */
#pragma once

#include "kernel/machine.h"

/* Declares the parameter that holds the CPU time of a request. */
#define COST(name, initial, what)                                                                            \
    PARAM(name##_cost, "costs." #name, PARAM_DURATION, initial, "CPU time " what, .most = SECOND)

/* Instances last as long as the machine, so a call under way outlives a move, a split or a merge. */
struct instance {
    struct server server;
    struct node *home; /* it runs on this PE's stand-in */
    int32_t number;    /* among those of its server, from 1 */
    struct service *service;
    time_ns since_ns, busy_before_ns; /* when it came to its PE, and its busy_ns then */
};

struct service {
    GPtrArray *instances; /* the first `active` of them take new requests */
    int32_t active;
    bool can_split;
    GArray *stays; /* where its instances ran before */
};

/* For a part's `create`. Each returns the first instance, which stands for the server, or NULL. */
struct server *server_start(struct machine *machine, const char *name, void *state, GError **error);
struct server *server_start_splittable(struct machine *machine, const char *name, void *state,
                                       GError **error);

/* For a server that starts while the machine runs, on the OS PE that has the fewest. `former` is NULL, or one
 * of that name that was withdrawn, which then comes back. */
struct server *server_add(struct machine *machine, struct server *former, const char *name, void *state);

/* It is no longer listed or found. */
void server_withdraw(struct machine *machine, struct server *server);

/* One of the system's own crashes, and is restarted where it was. Returns how long that takes. */
time_ns server_crash(struct machine *machine, struct server *server);

/* Copies a table of operations, with each cost as this machine's parameters give it. */
void operations_load(struct operation *loaded, const struct operation *table, size_t count,
                     const struct params *params);

/* NAME for its first instance, or NAME.N. NULL if there is none. */
struct server *server_find(const struct machine *machine, const char *name);

/* The active instances, by name and number. Free the array. */
GPtrArray *servers_list(const struct machine *machine);

static inline struct instance *server_instance(const struct server *server)
{
    return OWNER(server, struct instance, server);
}

/* The instance that serves that key. */
static inline struct server *server_pick(const struct server *server, uint32_t key)
{
    const struct service *service = server_instance(server)->service;
    return &((struct instance *)service->instances->pdata[key % service->active])->server;
}

static inline struct node *server_node(const struct server *server)
{
    return OWNER(server->port, struct node, port);
}

/* Requests that were sent already are still served where it was. Both fail without changing anything. */
bool server_move(struct machine *machine, struct server *server, struct node *to, GError **error);

/* Leaves that many instances. New ones go to the OS PEs that have the fewest servers. */
bool server_split(struct machine *machine, struct server *server, int32_t count, GError **error);

/* The name of the server that has worked most on that PE, of those that were there between the two times; or
 * NULL. */
const char *server_busiest_at(const struct machine *machine, const struct node *node, time_ns from,
                              time_ns until);

/* Whether the PE has that queue. */
bool node_has_queue(const struct machine *machine, const struct node *node, enum queue_kind kind);

/* Sends a server a message that has no arguments and no reply. Its `serve` must be serve_notice. */
void server_notify(struct node *from, struct server *server, const struct operation *operation);
void serve_notice(struct server *server, struct rpc *rpc);
