/* A task: native code on a fiber, whose compute time is counted and spent on a PE's CPU.
 *
 * A running task is ahead of the clock by the time that it owes, which is at most one slice. It need not wait
 * for the clock to send a message, since the message carries task_now. It must call task_sync before it looks
 * at or changes anything that others can change or see meanwhile. */
#pragma once

#include "pe/cpu.h"
#include "pe/fiber.h"
#include "pe/gate.h"
#include "pe/loader/image.h"
#include "pe/threads.h"

enum task_state { TASK_NEW, TASK_READY, TASK_RUNNING, TASK_BLOCKED, TASK_ENDING, TASK_ENDED };

struct task {
    struct gate gate; /* first, where x86_64/gate.S finds it */
    struct pe *pe;
    enum task_state state;
    enum task_state left_as; /* by its fiber, which in a stretch is ahead of `state` */
    struct stretch *stretch; /* or NULL */
    int32_t onlookers;    /* who may touch its memory or interrupt it at any time, so it has no stretches */
    struct task *settles; /* or NULL: it has left its fiber for a moment, for task_settle of that one */
    bool paused;
    volatile bool cut_off; /* by Ctrl-C, which also stops the clock, so it ends without paying what it owes */
    bool counted;          /* its program counts blocks, so it was not built with --no-count */
    bool is_interrupted;   /* it is in `interrupt` */
    bool has_lost_count;   /* the program wrote over its counter */
    volatile bool needs_attention;     /* at its next call */
    volatile bool is_filling_memory;   /* it is in memset or the like, which host_memory.c may cut short */
    volatile bool is_over_host_memory; /* set by the timer there */
    int signal;                        /* what ended it, or 0 */
    time_ns owed_ns;                   /* while it runs */
    time_ns paid_ns;                   /* all that it owed before that */
    time_ns computed_ns;               /* the part of all that it has owed which was the program's own */

    struct meters *meters;
    int32_t sharers;     /* the tasks that divide its PE's memory bandwidth, itself among them */
    struct meter *meter; /* prices its program's code; NULL if it has no image, and once it has ended */
    /* Code from t3ecc 1.0 counts this down by one for each block, and calls t3e_slice_end below zero. */
    int64_t *blocks_left;
    int64_t blocks_given, block_ps, carried_ps, slice_blocks;
    int64_t byte_ps, maths_ps; /* what library functions cost such code */
    time_ns slice_ns;
    time_ns slice_most_ns; /* a slice shorter than this grows by 1/32 each time that it is used up */

    void (*main)(struct task *task);    /* on the fiber */
    void (*ended)(struct task *task);   /* in a turn of the PE, once it has paid what it owed; may free it */
    void (*overran)(struct task *task); /* or NULL: on the fiber, before it yields in mid-computation */
    void (*interrupt)(struct task *task); /* set it to have it called once, on the fiber, when that resumes */
    const struct image *image;            /* or NULL */
    struct crash *crash;                  /* where a signal ended it, if that is known */
    struct burst burst;
    struct fiber fiber;
};

/* Set `main`, `ended`, `blocks_left`, `meters`, the gate and the fiber's stack first. */
void task_start(struct task *task, struct pe *pe, const struct params *params, int nice);

/* From outside the task: it never runs again, and `ended` is not called. */
void task_destroy(struct task *task);

/* Takes it off its CPU, and puts it back on that or another. A wake-up meanwhile is remembered. */
void task_pause(struct task *task);
void task_continue(struct task *task, struct pe *pe);

/* Does nothing unless the task is blocked. */
void task_wake(struct task *task);

/* No other thread computes for it after this. Call it before freeing what its code may use. */
void task_close_stretch(struct task *task);

void task_settle_slowly(struct task *task);

/* Call before touching the memory of a task that has no onlookers, or adding one. If it is in a stretch, this
 * brings it to the end, so that what is seen does not depend on how far a thread has got. */
static inline void task_settle(struct task *task)
{
    if (G_UNLIKELY(task->stretch))
        task_settle_slowly(task);
}

/* For stretch.c, on any thread. False if the task stopped short of the slice's end. */
bool task_run_slice(struct task *task, time_ns *cost_ns);

/* The rest is for the running task itself. */

/* Its own time, with all that it has computed. */
time_ns task_now(struct task *task);

/* Adds CPU time to what it owes. Never yields, so it is safe in the middle of a change. */
static inline void task_charge(struct task *task, time_ns cost_ns)
{
    task->owed_ns += cost_ns;
}

/* Charges time to the program's own computing, and yields if that ends its slice. */
void task_compute(struct task *task, time_ns cost_ns);

/* The same for the work of a library function, which is free to a program that does not count. */
void task_compute_ps(struct task *task, int64_t cost_ps);

/* Yields until the clock has caught up with it. */
void task_sync(struct task *task);

/* task_sync, if it is more than a slice ahead. */
void task_pace(struct task *task);

/* Yields until task_wake, and until the clock has caught up. */
void task_block(struct task *task);

/* In a stretch, before it touches anything but its own memory. Returns on the main thread. */
void task_end_stretch(void);

void task_set_slice(struct task *task, time_ns slice_ns);

/* Ends it; `signal` is 0 for an ordinary exit. */
G_NORETURN void task_end(struct task *task, int signal);
