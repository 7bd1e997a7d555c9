/* Another log that the same users might have produced. */
#pragma once

#include "shell/replay/log.h"

#define WEEK (7 * DAY)

/* For each user and each week of the log, draws one of that user's weeks, empty ones too, so that days and
 * hours keep their pattern. A week that the log does not cover whole stays as it is, as do the jobs of a warm
 * start. A drawn job's id gains @WEEK, and it has no recorded wait and no dependency. Returns the number of
 * whole weeks, or -1 on failure; with fewer than two, nothing changes. */
int job_log_resample(struct job_log *log, uint64_t seed, GError **error);
