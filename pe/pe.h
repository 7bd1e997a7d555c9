/* A physical processing element: its libuv loop, its CPU and its memory. Logical numbers are the kernel's. */
#pragma once

#include "pe/clock.h"
#include "pe/params.h"

#include <uv.h>

/* How long cpu_hold has held something. */
struct hold_account {
    time_ns held_ns; /* add the time now for each hold that lasts */
    int64_t count;
};

/* One job may hold many thousands of PEs, so a group of neighbours can be held as a whole. A PE has been held
 * for the sum of its own account and its group's. */
enum { HOLD_GROUP_PES = 64 };
struct hold_group {
    struct hold_account whole;
    uint64_t may_be_busy; /* a bit for each PE that may have system work or bursts */
    struct hold_account each[HOLD_GROUP_PES];
};

struct pe {
    struct clock *clock;
    struct pe_loop *loop;
    int32_t number; /* physical: its node in the network */

    /* The CPU's account, kept by cpu.c and current as of the last cpu_settle. */
    struct hold_group *holds;
    struct burst *bursts;
    time_ns settled_ns, system_until_ns, user_ns, system_ns, held_ns;

    /* Messages between its cores; see ipc/shared_memory.h. */
    int32_t cores;
    double core_byte_ns;
    time_ns core_latency_ns, copied_ns;

    int64_t memory_bytes, memory_used_bytes;
    bool memory_withheld;        /* by a fault: nothing is free, whatever is given back */
    struct event *memory_wanted; /* or NULL: fired once, when memory is next given back */
};

/* All the PEs of a machine, and the loops that they run on. */
struct pe_array {
    struct pe *pes;
    struct hold_group *holds;
    struct pe_loop *loops;
    int32_t count, loop_count;
    int64_t spare_descriptors; /* of the host, once every loop is open */
};

/* Gives each PE a loop of its own where `most_loops` (0 for no wish), the machine's size and the descriptor
 * limit allow; otherwise PEs share loops, with the same results. A loop opens at its first turn. */
bool pe_array_init(struct pe_array *array, struct clock *clock, const struct params *params, int32_t count,
                   int32_t most_loops, GError **error);
void pe_array_destroy(struct pe_array *array);

/* For host I/O on the PE's behalf, which must be complete before the turn ends. */
uv_loop_t *pe_loop(struct pe *pe);

/* Something that a PE's CPU does: `run` is called from a turn of that PE's loop, and may free the work. */
struct work {
    struct event event;
    struct pe *pe;
    void (*run)(struct work *work);
    bool skips_turn; /* it needs nothing of the OS, so `run` is called straight from the clock */
};

void work_schedule(struct work *work, struct pe *pe, time_ns when);
void work_cancel(struct work *work);

static inline int64_t pe_memory_free(const struct pe *pe)
{
    return pe->memory_withheld ? 0 : pe->memory_bytes - pe->memory_used_bytes;
}

/* Fails, taking nothing, if that much is not free. */
static inline bool pe_memory_take(struct pe *pe, int64_t bytes)
{
    if (bytes > pe_memory_free(pe))
        return false;
    pe->memory_used_bytes += bytes;
    return true;
}

static inline void pe_memory_give(struct pe *pe, int64_t bytes)
{
    pe->memory_used_bytes -= bytes;
    g_assert(pe->memory_used_bytes >= 0);
    if (G_UNLIKELY(pe->memory_wanted))
        clock_schedule(pe->clock, g_steal_pointer(&pe->memory_wanted), pe->clock->now);
}
