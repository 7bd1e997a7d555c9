#include "pe/cost/meter.h"

/* An application may trace this many visits before it has earned any, so a short one is traced throughout. */
enum { FIRST_CREDIT = 4 << 20 };

struct meter *meter_new(const struct cost_model *model, const char *base, int ranks)
{
    size_t first = model->prices_memory ? cache_lines(&model->first) : 0;
    size_t last = model->prices_memory ? cache_lines(&model->last) : 0;
    struct meter *meter = g_malloc0(sizeof *meter + (first + last) * sizeof(uint32_t));
    meter->model = model;
    meter->base = base;
    meter->caches.first = (uint32_t *)(meter + 1);
    meter->caches.last = meter->caches.first + first;
    meter->credit = FIRST_CREDIT / MAX(1, ranks);
    meter->next_burst_ps = model->prices_memory ? 0 : INT64_MAX;
    return meter;
}
