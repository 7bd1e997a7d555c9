/* What a seed stands for: a machine, and a script that does not depend on how the run goes. */
#pragma once

#include "pe/base.h"

struct plan {
    uint64_t seed;
    const char *machine;
    char **overrides;
    GPtrArray *lines; /* none of them may fail, unless it starts with '-' */
    char *log;        /* the text of the job log that it replays */
};

#define LOG_FILE "storm.swf"
#define PROGRAM_FILE "./storm"

void plan_make(struct plan *plan, uint64_t seed);
void plan_clear(struct plan *plan);

/* A shell script that repeats the run with t3e itself. */
char *plan_script(const struct plan *plan);
