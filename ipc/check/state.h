/* What the checker's own files share. */
#pragma once

#include "ipc/check/order.h"

/* One rank's call. */
struct call_record {
    int32_t rank;
    const char *name;
    site_offset site;
};

/* A send or a receive. Its request and its envelope each hold a reference. */
struct checked_transfer {
    struct call_record call;
    int32_t references;
    bool is_receive, is_wild, is_matched;
    bool is_internal; /* it is part of a collective */
    int32_t peer, tag;
    struct buffer buffer;
    uint64_t digest; /* of the buffer, or 0 */
    struct chain active, unreceived;

    int64_t known_tick;    /* a send's: how much its sender knew of its receiver */
    int64_t steps;         /* that its rank had taken when it began */
    int64_t waiting_step;  /* at which a send that was not yet matched was waited for, or -1 */
    int32_t partner;       /* once it is matched */
    int64_t partner_steps; /* that one's `steps` */
    struct call_record partner_call;
};

enum { RING_ITEMS = 256 };

/* The latest few of something. */
struct ring {
    void *items;
    uint32_t count; /* of all that were ever added */
};

/* One that was found to suit its memory. Its type is only compared, and may be gone. */
struct sound_buffer {
    struct buffer buffer;
    const void *call_site;
    size_t block_bytes; /* if it starts a block from malloc */
};

enum { BOUNDS_CACHED = 64 };

struct checked_rank {
    struct knowledge knowledge;
    struct chain active; /* of the transfers whose buffers are in use */
    struct ring wildcards, accesses;
    GArray *lent;    /* the origins' buffers of one-sided calls that are not yet complete */
    GArray *handles; /* of struct call_record: what made each */
    bool has_open_accesses;
    struct call_record init;

    GArray *steps; /* see unbuffered.c */
    int64_t first_step, passed_steps;

    struct buffer operands[2]; /* of the collective that it is starting */
    int32_t operand_count;
    struct sound_buffer sound[BOUNDS_CACHED];
};

struct checker {
    struct world *world; /* NULL once it is finished */
    GPtrArray *findings;
    GHashTable *finding_table, *collectives;
    GHashTable *variables; /* by module */
    GHashTable *stacks;    /* see frames.c */
    struct chain unreceived;
    int64_t unpassed_steps, steps_at_next_pass;
    struct checked_rank *ranks;
};

static inline struct checker *checker_of(const struct rank *rank)
{
    return rank->world->watch->checker;
}

static inline struct checked_rank *checked_rank(const struct rank *rank)
{
    return &checker_of(rank)->ranks[rank->number];
}

static inline struct call_record current_call(const struct rank *rank)
{
    return (struct call_record){rank->number, rank->call, site_of(rank, rank->call_site)};
}

/* Counts a finding. In the text, {1} and {2} stand for the two calls, with their ranks and places; the second
 * may be NULL. `kind` is a constant. */
G_GNUC_PRINTF(5, 6)
void report_finding(struct checker *checker, const char *kind, const struct call_record *first,
                    const struct call_record *second, const char *format, ...);

/* A place for a new item, which takes that of the oldest. */
void *ring_add(struct ring *ring, size_t item_bytes);

/* The item of that age, or NULL. */
static inline void *ring_at(const struct ring *ring, size_t item_bytes, uint32_t age)
{
    if (age >= MIN(ring->count, RING_ITEMS))
        return NULL;
    return (char *)ring->items + (ring->count - 1 - age) % RING_ITEMS * item_bytes;
}

/* frames.c */

/* A call of one of the program's functions that has not yet returned. */
struct frame {
    const char *place; /* in its code */
    const char *end;   /* on the stack, just above its return address */
};

/* Finds the running rank's frame that holds an address on its stack, if it is among the innermost few. */
bool frame_find(struct rank *rank, const char *address, struct frame *frame);

/* memory.c */

/* Of at most that many of its first bytes. 0 if they cannot be read. */
uint64_t buffer_digest(struct buffer buffer, int64_t most_bytes);

/* False unless they are sure to share a byte. */
bool buffers_overlap(struct buffer a, struct buffer b);

/* True if it holds more bytes than lie between its ends. */
bool buffer_overlaps_itself(struct buffer buffer);

/* Reports a type-mismatch unless the values that are sent have the types of those that take them. */
void check_types(struct checker *checker, const struct call_record *sender, struct buffer sent,
                 const struct call_record *receiver, struct buffer received);

/* unbuffered.c */

int64_t steps_taken(const struct checked_rank *rank);

/* The transfer's rank waits for it. */
void step_add(struct checker *checker, struct checked_transfer *transfer);

/* A send that was waited for has now been matched. */
void step_resolve(struct checker *checker, const struct checked_transfer *send);
void steps_finish(struct checker *checker);

/* messages.c, leaks.c, one_sided.c */
void find_lost_messages(struct checker *checker);
void find_unfinalized(struct checker *checker);
void complete_accesses(struct rank *rank);
