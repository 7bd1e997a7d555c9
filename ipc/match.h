/* The one matcher, which pairs a rank's receives with the messages that arrive for it. MPI's sends, and the
 * collectives of MPI and of SHMEM, all pass through it.
 *
 * A message takes the oldest receive that fits it, and a receive the oldest message. Both are found by
 * hashing, so the time does not grow with how many are waiting, whatever wildcards are used. */
#pragma once

#include "ipc/chain.h"

enum { MATCH_ANY = INT32_MIN };

struct match_key {
    uint64_t context;
    int32_t source, tag; /* in a receive, either may be MATCH_ANY */
};

/* Which of a key's fields are wild. */
enum { WILD_SOURCE = 1, WILD_TAG = 2, WILD_BOTH = 3, WILD_KINDS };

/* Embedded in a receive. `link.next` is NULL unless it is waiting. */
struct posted {
    struct match_key key;
    struct chain link;
    uint64_t order;
};

/* Embedded in a message. It has a place in one table for each kind of receive that looks for messages. */
struct arrival {
    struct match_key key;
    struct chain links[WILD_KINDS];
};

/* Each bucket is a list, oldest first. */
struct match_table {
    struct chain *buckets, first;
    uint32_t mask, count;
};

struct matcher {
    struct match_table receives;
    uint32_t receive_counts[WILD_KINDS];
    uint64_t posted;
    unsigned in_use; /* a bit for each of `messages`; that of WILD_BOTH is always set */
    struct match_table messages[WILD_KINDS];
};

void matcher_init(struct matcher *matcher);

/* Hands each message that is still waiting to `discard`, which may free it. */
void matcher_destroy(struct matcher *matcher, void (*discard)(struct arrival *message));

/* For a message that arrives: removes and returns the receive that it matches, or NULL. */
struct posted *matcher_take_receive(struct matcher *matcher, const struct match_key *key);

/* For a receive or a probe: the first waiting message that it matches, or the next after `after`; or NULL. */
struct arrival *matcher_find_message(struct matcher *matcher, const struct match_key *key,
                                     const struct arrival *after);

void matcher_add_receive(struct matcher *matcher, struct posted *receive);
void matcher_remove_receive(struct matcher *matcher, struct posted *receive);
void matcher_add_message(struct matcher *matcher, struct arrival *message);
void matcher_remove_message(struct matcher *matcher, struct arrival *message);

static inline bool match_fits(const struct match_key *receive, const struct match_key *message)
{
    return (receive->source == message->source || receive->source == MATCH_ANY) &&
           (receive->tag == message->tag || receive->tag == MATCH_ANY) &&
           receive->context == message->context;
}
