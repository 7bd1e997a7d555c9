/* Faults from a log or at random, and the site's response: repairs and reboots. It responds to the operator's
 * faults too, but leaves their repair to the operator. */
#pragma once

#include "kernel/machine.h"
#include "pe/random.h"

enum { MOST_FAULTS = 1000000 };

struct fault {
    time_ns when_ns;   /* from the start of the outages */
    time_ns repair_ns; /* -1 if the log does not say */
    int32_t pe;        /* its number at the first boot */
    int32_t line;
};

struct fault_log {
    GArray *faults; /* by time */
    bool foreign;   /* it numbers another machine's nodes */
    bool dated;     /* its times were dates, the first of which is: */
    int64_t first_date_s;
    int64_t skipped; /* records that name no node */
    int32_t first_skipped_line;
};

struct fault_settings {
    const char *path, *system; /* or NULL */
    time_ns mtbf_ns, pe_mtbf_ns, repair_ns;
    bool rejoin;          /* a mended PE needs no reboot */
    int64_t reboot_after; /* or 0 */
    time_ns reboot_every_ns;
};

struct outages {
    /* Set these before the start. */
    struct fault_settings settings;
    struct fault_log log;                     /* zero if there is none */
    void (*overrun)(struct outages *outages); /* MOST_FAULTS faults or reboots have passed */

    int64_t faults, reboots;
    bool folded; /* the log names more nodes than the pool has */

    struct machine *machine;
    time_ns start_ns, last_tick_ns;
    unsigned next_fault;
    struct random random;
    GPtrArray *repairs; /* under way */
    GPtrArray *fallen;  /* nodes that have gone down since the last map */
    bool changed;       /* a PE has died or been mended since then */
    struct event logged_fault, random_fault, tick, review, awaited_tick;
    struct listener listener;
};

/* Fails if the log or the schedule does not suit the machine. */
bool outages_check(const struct outages *outages, const struct machine *machine, GError **error);

void outages_start(struct outages *outages, struct machine *machine);

/* Repairs that are under way are finished at once. */
void outages_stop(struct outages *outages);
