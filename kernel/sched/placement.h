/* Where an application may go, and why it cannot. */
#pragma once

#include "kernel/sched/grm.h"

/* It asks for a label, a base, a box, a partition that lacks some PEs, or more memory than most application
 * PEs have. */
bool placement_is_particular(const struct grm *grm, const struct app *app);

/* Those of `among` that are open to it: `among` itself, or `scratch`. */
const struct ranges *placement_allowed(const struct grm *grm, const struct app *app,
                                       const struct ranges *among, struct ranges *scratch);

/* Those of `among` that no reservation has between now and when it is due: `among` itself, or `scratch`. */
const struct ranges *placement_unreserved(const struct grm *grm, const struct app *app,
                                          const struct ranges *among, struct ranges *scratch);

/* The largest application that fits among those, if all of them are open to it. */
static inline int32_t placement_largest(const struct grm *grm, const struct ranges *among)
{
    return grm->rules.scattered ? among->total : ranges_longest(among);
}

/* The most PEs that it could take among those. A box takes all that it asks for, or none. */
int32_t placement_room(const struct grm *grm, const struct app *app, const struct ranges *among);

/* Replaces `place` with the lowest run that holds it or, where placement is scattered and there is none, the
 * lowest PEs; or with its box. Fails, changing nothing, if it does not fit. */
bool placement_pick(const struct grm *grm, const struct app *app, const struct ranges *among,
                    struct ranges *place);

/* It would fit if nothing else ran. */
bool placement_is_possible(const struct grm *grm, const struct app *app);

/* The command PE with that much memory and the least work, or -1. */
logical_pe placement_command_pe(const struct machine *machine, int64_t memory_bytes);

/* Fails if the request would not fit even with every PE mended. */
bool placement_check_healthy(const struct grm *grm, const struct app *app, GError **error);

/* Fails, naming the PEs that are down and the cure, if no wait would give it room. */
bool placement_check_now(const struct grm *grm, const struct app *app, GError **error);

/* Why the PEs that are free will not do for it; NULL if they will. */
char *placement_explain_room(const struct grm *grm, const struct app *app);

/* Why a queued application has not started. */
char *placement_explain(const struct grm *grm, const struct app *app);
