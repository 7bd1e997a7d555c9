/* The keys that describe a processor. The defaults are the T3E's Alpha 21164. */
#include "pe/cost/model.h"

#include <math.h>

#define CYCLES(id, initial, help)                                                                            \
    PARAM(id##_cycles, "processor." #id, PARAM_NUMBER, initial, help, .most = 10000)
#define COUNT(id, initial, help)                                                                             \
    PARAM(id, "processor." #id, PARAM_INTEGER, initial, help, .least = 1, .most = 64)

CYCLES(integer, "1", "Cycles until the result of an integer add, shift or logical operation");
CYCLES(select, "2", "Cycles for a conditional move");
CYCLES(load, "2", "Cycles for a load from the first cache");
CYCLES(multiply32, "8", "Cycles for a 32-bit integer multiply");
CYCLES(multiply64, "12", "Cycles for a 64-bit integer multiply");
CYCLES(divide, "50", "Cycles for an integer divide, which the Alpha does in software; an estimate");
CYCLES(float_add, "4", "Cycles for a floating-point add or comparison");
CYCLES(float_multiply, "4", "Cycles for a floating-point multiply");
CYCLES(float_divide32, "15", "Cycles for a single-precision divide, which is not pipelined");
CYCLES(float_divide64, "22", "Cycles for a double-precision divide, which is not pipelined");
CYCLES(square_root, "60", "Cycles for a square root, which the Alpha does in software; an estimate");
CYCLES(convert, "12", "Cycles to turn an integer into a floating-point number, or back; an estimate");
CYCLES(branch, "1.5", "Cycles lost at a branch, with its share of wrong predictions; an estimate");
CYCLES(call, "5", "Cycles lost at a call, and again at its return; an estimate");
COUNT(issue, "4", "Operations that can start in one cycle");
COUNT(integer_units, "2", "Integer pipes, which also serve loads, stores and branches");
COUNT(load_units, "2", "Loads in one cycle; a store takes the place of two");
COUNT(float_units, "1", "Floating-point adders, and as many multipliers; a vector unit counts once a lane");
COUNT(multiply_interval, "8", "Cycles from one integer multiply to the next");
PARAM(block_overlap, "processor.block_overlap", PARAM_NUMBER, "1",
      "Basic blocks under way at once: 1 for a processor that runs in order", .least = 1, .most = 64);
PARAM(loop_overlap, "processor.loop_overlap", PARAM_NUMBER, "2.5",
      "Independent turns of a simple loop under way at once, by unrolling or out of order", .least = 1,
      .most = 1024);
PARAM(library_percent, "processor.library_percent", PARAM_NUMBER, "81",
      "The share of the peak that a tuned matrix multiply nears", .least = 1, .most = 100);
PARAM(library_edge, "processor.library_edge", PARAM_INTEGER, "50",
      "A product of m x k and k x n matrices costs 2k (mn + this x (m + n)) flops", .most = 10000);

PARAM(priced, "cache.model", PARAM_CHOICE, "on", "With off, every load hits the first cache",
      .choices = "on|off");
PARAM(first_size, "cache.first", PARAM_SIZE, "8K", "The first data cache", .least = 1024, .most = 1 << 28);
PARAM(first_line, "cache.first_line", PARAM_CHOICE, "32", "Bytes in a line of the first cache",
      .choices = "16|32|64|128|256");
PARAM(first_ways, "cache.first_ways", PARAM_INTEGER, "1", "Lines in a set of the first cache", .least = 1,
      .most = 128);
PARAM(last_size, "cache.last", PARAM_SIZE, "96K", "The last cache before memory", .least = 1024,
      .most = 1 << 28);
PARAM(last_line, "cache.last_line", PARAM_CHOICE, "64", "Bytes in a line of the last cache",
      .choices = "16|32|64|128|256");
PARAM(last_ways, "cache.last_ways", PARAM_INTEGER, "3", "Lines in a set of the last cache", .least = 1,
      .most = 128);
PARAM(last_cycles, "cache.last_cycles", PARAM_NUMBER, "9",
      "Cycles for a load from the last cache; an estimate", .most = 10000);
PARAM(streams, "cache.streams", PARAM_INTEGER, "6",
      "Runs of consecutive lines that are fetched ahead at once", .most = MOST_STREAMS);
PARAM(memory_latency, "cache.memory_latency", PARAM_DURATION, "280ns",
      "A load from memory that no stream foresaw; an estimate", .most = 100000);
PARAM(memory_bandwidth, "cache.memory_bandwidth", PARAM_NUMBER, "600",
      "MB/s between a core's caches and its PE's memory", .least = 1, .most = 10000000);
PARAM(shared_bandwidth, "cache.shared_bandwidth", PARAM_NUMBER, "0",
      "MB/s of memory that the ranks on a PE divide among them; 0 is cache.memory_bandwidth",
      .most = 10000000);

static const char *const latency_keys[OP_KINDS] = {
    [OP_INTEGER] = "processor.integer",
    [OP_SELECT] = "processor.select",
    [OP_LOAD] = "processor.load",
    [OP_MULTIPLY_32] = "processor.multiply32",
    [OP_MULTIPLY_64] = "processor.multiply64",
    [OP_DIVIDE] = "processor.divide",
    [OP_FLOAT_ADD] = "processor.float_add",
    [OP_FLOAT_MULTIPLY] = "processor.float_multiply",
    [OP_FLOAT_DIVIDE_32] = "processor.float_divide32",
    [OP_FLOAT_DIVIDE_64] = "processor.float_divide64",
    [OP_SQUARE_ROOT] = "processor.square_root",
    [OP_CONVERT] = "processor.convert",
    [OP_BRANCH] = "processor.branch",
    [OP_CALL] = "processor.call",
};

/* The sets are a power of two, as in hardware, so a size in between gets more ways. */
static struct cache_shape shape_of(int64_t bytes, const char *line, int64_t ways, uint32_t most_groups)
{
    uint32_t line_shift = g_bit_storage(g_ascii_strtoull(line, NULL, 10)) - 1;
    int64_t lines = bytes >> line_shift;
    uint32_t sets = 1U << (g_bit_storage((gulong)MAX(1, lines / ways)) - 1);
    return (struct cache_shape){.bytes = bytes,
                                .line_shift = line_shift,
                                .set_mask = sets - 1,
                                .ways = (uint32_t)(lines / sets),
                                .group_shift = g_bit_storage(MAX(1, sets / most_groups)) - 1};
}

void cost_model_share(struct cost_model *model, int32_t sharers)
{
    model->kilobyte_ps = MAX(model->core_kilobyte_ps, model->pe_kilobyte_ps * sharers);
    model->line_ps = (model->kilobyte_ps << model->last.line_shift) / 1024;
}

static void read_memory(struct cost_model *model, const struct params *params, double cycle_ps)
{
    model->prices_memory = params_is(params, "cache.model", "on");
    model->first = shape_of(params_integer(params, "cache.first"), params_text(params, "cache.first_line"),
                            params_integer(params, "cache.first_ways"), FIRST_GROUPS);
    model->last = shape_of(params_integer(params, "cache.last"), params_text(params, "cache.last_line"),
                           params_integer(params, "cache.last_ways"), LAST_GROUPS);
    model->first.latency_ps = model->latency_ps[OP_LOAD];
    model->last.latency_ps =
        MAX(model->first.latency_ps, llround(params_number(params, "cache.last_cycles") * cycle_ps));
    model->memory_latency_ps = params_integer(params, "cache.memory_latency") * 1000;
    double of_core = params_number(params, "cache.memory_bandwidth");
    double of_pe = params_number(params, "cache.shared_bandwidth");
    model->core_kilobyte_ps = llround(1024e6 / of_core);
    model->pe_kilobyte_ps = llround(1024e6 / (of_pe > 0 ? MAX(1, of_pe) : of_core));
    cost_model_share(model, 1);
    model->streams = (uint32_t)params_integer(params, "cache.streams");
}

struct cost_model *cost_model_new(const struct params *params)
{
    struct cost_model *model = g_new0(struct cost_model, 1);
    double cycle_ps = 1e6 / (double)params_integer(params, "pe.mhz");
    model->cycle_ps = (int64_t)ceil(cycle_ps); /* upwards, so that nothing passes the peak */
    for (int kind = 0; kind < OP_KINDS; kind++) {
        if (latency_keys[kind])
            model->latency_ps[kind] = llround(params_number(params, latency_keys[kind]) * cycle_ps);
    }
    model->issue_width = params_integer(params, "processor.issue");
    model->integer_units = params_integer(params, "processor.integer_units");
    model->load_units = params_integer(params, "processor.load_units");
    model->float_units = params_integer(params, "processor.float_units");
    model->multiply_interval = params_integer(params, "processor.multiply_interval");
    model->block_overlap_percent = llround(100 * params_number(params, "processor.block_overlap"));
    model->loop_overlap_percent = llround(100 * params_number(params, "processor.loop_overlap"));
    double flops_a_cycle =
        2 * (double)model->float_units * params_number(params, "processor.library_percent") / 100;
    model->flop_ps_per_1000 = (int64_t)ceil(1000 * cycle_ps / flops_a_cycle);
    model->edge_flops = params_integer(params, "processor.library_edge");
    model->maths_ps = llround(params_number(params, "pe.cycles_per_maths_call") * cycle_ps);
    read_memory(model, params, cycle_ps);
    return model;
}
