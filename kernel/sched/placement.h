/* Where an application may go, and why it cannot. */
#pragma once

#include "kernel/sched/grm.h"

/* The lowest base at which it fits among those application PEs, or the command PE with the least work; -1 if
 * there is none. */
logical_pe placement_find(const struct grm *grm, const struct app *app, const struct ranges *among);

/* Fails if the request would not fit even with every PE mended. */
bool placement_check_healthy(const struct grm *grm, const struct app *app, GError **error);

/* Fails, naming the PEs that are down and the cure, if no wait would give it room. */
bool placement_check_now(const struct grm *grm, const struct app *app, GError **error);

/* Why a queued application has not started. */
char *placement_explain(const struct grm *grm, const struct app *app);
