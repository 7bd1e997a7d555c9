/* Sets of logical PEs, as sorted runs that neither touch nor overlap. Zero is the empty set. */
#pragma once

#include "pe/base.h"

/* A PE's number as users and the scheduler know it. A reboot may give it to another physical PE. */
typedef int32_t logical_pe;

struct range {
    logical_pe first;
    int32_t count;
};

struct ranges {
    struct range *runs;
    int32_t length, capacity;
    int32_t total; /* of PEs */
};

/* Declares `pe`, and gives it each member in turn. `break` leaves only one run. */
#define RANGES_EACH(set, pe)                                                                                 \
    for (const struct range *run_ = (set)->runs; run_ && run_ != (set)->runs + (set)->length; run_++)        \
        for (logical_pe pe = run_->first; (pe) < run_->first + run_->count; (pe)++)

void ranges_clear(struct ranges *set);
#define AUTO_RANGES __attribute__((cleanup(ranges_clear))) struct ranges

/* Some or all of the range may be in the set already, or absent already. ranges_add returns the run that
 * then holds it. */
struct range ranges_add(struct ranges *set, struct range range);
void ranges_remove(struct ranges *set, struct range range);
void ranges_add_all(struct ranges *set, const struct ranges *other);
void ranges_remove_all(struct ranges *set, const struct ranges *other);

/* Empties it, but keeps its memory. */
static inline void ranges_reset(struct ranges *set)
{
    set->length = set->total = 0;
}

static inline logical_pe range_end(struct range range)
{
    return range.first + range.count;
}

/* A set to read, which lasts as long as the enclosing block. */
#define RANGES_OF(first, count) (&(const struct ranges){&(struct range){first, count}, 1, 1, count})

void ranges_copy(struct ranges *out, const struct ranges *set);
bool ranges_equal(const struct ranges *a, const struct ranges *b);

/* How many PEs are in both. */
int32_t ranges_overlap(const struct ranges *a, const struct ranges *b);

/* Adds the lowest PEs of `from`, which has none of those in `set`, until `set` has `total`. */
void ranges_fill(struct ranges *set, const struct ranges *from, int32_t total);

/* Replaces `out`, which is neither of the others. */
void ranges_intersect(struct ranges *out, const struct ranges *a, const struct ranges *b);

/* The run that has that PE in it, or an empty one. */
struct range ranges_run_of(const struct ranges *set, logical_pe pe);

bool ranges_contain(const struct ranges *set, logical_pe pe);
int32_t ranges_longest(const struct ranges *set);

/* The start of the lowest run of at least `count`, or -1. */
logical_pe ranges_first_fit(const struct ranges *set, int32_t count);

/* As "1-2 5 10-50". */
void ranges_append_text(const struct ranges *set, GString *text);
