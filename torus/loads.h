/* What each link has carried. Every application has an account of its own, and all other traffic shares one,
 * so a hop is counted once and the machine's load is the sum. */
#pragma once

#include "torus/topology.h"

struct link_load {
    int64_t bytes; /* of payload */
    int64_t flits; /* with the headers */
};

/* It lasts as long as the network. To bound their memory, the oldest are merged into the common one. */
struct link_account {
    struct link_load *loads; /* by link */
    int32_t owner;
};

struct link_ledger {
    int32_t link_count;
    struct link_account common;
    GPtrArray *accounts; /* oldest first */
    unsigned merged;     /* how many of them are */
};

void ledger_init(struct link_ledger *ledger, int32_t link_count);
void ledger_clear(struct link_ledger *ledger);

/* An owner's account, which is opened if it has none or that has been merged. */
struct link_account *ledger_account(struct link_ledger *ledger, int32_t owner);

/* By link. NULL if that owner has no account, or it has been merged. */
const struct link_load *ledger_loads_of(const struct link_ledger *ledger, int32_t owner);

/* By link, of all traffic so far. The caller frees it. */
struct link_load *ledger_total(const struct link_ledger *ledger);
