/* Where a program's time goes. Nothing marks the end of a call: what a rank computes is counted, so whatever
 * else passes between one call and the next belongs to the first.
 *
 * Each rank has the path that led to where it is. One that is woken by a message takes over the message's
 * path, so that of the last rank to end is the critical path. */
#pragma once

#include "ipc/watch/timeline.h"
#include "ipc/watch/watch.h"

/* Times and counts are sums over the ranks. */
struct site_account {
    const char *name; /* of the call; NULL for a place at which computing was sampled */
    site_offset site;
    const char *place; /* NULL until profile_name_places */
    bool system;       /* rather than communication */
    int64_t calls, sent_bytes;
    time_ns spent_ns;
    time_ns wait_ns; /* the part of that before the rank that it waited for had begun its own call */
};

struct pair_account {
    int32_t from, to;
    int64_t messages, bytes;
};

/* How many collectives of one kind ran by one algorithm. The names are constants. */
struct algorithm_use {
    const char *collective, *algorithm;
    int64_t count;
};

struct rank_account {
    time_ns compute_ns, communication_ns, wait_ns, system_ns;
    int64_t sent_bytes;
    struct timeline timeline;

    struct site_account *call; /* that it may still be in */
    int32_t peer, tag;         /* of that call's latest message, or -1 */
    time_ns seen_ns, seen_computed_ns, sampled_computed_ns, blocked_ns;
    struct path *path;
    bool is_closed;
};

struct profile {
    int32_t size;
    time_ns start_ns;
    GHashTable *site_table, *pair_table;
    GPtrArray *sites, *pairs; /* the same, in the order of their first use */
    struct path *cause;       /* of the message that is being delivered, or NULL */
    GArray *algorithms;       /* of struct algorithm_use, in the order of first use; NULL at first */
    struct rank_account ranks[];
};

/* For ranks that start at that time. */
struct profile *profile_new(int32_t size, time_ns start_ns);
void profile_free(struct profile *profile);

/* Closes every rank's account, and names the places. Call it before the world is destroyed. */
void profile_name_places(struct profile *profile, struct world *world);

/* That of the last rank to end, which is returned too. */
const struct path *profile_critical_path(const struct profile *profile, int32_t *last);

/* The rest is for watch.c, which says when. Spans go to the tracer too. */
void profile_enter(struct profile *profile, struct rank *rank, const char *call, bool system);
void profile_sample(struct profile *profile, struct rank *rank);
void profile_wake(struct profile *profile, const struct rank *rank);
void profile_meeting(struct profile *profile, const struct world *world);
void profile_data(struct profile *profile, const struct rank *from, int32_t to, int64_t bytes);

/* Does nothing the second time. */
void profile_close(struct profile *profile, struct rank *rank);

/* A new reference, to the path of a message that the rank sends then. */
struct path *profile_path_to_send(const struct profile *profile, const struct rank *rank, time_ns when);
