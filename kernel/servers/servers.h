/* The servers that run on OS PEs. A server NAME declares the parameter servers.NAME, which places it. */
#pragma once

#include "kernel/machine.h"

struct instance {
    struct server server;
    struct node *home; /* it runs on this PE's stand-in */
};

/* For a part's `create`. The machine owns the instance. */
struct server *server_start(struct machine *machine, const char *name, void *state, GError **error);

/* The first instance of that name, or NULL. */
struct server *server_find(const struct machine *machine, const char *name);

static inline struct node *server_node(const struct server *server)
{
    return OWNER(server->port, struct node, port);
}
