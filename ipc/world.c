#include "ipc/world.h"

#include "ipc/rank_memory.h"
#include "ipc/watch/watch.h"
#include "pe/cost/meter.h"
#include "pe/host_memory.h"
#include "pe/pages.h"

/* Ranks' kernel stacks lie end to end. Their tops are staggered, so as not to share one set of a cache, but
 * so little that a usual call stays in one page. */
enum { KERNEL_STACK_BYTES = 260 * 1024, STAGGER_BYTES = 64, STAGGERS = 32 };

static size_t kernel_stacks_bytes(const struct world *world)
{
    return round_up((size_t)world->size * KERNEL_STACK_BYTES, PAGE_BYTES);
}

static struct clock *clock_of(const struct world *world)
{
    return world->transport->network->clock;
}

static void report_failure(struct event *event)
{
    struct world *world = OWNER(event, struct world, failure);
    g_autofree char *why = g_steal_pointer(&world->failure_why);
    if (why || !world->active)
        world->failed(world, world->failure_status, why);
}

bool world_init(struct world *world, struct transport *transport, const struct params *params, int32_t size)
{
    *world = (struct world){.transport = transport,
                            .params = params,
                            .ranks = g_new0(struct rank, size),
                            .size = size,
                            .failure.fire = report_failure};
    for (int32_t i = 0; i < size; i++) {
        world->ranks[i].world = world;
        world->ranks[i].number = world->ranks[i].first_on_pe = world->ranks[i].last_on_pe = i;
        world->ranks[i].task.sharers = 1;
    }
    host_memory_watch(params);
    world->kernel_stacks = addresses_take(ADDRESSES_OF_EMULATOR, kernel_stacks_bytes(world));
    world->meters = meters_new(params, size);
    return world->meters && world->kernel_stacks &&
           mprotect(world->kernel_stacks, kernel_stacks_bytes(world), PROT_READ | PROT_WRITE) == 0;
}

void world_share_pes(struct world *world, const int32_t *pes)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_int_hash, g_int_equal);
    struct rank *end = world->ranks + world->size;
    for (struct rank *rank = world->ranks; rank < end; rank++) {
        struct rank *first = g_hash_table_lookup(firsts, &pes[rank->number]);
        if (!first) {
            g_hash_table_insert(firsts, (void *)&pes[rank->number], rank);
            continue;
        }
        rank->first_on_pe = first->number;
        first->last_on_pe = rank->number;
        first->task.sharers++;
    }
    for (struct rank *rank = world->ranks; rank < end; rank++) {
        rank->last_on_pe = world->ranks[rank->first_on_pe].last_on_pe;
        rank->task.sharers = world->ranks[rank->first_on_pe].task.sharers;
    }
}

void world_destroy(struct world *world)
{
    for (int32_t i = 0; i < world->size; i++) {
        if (world->watch)
            watch_end(&world->ranks[i]);
        task_destroy(&world->ranks[i].task);
        endpoint_close(&world->ranks[i].endpoint);
    }
    while (world->cleanups) {
        struct cleanup *cleanup = world->cleanups;
        world->cleanups = cleanup->next;
        cleanup->run(cleanup);
    }
    clock_cancel(clock_of(world), &world->failure);
    for (int32_t i = 0; i < world->size; i++) {
        rank_memory_give(&world->ranks[i], world->ranks[i].memory_bytes);
        heap_destroy(&world->ranks[i].heap);
        image_unload(&world->ranks[i].image);
    }
    if (world->kernel_stacks)
        addresses_give(ADDRESSES_OF_EMULATOR, world->kernel_stacks, kernel_stacks_bytes(world));
    g_clear_pointer(&world->meters, meters_free);
    g_clear_pointer(&world->warned, g_hash_table_unref);
    g_free(world->failure_why);
    g_free(world->ranks);
}

void world_on_destroy(struct world *world, struct cleanup *cleanup, void (*run)(struct cleanup *cleanup))
{
    *cleanup = (struct cleanup){run, world->cleanups};
    world->cleanups = cleanup;
}

static void fail_soon(struct world *world)
{
    struct clock *clock = clock_of(world);
    clock_schedule(clock, &world->failure, current_task ? task_now(current_task) : clock->now);
}

