/* The price of a basic block is the greatest of three bounds:
 *
 *   its busiest unit     each lane of a vector counts as one operation
 *   its recurrence       the longest chain from a value to that value's next version
 *   its longest chain    shared among the blocks, or the turns of a loop, that are under way at once */
#include "pe/cost/model.h"

static int64_t busiest_unit_ps(const struct cost_model *model, const int64_t count[OP_KINDS])
{
    int64_t all = 0, divider_ps = 0, cycle_ps = model->cycle_ps;
    for (int kind = OP_INTEGER; kind < OP_KINDS; kind++)
        all += count[kind];
    for (int kind = OP_FLOAT_DIVIDE_32; kind <= OP_SQUARE_ROOT; kind++)
        divider_ps += count[kind] * model->latency_ps[kind];
    int64_t adds = count[OP_FLOAT_ADD] + count[OP_CONVERT], products = count[OP_FLOAT_MULTIPLY];
    int64_t multiplies = count[OP_MULTIPLY_32] + count[OP_MULTIPLY_64];

    int64_t most = all * cycle_ps / model->issue_width;
    most = MAX(most, (all - adds - products) * cycle_ps / model->integer_units);
    most = MAX(most, (count[OP_LOAD] + 2 * count[OP_STORE]) * cycle_ps / model->load_units);
    most = MAX(most, (MAX(adds, products) * cycle_ps + model->float_units - 1) / model->float_units);
    most = MAX(most, multiplies * model->multiply_interval * cycle_ps);
    /* A divide is not pipelined, and little else gets done meanwhile. */
    return most + divider_ps / model->float_units + count[OP_DIVIDE] * model->latency_ps[OP_DIVIDE];
}

/* Runs the block once with no lack of units. Returns when its last result is ready. */
static int64_t follow_chains(const struct cost_model *model, const struct block_record *block,
                             int64_t ready_ps[PLACES])
{
    int64_t last_ps = 0;
    const struct block_operation *operation = block_operations(block);
    for (int left = block->operation_count; left; left--, operation++) {
        int64_t at_ps = 0;
        for (int i = 0; i < MOST_SOURCES; i++)
            at_ps = MAX(at_ps, ready_ps[operation->sources[i]]);
        if (operation->kind < OP_BRANCH)
            at_ps += model->latency_ps[operation->kind];
        if (operation->target != NO_PLACE)
            ready_ps[operation->target] = at_ps;
        last_ps = MAX(last_ps, at_ps);
    }
    return last_ps;
}

/* By how much each further turn puts off the latest result, once the chains have settled. */
static int64_t recurrence_ps(const struct cost_model *model, const struct block_record *block,
                             int64_t ready_ps[PLACES])
{
    int64_t second_ps = follow_chains(model, block, ready_ps), before_ps[PLACES], most = 0;
    const struct block_operation *operations = block_operations(block);
    for (int i = 0; i < block->operation_count; i++)
        before_ps[operations[i].target] = ready_ps[operations[i].target];
    follow_chains(model, block, ready_ps);
    follow_chains(model, block, ready_ps);
    for (int i = 0; i < block->operation_count; i++)
        most = MAX(most, ready_ps[operations[i].target] - before_ps[operations[i].target]);
    return MIN(most / 2, second_ps);
}

int64_t pipeline_ps(const struct cost_model *model, const struct block_record *block)
{
    int64_t count[OP_KINDS], ready_ps[PLACES], turns = 1;
    for (int kind = 0; kind < OP_KINDS; kind++)
        count[kind] = 0;
    const struct block_operation *operation = block_operations(block);
    for (int left = block->operation_count; left; left--, operation++) {
        count[operation->kind % OP_KINDS] += operation->lanes;
        ready_ps[operation->target] = 0;
        for (int i = 0; i < MOST_SOURCES; i++)
            ready_ps[operation->sources[i]] = 0;
        /* One turn of a vector loop stands for as many turns of the source's as it has lanes. */
        if (operation->kind >= OP_FLOAT_ADD)
            turns = MAX(turns, operation->lanes);
    }
    int64_t chain_ps = follow_chains(model, block, ready_ps);
    int64_t overlap = block->is_loop ? model->loop_overlap_percent : model->block_overlap_percent;
    int64_t shared_ps = chain_ps * (block->is_loop ? turns : 1) * 100 / overlap;
    int64_t units_ps = busiest_unit_ps(model, count), carried_ps = recurrence_ps(model, block, ready_ps);
    /* A loop's own branch is predicted, and mostly unrolled away. */
    int64_t lost_ps = block->is_loop ? 0
                                     : count[OP_BRANCH] * model->latency_ps[OP_BRANCH] +
                                           count[OP_CALL] * model->latency_ps[OP_CALL];
    return MAX(MAX(units_ps, carried_ps), shared_ps) + lost_ps;
}
