/* Where a program's time goes. Nothing marks the end of a call: what a rank computes is counted, so whatever
 * else passes between one call and the next belongs to the first. Watching changes no result. */
#pragma once

#include "ipc/world.h"

struct call_account {
    const char *name;
    bool system; /* rather than communication */
    int64_t calls;
    time_ns spent_ns;
};

/* How many collectives of one kind ran by one algorithm. The names are constants. */
struct algorithm_use {
    const char *collective, *algorithm;
    int64_t count;
};

/* Times are sums over the ranks. */
struct profile {
    time_ns compute_ns;
    GHashTable *accounts;
    GArray *algorithms; /* of struct algorithm_use, in the order of first use; NULL at first */
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);

/* Of struct call_account, most time first. Free only the array. */
GPtrArray *profile_accounts(const struct profile *profile);

/* The running rank begins a call, or with NULL is known to be computing. Also reports spans to the tracer. */
void profile_enter(struct rank *rank, const char *call, bool system);

/* The rank has ended, or is about to be destroyed. Does nothing the second time, or without a profile. */
void profile_close(struct rank *rank);