void world_release(struct world *world)
{
    if (--world->active == 0 && world->living && !world->failure_why)
        fail_soon(world);
}

void world_blame(const struct rank *rank, const void *call_site)
{
    if (rank->world->failure_why)
        return;
    rank->world->culprit = rank;
    rank->world->culprit_site = call_site;
}

void world_fail(struct world *world, int status, const char *format, ...)
{
    if (world->failure_why)
        return;
    va_list arguments;
    va_start(arguments, format);
    world->failure_why = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    world->failure_status = status;
    fail_soon(world);
}

void rank_attend(struct rank *rank, const char *call, bool system)
{
    rank->task.needs_attention = rank->world->watch != NULL;
    rank_memory_give_spare(rank);
    if (rank->task.is_over_host_memory)
        crash_now(SIGKILL, HOST_MEMORY_CAUSE);
    if (rank->world->watch)
        watch_enter(rank, call, system);
}

static void find_bindings(struct rank *rank)
{
    const ElfW(Shdr) *section =
        module_section_named(program_module(rank->image.program, 0), PROGRAM_BINDINGS_SECTION);
    rank->bindings = section ? (uintptr_t)rank->image.base + section->sh_addr : 0;
    rank->bindings_bytes = section ? section->sh_size : 0;
}

void rank_start(struct rank *rank, struct pe *pe, int nice)
{
    if (rank->image.program)
        find_bindings(rank);
    struct world *world = rank->world;
    endpoint_open(&rank->endpoint, world->transport, pe);
    rank->task.blocks_left = rank->image.abi.blocks_left;
    rank->task.fiber.stack = world->kernel_stacks + (size_t)rank->number * KERNEL_STACK_BYTES;
    rank->task.fiber.stack_bytes = KERNEL_STACK_BYTES - rank->number % STAGGERS * STAGGER_BYTES;
    rank->task.meters = world->meters;
    rank->task.gate.stack_top = rank->image.stack + rank->image.stack_bytes;
    rank->task.gate.thread_pointer = rank->image.thread_pointer;
    rank->task.image = &rank->image;
    rank->task.overran = world->watch ? watch_overrun : NULL;
    rank->task.needs_attention = world->watch != NULL;
    /* A lone process may fork, and be sent signals. */
    rank->task.onlookers += world->watch || world->size == 1;
    rank->endpoint.tap = world->watch ? &world->watch->tap : NULL;
    heap_init(&rank->heap, rank->image.heap, rank->image.heap_bytes, !rank->image.is_guarded);
    world->living++;
    world_hold(world);
    task_start(&rank->task, pe, world->params, nice);
    if (rank->number != rank->first_on_pe)
        burst_take_own_core(&rank->task.burst);
}

void rank_ended(struct rank *rank)
{
    if (rank->world->watch)
        watch_end(rank);
    rank->world->living--;
    world_release(rank->world);
}

void rank_warn(const struct rank *rank, const char *topic, const char *format, ...)
{
    struct world *world = rank->world;
    world->warned = world->warned ? world->warned : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_add(world->warned, (void *)topic))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    world->warn(rank, text);
}

void rank_block(struct rank *rank, const struct wait *wait)
{
    rank->wait = wait;
    if (G_UNLIKELY(rank->world->watch))
        watch_block(rank);
    world_release(rank->world);
    task_block(&rank->task);
}

void rank_wake(struct rank *rank)
{
    if (!rank->wait)
        return;
    rank->wait = NULL;
    if (G_UNLIKELY(rank->world->watch))
        watch_wake(rank);
    world_hold(rank->world);
    task_wake(&rank->task);
}

G_NORETURN static void await_end(struct rank *rank)
{
    fiber_swap_library_calls(NULL);
    for (;;) {
        rank->task.interrupt = NULL;
        task_block(&rank->task);
    }
}

void rank_exit_all(struct rank *rank, int status)
{
    rank->world->flush(rank);
    world_fail(rank->world, status & 0xff, "%s", "");
    await_end(rank);
}

void rank_fail(struct rank *rank, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *why = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    world_blame(rank, rank->call_site);
    world_fail(rank->world, status, "rank %d, in %s: %s", rank->number, rank->call, why);
    g_free(why);
    await_end(rank);
}
