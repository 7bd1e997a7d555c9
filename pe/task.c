#include "pe/task.h"

#include "pe/cost/library.h"
#include "pe/crash.h"
#include "pe/loader/symbols.h"
#include "pe/stretch.h"
#include "pe/x86_64/processor.h"

#include <math.h>

PARAM(mhz, "pe.mhz", PARAM_INTEGER, "450", "The CPU's clock, in MHz", .least = 1, .most = 100000);
PARAM(block_cycles, "pe.cycles_per_block", PARAM_NUMBER, "6",
      "Cycles charged for each basic block of code from an earlier t3ecc", .most = 10000);
PARAM(byte_cycles, "pe.cycles_per_byte", PARAM_NUMBER, "1",
      "Cycles charged for each byte of a large memcpy, memset or memcmp in such code", .most = 100);
PARAM(maths_cycles, "pe.cycles_per_maths_call", PARAM_NUMBER, "80",
      "Cycles charged for sin; the rest of libm is priced in proportion. An estimate", .most = 10000);
PARAM(slice, "pe.slice", PARAM_DURATION, "1ms", "How far a computing rank may run ahead of the clock",
      .least = 100, .most = SECOND);

static void (*slice_end_stub)(void);
static const struct gate_entry *slice_end_entry; /* the one for code that has a meter */

/* The counter lies in the program's memory, so it is checked: it only ever falls, and no further than -1. */
static void count_blocks(struct task *task)
{
    if (G_UNLIKELY((uint64_t)task->blocks_given - (uint64_t)*task->blocks_left >
                   (uint64_t)task->blocks_given + 1)) {
        task->has_lost_count = true;
        *task->blocks_left = task->blocks_given = 0;
    }
    int64_t ps = (task->blocks_given - *task->blocks_left) * task->block_ps;
    if (task->meter) {
        ps += meter_read_ps(task->meter);
        task->has_lost_count |= task->meter->has_lost_count;
    }
    task->counted |= ps != 0;
    ps += task->carried_ps;
    task->blocks_given = *task->blocks_left;
    task->owed_ns += ps / 1000;
    task->computed_ns += ps / 1000;
    task->carried_ps = ps % 1000;
}

static void take_cpu(struct task *task)
{
    task->burst.quiet = task->state == TASK_BLOCKED;
    /* The OS starts a task and ends it. In between it talks to the network alone, as on a T3E. */
    task->burst.work.skips_turn = task->fiber.started && task->state != TASK_ENDING;
    if (!task->paused)
        burst_start(&task->burst, task->pe);
}

static void begin_slice(struct task *task)
{
    task->owed_ns = 0;
    *task->blocks_left = task->blocks_given = task->slice_blocks;
    if (task->meter)
        meter_set_slice(task->meter, task->slice_ns * 1000);
}

static void enter(struct task *task)
{
    for (;;) {
        current_task = task;
        fiber_enter(&task->fiber);
        current_task = NULL;
        if (G_LIKELY(!task->settles))
            break;
        stretch_finish(g_steal_pointer(&task->settles)->stretch);
    }
    count_blocks(task);
    if (G_UNLIKELY(task->has_lost_count) && !task->signal) {
        task->left_as = TASK_ENDING;
        task->signal = SIGSEGV;
        task->crash = g_memdup2(&(struct crash){"a global array was overrun"}, sizeof(struct crash));
    }
}

bool task_run_slice(struct task *task, time_ns *cost_ns)
{
    begin_slice(task);
    enter(task);
    *cost_ns = task->owed_ns;
    return task->left_as == TASK_READY;
}

/* Its slice ran out in its own code, with no call of the emulator's under way beneath that. Another rank's
 * dlopen would change the list of modules that they share. */
static bool may_stretch(const struct task *task)
{
    const struct gate *gate = &task->gate;
    return task->left_as == TASK_READY && gate->call && gate->call->entry == slice_end_entry &&
           !gate->upcall->call && !task->onlookers && !task->interrupt && !task->image->program->uses_dlopen;
}

