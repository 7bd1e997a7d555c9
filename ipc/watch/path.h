/* A path through a run: what one moment of one rank had to wait for, back to the start, without a gap.
 *
 * It is a list from its last part backwards. Paths share their beginnings, and a part is freed when nothing
 * leads back to it, so only those that may yet be critical take memory. NULL is the empty path. */
#pragma once

#include "pe/clock.h"

/* A call, at one place in the program. */
struct site_account;

/* The rank that a path was on at each of some evenly spaced moments, the first of which is its start. */
struct path_samples {
    time_ns start_ns, gap_ns;
    int32_t count;
    int32_t ranks[];
};

struct path {
    struct path *before;
    struct site_account *site; /* the call that it is in, or that ends its computing; or NULL */
    time_ns length_ns, end_ns;
    time_ns ready_ns; /* when the last rank on it began the call that it is in */
    int32_t rank, references, depth;
    bool computes;
    bool is_summed; /* the path grew too long, and like parts were added up, so their order is lost */
    struct path_samples *samples; /* on the last of the sums: what is left of that order */
};

struct path *path_hold(struct path *path);
void path_release(struct path *path);

/* A new reference, to `before` followed by `part`, which runs from that one's end to its own `end_ns`. */
struct path *path_extend(struct path *before, struct path part);

/* Of struct path: the parts in order, or if any is summed, all summed and longest first. */
GArray *path_parts(const struct path *path);

/* Of a path that is not empty. Free it with g_free. */
struct path_samples *path_sample(const struct path *path);
