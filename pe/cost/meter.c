#include "pe/cost/meter.h"

#include "pe/pages.h"

/* An application may trace this much before it has earned any, so a short one is traced throughout. */
enum { FIRST_CREDIT = 8 << 20 };

static uint64_t cache_steps(const struct cache_shape *shape)
{
    return (uint64_t)group_steps(shape) * ((shape->set_mask >> shape->group_shift) + 1);
}

struct meters *meters_new(const struct params *params, int32_t ranks)
{
    struct meters *meters = g_new(struct meters, 1);
    *meters = (struct meters){.model = cost_model_new(params), .ranks = ranks, .store.used = 1};
    meters->by_sharers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    meters->plans = g_new0(struct priced_plan, (size_t)ranks * MOST_PLANS);
    const struct cost_model *model = meters->model;
    uint64_t steps =
        1 + model->prices_memory * ranks * (cache_steps(&model->first) + cache_steps(&model->last));
    meters->store_bytes = round_up(steps * STORE_STEP * sizeof(uint32_t), PAGE_BYTES);
    meters->store.lines =
        steps <= UINT32_MAX ? addresses_take(ADDRESSES_OF_EMULATOR, meters->store_bytes) : NULL;
    if (!meters->store.lines ||
        mprotect(meters->store.lines, meters->store_bytes, PROT_READ | PROT_WRITE) < 0)
        g_clear_pointer(&meters, meters_free);
    return meters;
}

void meters_free(struct meters *meters)
{
    if (meters->store.lines)
        addresses_give(ADDRESSES_OF_EMULATOR, meters->store.lines, meters->store_bytes);
    g_hash_table_unref(meters->by_sharers);
    g_free(meters->plans);
    g_free(meters->model);
    g_free(meters);
}

static const struct cost_model *model_for(struct meters *meters, int32_t sharers)
{
    struct cost_model *model = g_hash_table_lookup(meters->by_sharers, GINT_TO_POINTER(sharers));
    if (!model) {
        model = g_memdup2(meters->model, sizeof *model);
        cost_model_share(model, sharers);
        g_hash_table_insert(meters->by_sharers, GINT_TO_POINTER(sharers), model);
    }
    return model;
}

struct meter *meter_new(struct meters *meters, const char *base, int32_t sharers)
{
    struct meter *meter = g_new0(struct meter, 1);
    meter->model = model_for(meters, sharers);
    g_assert(meters->given < meters->ranks);
    meter->plans = &meters->plans[(size_t)meters->given++ * MOST_PLANS];
    meter->base = base;
    meter->caches.store = &meters->store;
    meter->credit = FIRST_CREDIT / meters->ranks;
    meter->next_burst_ps = meter->model->prices_memory ? 0 : INT64_MAX;
    return meter;
}