static void report_uncounted(struct meter *meter, struct program_costs *costs)
{
    while (meter->uncounted_count) {
        int number = meter->uncounted[--meter->uncounted_count];
        costs->uncounted[number / 8] |= 1 << number % 8;
    }
}

void task_close_stretch(struct task *task)
{
    g_clear_pointer(&task->stretch, stretch_close);
    task->gate.is_in_stretch = false;
}

/* Runs it until it yields, and returns what that cost. A stretch may have done all or part of this. */
static time_ns run(struct task *task)
{
    if (G_UNLIKELY(task->stretch)) {
        time_ns cost_ns;
        if (stretch_next(task->stretch, &cost_ns))
            return cost_ns;
        task_close_stretch(task);
    }
    task->state = TASK_RUNNING;
    if (task->left_as != TASK_RUNNING && task->left_as != TASK_ENDING)
        begin_slice(task);
    if (task->left_as != TASK_ENDING)
        enter(task);
    task->state = task->left_as;
    time_ns cost_ns = task->owed_ns;
    if (task->meter && G_UNLIKELY(task->meter->uncounted_count))
        report_uncounted(task->meter, task->image->program->costs);
    if (may_stretch(task)) {
        task->gate.is_in_stretch = true;
        task->stretch = stretch_open(task);
    }
    return cost_ns;
}

static void resume(struct burst *burst)
{
    struct task *task = OWNER(burst, struct task, burst);
    if (task->state != TASK_ENDING) {
        time_ns cost_ns = run(task);
        burst->left_ns = MIN(cost_ns, TIME_LIMIT);
        task->paid_ns += burst->left_ns;
        if (G_LIKELY(task->state != TASK_ENDING || !task->cut_off)) {
            take_cpu(task);
            return;
        }
    }
    task->state = TASK_ENDED;
    g_clear_pointer(&task->meter, g_free);
    task->ended(task);
}

static void run_main(struct fiber *fiber)
{
    struct task *task = OWNER(fiber, struct task, fiber);
    task->main(task);
    task_end(task, 0);
}

void task_set_slice(struct task *task, time_ns slice_ns)
{
    task->slice_ns = slice_ns;
    task->slice_blocks = MAX(1, slice_ns * 1000 / task->block_ps);
    if (task->state == TASK_RUNNING) {
        count_blocks(task);
        *task->blocks_left = task->blocks_given = MIN(task->blocks_given, task->slice_blocks);
        if (task->meter)
            meter_shorten_slice(task->meter, slice_ns * 1000);
    }
}

static void open_meter(struct task *task)
{
    if (!slice_end_stub) {
        slice_end_stub = (void (*)(void))symbol_function("t3e_slice_end")->stub;
        slice_end_entry = symbol_function("t3e_slice_end_at");
        hooks_open(slice_end_entry->stub);
    }
    task->meter = meter_new(task->meters, task->image->base, task->sharers);
}

void task_start(struct task *task, struct pe *pe, const struct params *params, int nice)
{
    crash_handlers_install();
    if (task->image)
        open_meter(task);
    double cycle_ps = 1e6 / (double)params_integer(params, "pe.mhz");
    task->byte_ps = llround(params_number(params, "pe.cycles_per_byte") * cycle_ps);
    task->maths_ps = llround(params_number(params, "pe.cycles_per_maths_call") * cycle_ps);
    task->block_ps = MAX(1, llround(params_number(params, "pe.cycles_per_block") * cycle_ps));
    task_set_slice(task, params_integer(params, "pe.slice"));
    task->pe = pe;
    task->fiber.entry = run_main;
    task->burst = (struct burst){.weight = cpu_weight(nice), .done = resume};
    task->state = task->left_as = TASK_READY;
    take_cpu(task);
}

