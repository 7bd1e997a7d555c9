/* Which events must have come before which: a vector clock for each rank.
 *
 * A rank's own count ticks only at the events that a check asks about, which are wildcard receives and
 * one-sided calls. Vectors are shared until they change, so a program with neither pays almost nothing. */
#pragma once

#include "ipc/check/check.h"

/* What a rank knew at some moment: its own count, and the latest that it had heard of the others'. */
struct knowledge {
    struct tick_vector *others; /* NULL if all are 0 */
    int32_t rank;
    int64_t tick;
};

int64_t knowledge_of(const struct knowledge *knowledge, int32_t rank);
void knowledge_release(struct knowledge *knowledge);

/* For a message: a reference to what the rank knows now; and the rank's learning all of that. */
struct knowledge order_tell(struct checker *checker, int32_t rank);
void order_hear(struct checker *checker, int32_t rank, const struct knowledge *told);

/* Every rank learns what any knows. */
void order_meeting(struct checker *checker);
