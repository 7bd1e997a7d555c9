/* SHMEM's state, its costs, and the checked ways into a rank's own memory. */
#include "ipc/shmem/heap.h"
#include "pe/guarded.h"

#include <math.h>
#include <string.h>

PARAM(send_cost, "shmem.send_cost", PARAM_DURATION, "600ns", "CPU time to start a put, a get or an atomic",
      .most = SECOND);
PARAM(latency, "shmem.latency", PARAM_DURATION, "1400ns",
      "From the CPU to the network, through the E-registers; the CPU is free meanwhile", .most = SECOND);
PARAM(poll_cost, "shmem.poll_cost", PARAM_DURATION, "100ns", "CPU time to test a word or read a message",
      .least = 1, .most = SECOND);
PARAM(slice, "shmem.slice", PARAM_DURATION, "200ns",
      "How far a rank may run ahead of the clock just after a SHMEM call", .least = 100, .most = SECOND);
PARAM(slice_most, "shmem.longest_slice", PARAM_DURATION, "20us",
      "What shmem.slice grows to while a rank makes no SHMEM call", .least = 100, .most = SECOND);

static void destroy(struct cleanup *cleanup)
{
    struct shmem_world *all = OWNER(cleanup, struct shmem_world, cleanup);
    for (int32_t i = 0; i < all->world->size; i++) {
        struct shmem_rank *sh = &all->ranks[i];
        endpoint_close(&sh->memory);
        g_clear_pointer(&sh->comms, g_array_unref);
        g_ptr_array_unref(sh->teams);
        g_ptr_array_unref(sh->contexts);
    }
    g_clear_pointer(&all->heap, sh_heap_free);
    g_free(all);
}

static void create(struct world *world)
{
    const struct params *params = world->params;
    struct shmem_world *all = world->shmem = g_malloc0(sizeof *all + world->size * sizeof all->ranks[0]);
    *all = (struct shmem_world){.world = world,
                                .costs.send_ns = params_integer(params, "shmem.send_cost"),
                                .costs.latency_ns = params_integer(params, "shmem.latency"),
                                .costs.receive_ns = params_integer(params, "shmem.poll_cost"),
                                .poll_ns = params_integer(params, "shmem.poll_cost"),
                                .slice_ns = params_integer(params, "shmem.slice"),
                                .slice_most_ns = params_integer(params, "shmem.longest_slice"),
                                .costs.send_byte_ns = world->transport->network->wire.node_ns_per_byte};
    for (int32_t i = 0; i < world->size; i++) {
        struct shmem_rank *sh = world->ranks[i].shmem = &all->ranks[i];
        sh->rank = &world->ranks[i];
        sh->all = all;
        task_settle(&sh->rank->task);
        sh->rank->task.onlookers++;
        endpoint_open(&sh->memory, world->transport, sh->rank->endpoint.pe);
        sh->memory.account = sh->rank->endpoint.account;
        sh_teams_open(sh);
    }
    world_on_destroy(world, &all->cleanup, destroy);
}

struct shmem_rank *sh_state(struct rank *rank)
{
    if (!rank->world->shmem)
        create(rank->world);
    const struct shmem_world *all = rank->world->shmem;
    /* What follows may be a spin on a word that another rank will write. */
    if (rank->task.slice_ns != all->slice_ns)
        task_set_slice(&rank->task, all->slice_ns);
    rank->task.slice_most_ns = all->slice_most_ns;
    return rank->shmem;
}

struct shmem_rank *sh_enter(struct rank *rank)
{
    if (rank_is_reentering(rank))
        rank_fail(rank, 1, REENTRY_CAUSE);
    return sh_state(rank);
}

void sh_poll(struct shmem_rank *sh)
{
    task_charge(&sh->rank->task, sh->all->poll_ns);
    task_sync(&sh->rank->task);
}

time_ns sh_pay_to_send(struct shmem_rank *sh, size_t bytes)
{
    struct task *task = &sh->rank->task;
    task_charge(task, sh->all->costs.send_ns);
    time_ns when = task_now(task) + sh->all->costs.latency_ns;
    /* The CPU itself loads the E-registers, no faster than they drain. */
    task_charge(task, llround((double)bytes * sh->all->costs.send_byte_ns));
    return when;
}

void sh_copy(struct shmem_rank *sh, void *to, const void *from, size_t bytes)
{
    if (!guarded_copy(to, from, bytes))
        sh_fail(sh, "a buffer of %zu bytes is null, unmapped or read-only", bytes);
}

void sh_copy_strided(struct shmem_rank *sh, void *to, ptrdiff_t to_stride, const void *from,
                     ptrdiff_t from_stride, size_t count, size_t width)
{
    if (to_stride == 1 && from_stride == 1) {
        sh_copy(sh, to, from, count * width);
        return;
    }
    for (size_t i = 0; i < count; i++)
        sh_copy(sh, (char *)to + i * to_stride * width, (const char *)from + i * from_stride * width, width);
}

size_t sh_bytes(struct shmem_rank *sh, size_t count, size_t width)
{
    if (width && count > ((size_t)1 << 46) / width)
        sh_fail(sh, "a count of %td is out of range", (ptrdiff_t)count);
    return count * width;
}

union word {
    uint16_t two;
    uint32_t four;
    uint64_t eight;
};

uint64_t sh_word_load(const void *from, size_t width)
{
    union word word = {.eight = 0};
    memcpy(&word, from, width);
    return width == 2 ? word.two : width == 4 ? word.four : word.eight;
}

void sh_word_store(void *to, size_t width, uint64_t value)
{
    union word word = {.eight = value};
    if (width == 2)
        word.two = (uint16_t)value;
    else if (width == 4)
        word.four = (uint32_t)value;
    memcpy(to, &word, width);
}
