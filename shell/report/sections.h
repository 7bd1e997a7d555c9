/* The data of the report's sections. Each is NULL where there is nothing to show, and bounded in size
 * whatever was run. Times are seconds. */
#pragma once

#include "shell/report/history.h"

json_t *report_pes(const struct history *history);
json_t *report_network(const struct machine *machine);
json_t *report_jobs(const struct history *history);
json_t *report_programs(const struct history *history);
json_t *report_usage(const struct history *history);
json_t *report_events(const struct history *history);
json_t *report_system(struct machine *machine);
json_t *report_activity(struct machine *machine);
json_t *report_links(const struct machine *machine);

struct series;

/* The last sample worth drawing: a final stretch that is much shorter than the others would show only noise.
 */
int32_t report_samples(const struct series *series);

static inline double in_seconds(time_ns time)
{
    return (double)time / SECOND;
}
