/* What each user has used lately: PE time, which grows while an application runs and decays all the while. */
#pragma once

#include "kernel/sched/grm.h"

/* It counts what runs already. */
struct usage *usage_new(const struct grm *grm);
void usage_free(struct usage *usage);

/* For a policy's `started` and `leaving`. */
void usage_start(struct usage *usage, const struct app *app);
void usage_leave(struct usage *usage, const struct app *app);

/* As the number of PEs that, held for ever, would leave the same. The user is known from then on. */
double usage_of(struct usage *usage, const char *user);

/* Those that are known, in no fixed order. Free only the array. */
const char **usage_users(const struct usage *usage, unsigned *count);