void task_destroy(struct task *task)
{
    g_assert(task != current_task);
    task_close_stretch(task);
    burst_stop(&task->burst);
    fiber_abandon(&task->fiber);
    g_clear_pointer(&task->crash, g_free);
    g_clear_pointer(&task->meter, g_free);
    task->state = TASK_ENDED;
}

void task_pause(struct task *task)
{
    task->paused = true;
    burst_stop(&task->burst);
}

void task_continue(struct task *task, struct pe *pe)
{
    g_assert(task->paused);
    task->paused = false;
    task->pe = pe;
    if (task->state != TASK_ENDED)
        take_cpu(task);
}

void task_wake(struct task *task)
{
    if (task->state != TASK_BLOCKED)
        return;
    burst_stop(&task->burst);
    task->state = TASK_READY;
    take_cpu(task);
}

/* Fibers do not nest, so a running task steps out of its own. No virtual time passes. */
void task_settle_slowly(struct task *task)
{
    struct task *caller = current_task;
    if (!caller) {
        stretch_finish(task->stretch);
        return;
    }
    caller->settles = task;
    fiber_leave(&caller->fiber);
}

time_ns task_now(struct task *task)
{
    count_blocks(task);
    return task->pe->clock->now + task->owed_ns;
}

static void yield(struct task *task, enum task_state state)
{
    task->left_as = state;
    fiber_leave(&task->fiber);
    if (!task->gate.is_in_stretch && G_UNLIKELY(task->interrupt)) {
        void (*interrupt)(struct task * task) = task->interrupt;
        task->interrupt = NULL;
        bool was_interrupted = task->is_interrupted;
        task->is_interrupted = true;
        interrupt(task);
        task->is_interrupted = was_interrupted;
    }
}

static void overrun(struct task *task)
{
    if (task->overran)
        task->overran(task);
    if (task->slice_ns < task->slice_most_ns)
        task_set_slice(task, MIN(task->slice_most_ns, task->slice_ns + task->slice_ns / 32));
    yield(task, TASK_READY);
}

void task_compute(struct task *task, time_ns cost_ns)
{
    count_blocks(task);
    task->owed_ns += cost_ns;
    task->computed_ns += cost_ns;
    if (task->owed_ns > task->slice_ns)
        overrun(task);
}

void task_compute_ps(struct task *task, int64_t cost_ps)
{
    count_blocks(task);
    if (!task->counted)
        return;
    task->carried_ps += cost_ps;
    task_compute(task, 0);
}

void task_sync(struct task *task)
{
    count_blocks(task);
    if (task->owed_ns)
        yield(task, TASK_READY);
}

void task_pace(struct task *task)
{
    count_blocks(task);
    if (task->owed_ns > task->slice_ns)
        yield(task, TASK_READY);
}

void task_block(struct task *task)
{
    yield(task, TASK_BLOCKED);
}

void task_end(struct task *task, int signal)
{
    task->signal = signal;
    yield(task, TASK_ENDING);
    g_assert_not_reached();
}

void task_end_stretch(void)
{
    yield(current_task, TASK_RUNNING);
}

EXPORT void t3e_slice_end(void);
void t3e_slice_end(void)
{
    overrun(current_task);
}

/* From x86_64/hooks.S. While the task is away, its call shows the block that it was in and not the hook. */
EXPORT void t3e_slice_end_at(void *block);
void t3e_slice_end_at(void *block)
{
    void **site = &current_task->gate.call->program_frame[1], *hook = *site;
    *site = block;
    overrun(current_task);
    *site = hook;
}

/* The hook in a shared library that t3ecc 1.0 linked; a program has its own. It runs on the program's stack.
 */
EXPORT void count_shared_block(void) __asm__("__wrap___sanitizer_cov_trace_pc");
__attribute__((no_sanitize_address)) void count_shared_block(void)
{
    if (--*current_task->blocks_left < 0)
        slice_end_stub();
}
