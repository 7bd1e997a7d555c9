/* When the samples fill their array, every other one goes and the gap doubles. */
#include "shell/replay/timeline.h"

#include "shell/replay/log.h"

#include <math.h>

static void take_sample(struct timeline *timeline)
{
    const struct pool_usage *usage = meter_read(timeline->grm);
    timeline->samples[timeline->count++] =
        (struct sample){pe_seconds(usage->active[ACTIVITY_REPLAYING] + usage->active[ACTIVITY_COMPUTING]),
                        pe_seconds(usage->queued)};
}

static void tick(struct event *event)
{
    struct timeline *timeline = OWNER(event, struct timeline, tick);
    take_sample(timeline);
    if (timeline->count == TIMELINE_SAMPLES) {
        timeline->count /= 2;
        timeline->gap_ns *= 2;
        for (size_t i = 0; i < TIMELINE_SAMPLES / 2; i++)
            timeline->samples[i] = timeline->samples[2 * i];
    }
    clock_schedule(timeline->grm->machine->clock, event,
                   timeline->start_ns + timeline->count * timeline->gap_ns);
}

void timeline_start(struct timeline *timeline, struct grm *grm)
{
    *timeline =
        (struct timeline){grm, grm->machine->clock->now, MILLISECOND, .tick = {tick, .background = true}};
    tick(&timeline->tick);
}

void timeline_stop(struct timeline *timeline)
{
    clock_cancel(timeline->grm->machine->clock, &timeline->tick);
    timeline->end_ns = timeline->grm->machine->clock->now;
    take_sample(timeline);
}

/* The last sample is the end's, and less than a gap after the one before. */
static struct sample sample_at(const struct timeline *timeline, double fraction)
{
    double end = (double)(timeline->end_ns - timeline->start_ns) / (double)timeline->gap_ns;
    int32_t i = MIN((int32_t)(fraction * end), timeline->count - 2);
    double part = end > i ? (fraction * end - i) / MIN(1, end - i) : 0;
    const struct sample *before = &timeline->samples[i], *after = before + 1;
    return (struct sample){before->busy + part * (after->busy - before->busy),
                           before->queued + part * (after->queued - before->queued)};
}

json_t *timeline_json(const struct timeline *timeline)
{
    json_t *use = json_array(), *queue = json_array();
    double step = ns_to_seconds(MAX(1, timeline->end_ns - timeline->start_ns)) / TIMELINE_STEPS;
    for (int i = 0; i < TIMELINE_STEPS; i++) {
        struct sample from = sample_at(timeline, (double)i / TIMELINE_STEPS),
                      to = sample_at(timeline, (i + 1.0) / TIMELINE_STEPS);
        double busy = (to.busy - from.busy) / step / timeline->grm->machine->layout.apps;
        json_array_append_new(use, json_real(round(busy * 1e3) / 1e3));
        json_array_append_new(queue, json_real(round((to.queued - from.queued) / step * 1e2) / 1e2));
    }
    return json_pack("{s:f, s:o, s:o}", "step_s", step, "utilization", use, "queue", queue);
}
