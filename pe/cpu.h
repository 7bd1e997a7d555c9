/* A PE's CPU. System work comes first and runs to its end; user bursts share what is left by weight. That is
 * its first core, which the account describes. Any other core runs one task and nothing else. */
#pragma once

#include "pe/pe.h"

enum { NICE_DEFAULT = 20, NICE_MOST = 39 };

/* A stretch of user computing. Set `left_ns`, `weight` and `done`, then start it. */
struct burst {
    time_ns left_ns;
    int32_t weight;
    bool quiet;                        /* use the time, but do not call `done` */
    void (*done)(struct burst *burst); /* called in a turn of the PE; may free or restart the burst */
    struct pe *pe;                     /* NULL unless started */
    struct burst *next;
    bool has_own_core;
    time_ns started_ns; /* on its own core */
    struct work work;
};

int32_t cpu_weight(int nice);

void burst_start(struct burst *burst, struct pe *pe);

/* Leaves in `left_ns` what it had still to do. Does nothing to a burst that is not started. */
void burst_stop(struct burst *burst);

/* From now on it runs on another core than the first. It must be started. */
void burst_take_own_core(struct burst *burst);

/* Adds system work after any that is under way, and returns when it will end. */
time_ns cpu_system(struct pe *pe, time_ns cost_ns);

/* Forgets the system work that is under way, for a PE that stops. */
void cpu_drop_system(struct pe *pe);

/* While held, the CPU's spare time counts as user time: a replayed job, whose length is given, is there.
 * A `change` of 1 holds `count` PEs, from the physical one `first`, and -1 lets the same ones go. Time may
 * not pass while a PE has two holds. */
void cpu_hold(struct pe_array *array, int32_t first, int32_t count, int32_t change);

/* Brings user_ns and system_ns up to now. */
void cpu_settle(struct pe *pe);

/* The user bursts that have time left. */
int32_t cpu_load(struct pe *pe);
