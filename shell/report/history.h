/* What a report needs and the machine does not keep: where applications were before they were moved or queued
 * again, and netsim's curves. */
#pragma once

#include "kernel/proc/app.h"

#include <jansson.h>

/* A time that an application spent on one set of PEs. */
struct stay {
    const struct app *app;
    struct ranges place;
    time_ns start_ns, end_ns;
    enum { STAY_LAST, STAY_MOVED, STAY_LOST } ending;
};

struct history {
    struct listener listener;
    struct machine *machine;
    GArray *stays;      /* all but each application's last */
    GHashTable *latest; /* application -> 1 + the index of its latest in `stays` */
    json_t *curves;
};

struct history *history_new(void);
void history_follow(struct history *history, struct machine *machine);
void history_free(struct history *history);

/* Visits every stay so far; those under way end now. */
void history_each(const struct history *history, void (*visit)(const struct stay *stay, void *data),
                  void *data);
