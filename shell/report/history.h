/* What a report needs and the machine does not keep: where applications were before they were moved or queued
 * again, the GRM's meter through time, what dead PEs were, and the results of studies. It only listens. */
#pragma once

#include "kernel/proc/app.h"

#include <jansson.h>

/* A time that an application spent on one set of PEs. */
struct stay {
    const struct app *app;
    struct ranges place;
    time_ns start_ns, end_ns;
    enum { STAY_LAST, STAY_MOVED, STAY_LOST } ending;
    const char *cause; /* of a loss: an entry of the machine's log, or NULL */
};

/* Totals since the first boot. */
struct meter_reading {
    time_ns when;
    double busy_pe_s, queued_s;
};

/* What a log calls a job: its text, which is interned, or else its number. */
struct job_id {
    const char *text;
    int64_t number;
    bool known;
};

enum { MOST_READINGS = 8192 };

struct call;

struct history {
    struct listener listener;
    struct machine *machine;
    GArray *stays;      /* all but each application's last */
    GHashTable *latest; /* application -> 1 + the index of its latest in `stays` */
    GArray *job_ids;    /* by apid */
    json_t *curves, *replays, *programs;
    json_t *deaths;    /* by physical PE: when it last died, and its number and role then */
    time_ns mapped_ns; /* since when PEs have had their present numbers */
    json_t *calendar;  /* or NULL for the machine's own clock */
    int calendars_offered;
    time_ns reading_gap_ns; /* the least; it doubles as the readings fill up */
    int32_t reading_count;
    struct meter_reading readings[MOST_READINGS];
};

struct history *history_new(void);
void history_follow(struct history *history, struct machine *machine);
void history_free(struct history *history);

/* Keeps the result of a command that has ended, if the report shows its kind. */
void history_keep(struct history *history, const struct call *call);

/* A replay begins, by whose clock the first boot was at `zero_s`: since 1970 if it is `dated`, and otherwise
 * since a midnight. No one clock fits two replays, so with a second the report goes back to the machine's. */
void history_offer_calendar(struct history *history, double zero_s, bool dated);

void history_name_job(struct history *history, const struct app *app, const char *text, int64_t number);

struct meter_reading history_read_meter(const struct history *history);

/* Visits every stay so far; those under way end now. */
void history_each(const struct history *history, void (*visit)(const struct stay *stay, void *data),
                  void *data);
