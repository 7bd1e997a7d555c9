/* For the builders of topologies. */
#pragma once

#include "torus/topology.h"

/* Refuses more than MOST_NODES nodes or MOST_LINKS directed links. */
bool check_size(const struct topology *topology, int64_t nodes, int64_t links, GError **error);

/* What may follow a node count, as ",NAME=VALUE". `value` holds the default. */
struct shape_option {
    const char *name;
    double least, most, value;
    bool whole;
};

/* Reads "COUNT[,NAME=VALUE]..." into node_count and `options`, which end with a NULL name or are NULL. */
bool parse_count(struct topology *topology, const char *shape, struct shape_option *options, GError **error);

/* Reads the "NAME=VALUE" of each word. */
bool parse_options(const struct topology *topology, char **words, struct shape_option *options,
                   GError **error);

/* Reads "8x8x4" into `size`, which has room for MOST_DIMENSIONS. Returns the dimensions, or 0 on failure. */
int parse_sides(const struct topology *topology, const char *shape, int32_t *size, GError **error);

/* Gives the nodes, in order, `nodes_each` to a router, and makes room for the links. */
bool graph_start(struct topology *topology, int64_t routers, int32_t nodes_each, int64_t links,
                 GError **error);
void graph_add_link(struct topology *topology, router_id from, router_id to);
void graph_add_cable(struct topology *topology, router_id one, router_id other);

/* Sorts the links by router, keeping the order in which each router's were added. */
void graph_finish(struct topology *topology);

/* After graph_finish: a link's speed, for changing it. */
struct link_speed *graph_speed(struct topology *topology, link_id link);

/* Given node_count, dimensions and coordinates, joins the positions that exist in each line. */
bool grid_connect(struct topology *topology, bool wrap, GError **error);

/* A full grid, numbered with the first dimension fastest, from its sides or from "8x8x4". */
bool grid_build(struct topology *topology, const int32_t *size, int dimensions, bool wrap, GError **error);
bool grid_parse(struct topology *topology, const char *shape, bool wrap, GError **error);
