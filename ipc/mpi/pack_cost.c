#include "ipc/mpi/pack_cost.h"

#include "ipc/mpi/state.h"
#include "pe/cost/meter.h"

enum { CYCLES_A_RUN = 8 };

static double count_runs(const struct datatype *type, int64_t count)
{
    if (!type->size || !count)
        return 0;
    if (type->dense)
        return count == 1 || type->extent == type->size ? 1 : (double)count;
    double runs = 0;
    for (const struct block *block = type->blocks; block < type->blocks + type->block_count; block++)
        runs += (double)block->repeats * count_runs(block->type, block->length);
    return runs * (double)count;
}

/* Data that is spread over more than the cache is taken to be in memory. Runs that lie close together are
 * then fetched as a stream, gaps and all, and each of the others misses. */
time_ns buffer_runs_ns(const struct mpi_rank *mpi, struct buffer buffer)
{
    const struct meter *meter = mpi->rank->task.meter;
    double runs = count_runs(buffer.type, buffer.count);
    if (runs < 2 || !meter || !meter->counter) /* programs from t3ecc 1.0 keep their prices */
        return 0;
    const struct cost_model *model = meter->model;
    double span = (double)(buffer.type->true_ub - buffer.type->true_lb) +
                  (double)(buffer.count - 1) * (double)ABS(buffer.type->extent);
    double run_ps = CYCLES_A_RUN * (double)model->cycle_ps,
           gap = (span - (double)buffer_bytes(buffer)) / runs;
    if (model->prices_memory && span > (double)model->last.bytes)
        run_ps += CLAMP(gap * (double)model->kilobyte_ps / 1024, 0, (double)model->memory_latency_ps);
    return (time_ns)MIN(runs * run_ps / 1000, (double)TIME_LIMIT);
}
