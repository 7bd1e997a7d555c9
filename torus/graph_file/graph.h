/* A graph as a file describes it. Each format's reader takes a line at a time, and names routers, nodes and
 * cables; graph.c checks the whole and builds the topology. */
#pragma once

#include "torus/topology.h"

enum { MOST_GRAPH_ROUTERS = 4096, MOST_WIDTH = 64, LONGEST_GRAPH_LINE = 1 << 20 };

struct vertex {
    char *name;
    int line;              /* that first names it */
    int32_t number;        /* in the order of the file at first, and then in the topology */
    int32_t cycles;        /* a node's: of its cable */
    struct vertex *router; /* a node's, or NULL */
};

struct vertices {
    GPtrArray *list;
    GHashTable *by_name;
};

struct cable {
    struct vertex *ends[2];
    int32_t cycles[2]; /* from each end */
    double width;
};

struct graph {
    struct vertices routers, nodes;
    GArray *cables;
    int line;
};

/* The one of that name, which is added if it is new. NULL if the name is bad or they are too many. */
struct vertex *graph_router(struct graph *graph, const char *name, GError **error);
struct vertex *graph_node(struct graph *graph, const char *name, GError **error);

bool graph_attach(struct vertex *node, struct vertex *router, int32_t cycles, GError **error);
bool graph_join(struct graph *graph, struct cable cable, GError **error);

/* The lines are valid UTF-8, with no space at their ends. An error is about the line graph->line. */
bool anynet_read(struct graph *graph, char **lines, GError **error);
bool slurm_topology_read(struct graph *graph, char **lines, GError **error);
bool edge_list_read(struct graph *graph, char **lines, GError **error);

/* The words of a line, up to a # that starts a comment. */
char **graph_words(const char *line);
