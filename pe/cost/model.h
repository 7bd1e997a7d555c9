/* A PE's processor and memory, as the machine file describes them. All is in integers, for hooks/. */
#pragma once

#include "pe/cost/block.h"
#include "pe/params.h"

struct cache_shape {
    int64_t bytes, latency_ps;
    uint32_t line_shift, set_mask, ways;
    uint32_t group_shift; /* the host stores 2 to this power of sets together */
};

struct cost_model {
    int64_t cycle_ps;
    int64_t latency_ps[OP_KINDS];
    int64_t issue_width, integer_units, load_units, float_units, multiply_interval;
    int64_t block_overlap_percent, loop_overlap_percent;

    bool prices_memory;
    struct cache_shape first, last;
    int64_t memory_latency_ps, kilobyte_ps, line_ps;
    int64_t core_kilobyte_ps, pe_kilobyte_ps; /* the limits on kilobyte_ps: one core's, and all together */
    uint32_t streams;

    int64_t flop_ps_per_1000; /* of a tuned library, on data in the cache */
    int64_t edge_flops, maths_ps;
};

enum { MOST_STREAMS = 32, FIRST_GROUPS = 32, LAST_GROUPS = 128 };

/* Free it with g_free. */
struct cost_model *cost_model_new(const struct params *params);

/* Makes it the model of one of that many ranks on a PE, which have equal parts of its memory's bandwidth. */
void cost_model_share(struct cost_model *model, int32_t sharers);

/* What a block costs when all its data is in the first cache. */
int64_t pipeline_ps(const struct cost_model *model, const struct block_record *block);
