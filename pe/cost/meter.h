/* A rank's meter: the time that its own code has taken.
 *
 * Each block of the program takes its price off a counter, and calls the hook when that runs out. The meter
 * hands the counter only as much time as may pass before it has something to do. Now and then it hands out
 * none, for a burst: then every block calls the hook, and its accesses go through a model of the caches. The
 * stalls that a block meets there are added to its price until the next burst.
 *
 * The code in hooks/ runs between two of the program's instructions, with only the general registers saved.
 * So it is compiled to use no others, and calls no library. */
#pragma once

#include "pe/cost/hooks/cache.h"

enum { MOST_PLANS = 32, MOST_UNCOUNTED = 32 };

/* One of FFTW's, and what running it costs. */
struct priced_plan {
    const void *address;
    int64_t cost_ps;
};

struct meter {
    uint32_t *counter; /* of the module that ran last, in the program's memory; NULL until one has */
    uint32_t given_ps;
    bool has_lost_count; /* the program wrote over its counter */
    bool is_in_library;  /* whose work is paid for, until the program's next block */
    int64_t used_ps, reported_ps, slice_end_ps;

    int64_t next_burst_ps, gap_ps;
    int32_t burst_left; /* visits of blocks; 0 between bursts */
    int32_t warm_left;  /* the first of those, which only bring the caches up to date */
    int64_t credit;     /* the visits and accesses that may yet be traced; a burst may overdraw it */
    int64_t credited_ps;
    uint64_t random;

    const struct cost_model *model;
    const char *base; /* of the rank's image. Addresses count from here, so its place changes nothing */
    struct caches caches;

    unsigned uncounted_count;
    uint16_t
        uncounted[MOST_UNCOUNTED]; /* the numbers of calls that took no time, until the program has them */

    struct priced_plan *plans;    /* MOST_PLANS of them */
    struct priced_plan *new_plan; /* while a planner runs */
    unsigned plan_count;
    void *planner_site;
};

/* What the meters of one application's ranks share. */
struct meters {
    struct cost_model *model;
    GHashTable *by_sharers;    /* copies of it, by the number of ranks on a PE */
    int32_t ranks, given;      /* the second counts the meters so far */
    struct priced_plan *plans; /* of all the meters, kept apart so that unused ones take no memory */
    struct line_store store;
    size_t store_bytes;
};

/* NULL if the host has no room. */
struct meters *meters_new(const struct params *params, int32_t ranks);
void meters_free(struct meters *meters);

/* At most one for each of those ranks, of which `sharers` are on its PE. Free it with g_free. */
struct meter *meter_new(struct meters *meters, const char *base, int32_t sharers);

/* The time that has been used since the last call. */
int64_t meter_read_ps(struct meter *meter);

/* The hook will end the slice after that much more. */
void meter_set_slice(struct meter *meter, int64_t slice_ps);

/* The same, unless the slice would end sooner as it is. */
void meter_shorten_slice(struct meter *meter, int64_t slice_ps);

/* Adds the work of a library. */
void meter_charge(struct meter *meter, int64_t cost_ps);

/* Says that the program may be about to do something else, so that old prices are soon looked at again. */
void meter_expect_change(struct meter *meter);

/* For x86_64/hooks.S. `registers` are the program's. True if the slice
 * is over. */
bool meter_visit(const struct block_record *block, const uint64_t registers[GENERAL_REGISTERS]);
