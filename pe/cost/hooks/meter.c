#include "pe/cost/meter.h"

#include "pe/task.h"

enum {
    BURST_VISITS = 16384,
    WARM_VISITS = 6144,
    FIRST_VISITS = 64,      /* a block that touches memory is traced this often before its price is trusted */
    RECENT_VISITS = 8192,   /* a price follows about this many */
    CYCLES_A_CREDIT = 2000, /* which pays for tracing one visit or one access */
    LEAST_GAP_CYCLES = 1 << 16,
    MOST_GAP_CYCLES = 1 << 26,
    MOST_PRICE_PS = 1 << 30
};

/* The counter lies in the program's memory, so it is checked: it only ever falls. */
static void collect(struct meter *meter)
{
    if (!meter->counter)
        return;
    if (G_UNLIKELY(*meter->counter > meter->given_ps)) {
        meter->has_lost_count = true;
        *meter->counter = meter->given_ps = 0;
    }
    meter->used_ps += meter->given_ps - *meter->counter;
    meter->given_ps = *meter->counter;
}

static void hand_out(struct meter *meter)
{
    int64_t until_ps =
        meter->burst_left || meter->is_in_library ? 0 : MIN(meter->slice_end_ps, meter->next_burst_ps);
    if (meter->counter)
        *meter->counter = meter->given_ps = (uint32_t)CLAMP(until_ps - meter->used_ps, 0, INT32_MAX);
}

int64_t meter_read_ps(struct meter *meter)
{
    collect(meter);
    int64_t new_ps = meter->used_ps - meter->reported_ps;
    meter->reported_ps = meter->used_ps;
    return new_ps;
}

void meter_set_slice(struct meter *meter, int64_t slice_ps)
{
    collect(meter);
    meter->slice_end_ps = meter->used_ps + slice_ps;
    hand_out(meter);
}

void meter_shorten_slice(struct meter *meter, int64_t slice_ps)
{
    collect(meter);
    meter_set_slice(meter, MIN(slice_ps, meter->slice_end_ps - meter->used_ps));
}

void meter_charge(struct meter *meter, int64_t cost_ps)
{
    collect(meter);
    meter->used_ps += cost_ps;
    hand_out(meter);
}

void meter_expect_change(struct meter *meter)
{
    if (!meter->model->prices_memory)
        return;
    collect(meter);
    meter->gap_ps = 0;
    meter->next_burst_ps = meter->used_ps;
    hand_out(meter);
}

/* Tracing is slow, so a rank earns it by computing. Without the credit, the burst is put off until then. */
static void start_burst(struct meter *meter)
{
    int64_t credit_ps = CYCLES_A_CREDIT * meter->model->cycle_ps;
    int64_t earned = (meter->used_ps - meter->credited_ps) / credit_ps;
    meter->credit += earned;
    meter->credited_ps += earned * credit_ps;
    if (meter->credit < BURST_VISITS) {
        meter->next_burst_ps = meter->credited_ps + (BURST_VISITS - meter->credit) * credit_ps;
        return;
    }
    meter->burst_left = BURST_VISITS;
    meter->warm_left = meter->used_ps ? WARM_VISITS : 0;
}

/* The gaps grow while nothing changes. They vary, so as not to fall in step with a loop. */
static void end_burst(struct meter *meter)
{
    int64_t cycle_ps = meter->model->cycle_ps;
    meter->gap_ps = CLAMP(meter->gap_ps * 3 / 2, LEAST_GAP_CYCLES * cycle_ps, MOST_GAP_CYCLES * cycle_ps);
    meter->random = meter->random * 6364136223846793005U + 1442695040888963407U;
    meter->next_burst_ps = meter->used_ps + meter->gap_ps / 2 + (int64_t)(meter->random >> 1) % meter->gap_ps;
}

static int64_t trace(struct meter *meter, const struct block_record *block, const uint64_t *registers)
{
    int64_t stall_ps = 0;
    const struct block_access *access = block_accesses(block);
    for (int left = block->access_count; left; left--, access++) {
        uint64_t address = (uint64_t)access->offset - (uintptr_t)meter->base;
        address += access->base < GENERAL_REGISTERS ? registers[access->base] : 0;
        address += access->index < GENERAL_REGISTERS ? registers[access->index] * access->scale : 0;
        stall_ps += caches_stall_ps(&meter->caches, meter->model, address, access->is_store,
                                    meter->used_ps + stall_ps);
    }
    return stall_ps;
}

static void set_price(struct block_price *price, int64_t stall_ps)
{
    price->minus_ps = -(uint32_t)MIN(price->pipeline_ps + stall_ps, MOST_PRICE_PS);
}

static void learn(const struct meter *meter, struct block_price *price, int64_t stall_ps)
{
    /* The clock's low digits round the stall to whole nanoseconds, with no bias. */
    price->stall_ns += (uint32_t)((uint64_t)(stall_ps + meter->used_ps % 1000) / 1000);
    if (++price->visits >= RECENT_VISITS) {
        price->visits /= 2;
        price->stall_ns /= 2;
    }
    if (price->visits && price->visits % FIRST_VISITS == 0)
        set_price(price, (int64_t)price->stall_ns * 1000 / price->visits);
}

/* What this visit of the block costs. */
static int64_t visit_ps(struct meter *meter, const struct block_record *block, struct block_price *price,
                        const uint64_t *registers)
{
    bool is_traced = block->access_count && meter->model->prices_memory;
    if (!price->pipeline_ps) {
        int64_t cost_ps = pipeline_ps(meter->model, block);
        price->pipeline_ps = (uint32_t)CLAMP(cost_ps, 1, MOST_PRICE_PS);
        if (!is_traced)
            set_price(price, 0);
    }
    if (!is_traced || (price->minus_ps && !meter->burst_left))
        return -price->minus_ps;
    int64_t stall_ps = trace(meter, block, registers);
    if (price->minus_ps && meter->warm_left) {
        /* Memory's queue goes by the time that was traced, and not by the time that is charged. */
        meter->caches.memory_free_ps += -price->minus_ps - (price->pipeline_ps + stall_ps);
        return -price->minus_ps;
    }
    learn(meter, price, stall_ps);
    /* A new block that turns out to be a busy one opens a new phase of the program. */
    if (price->visits == FIRST_VISITS && !meter->burst_left) {
        meter->gap_ps = 0;
        meter->next_burst_ps = meter->used_ps;
    }
    return price->pipeline_ps + stall_ps;
}

bool meter_visit(const struct block_record *block, const uint64_t registers[GENERAL_REGISTERS])
{
    struct meter *meter = current_task->meter;
    struct block_price *price = (struct block_price *)((char *)block + block->price);
    uint32_t *counter = (uint32_t *)((char *)block + block->counter);
    if (counter == meter->counter)
        *counter -= price->minus_ps; /* as it was before this block */
    collect(meter);
    /* Each module has a counter, and only the one in use holds any time. */
    if (counter != meter->counter && meter->counter)
        *meter->counter = 0;
    meter->counter = counter;
    meter->is_in_library = false;

    if (!meter->burst_left && meter->used_ps >= meter->next_burst_ps)
        start_burst(meter);
    meter->used_ps += visit_ps(meter, block, price, registers);
    meter->warm_left -= meter->warm_left > 0;
    meter->credit -= meter->burst_left ? 1 + block->access_count : 0;
    if (meter->burst_left && !--meter->burst_left)
        end_burst(meter);
    hand_out(meter);
    return meter->used_ps > meter->slice_end_ps || meter->has_lost_count;
}
