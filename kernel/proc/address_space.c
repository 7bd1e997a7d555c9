#include "kernel/proc/address_space.h"

#include "kernel/proc/program_app.h"
#include "pe/cost/meter.h"
#include "pe/pages.h"

#include <string.h>

struct address_space {
    int32_t users;
    struct memory_copy *resident; /* whose data is in place, or NULL */
    char *heap_dirty;             /* without one: where the heap starts to be all zeros */
};

struct region {
    char *start;
    size_t bytes;
    void *saved;
};

/* One rank's data. */
struct memory_copy {
    struct cleanup cleanup;
    struct address_space *space;
    struct rank *rank;
    GArray *regions;                     /* empty while it is resident */
    void (*resume)(struct burst *burst); /* the task's own way of going on */
};

static void clear_region(void *region)
{
    g_free(((struct region *)region)->saved);
}

static void save_region(struct memory_copy *copy, char *start, const char *end)
{
    struct region region = {start, (size_t)(end - start), g_memdup2(start, (size_t)(end - start))};
    if (region.bytes)
        g_array_append_val(copy->regions, region);
}

/* A program that has moved to a stack of its own making may still need all of the first. */
static char *stack_in_use(const struct rank *rank)
{
    const struct gate *gate = &rank->task.gate;
    char *frame = gate->call ? (char *)gate->call->program_frame : gate->stack_top;
    return frame - PAGE_BYTES > rank->image.stack && frame <= gate->stack_top ? frame - PAGE_BYTES
                                                                              : rank->image.stack;
}

/* Fills `copy` with the data of the rank that is resident. */
static void save(struct memory_copy *copy, const struct rank *rank)
{
    const struct image *image = &rank->image;
    save_region(copy, stack_in_use(rank), image->base);
    for (unsigned i = 0; i < image->started->len; i++) {
        const struct module *module = image->started->pdata[i];
        for (size_t j = 0; j < (size_t)module->segment_count; j++) {
            const ElfW(Phdr) *segment = &module->segments[j];
            char *start = image->base + module->offset + segment->p_vaddr;
            if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
                save_region(copy, start, start + segment->p_memsz);
        }
    }
    /* The program may have closed pages of its heap with mprotect. */
    mprotect(rank->heap.start, (size_t)(rank->heap.usable - rank->heap.start), PROT_READ | PROT_WRITE);
    save_region(copy, rank->heap.start, rank->heap.touched);
}

static void evict(struct address_space *space)
{
    const struct heap *heap = &space->resident->rank->heap;
    mprotect(heap->start, (size_t)(heap->usable - heap->start), PROT_READ | PROT_WRITE);
    space->heap_dirty = heap->touched;
    space->resident = NULL;
}

static void bring_in(struct memory_copy *copy)
{
    struct address_space *space = copy->space;
    if (space->resident) {
        save(space->resident, space->resident->rank);
        evict(space);
    }
    for (unsigned i = 0; i < copy->regions->len; i++) {
        const struct region *region = &g_array_index(copy->regions, struct region, i);
        memcpy(region->start, region->saved, region->bytes);
    }
    g_array_set_size(copy->regions, 0);
    char *touched = copy->rank->heap.touched;
    if (space->heap_dirty > touched)
        memset(touched, 0, (size_t)(space->heap_dirty - touched));
    space->resident = copy;
}

static void take_turn(struct burst *burst)
{
    struct rank *rank = OWNER(burst, struct rank, task.burst);
    struct memory_copy *copy = program_app_of(rank)->memory_copy;
    if (copy->space->resident != copy && rank->task.state != TASK_ENDING)
        bring_in(copy);
    copy->resume(burst);
}

void address_space_leave(struct rank *rank)
{
    struct memory_copy *copy = program_app_of(rank)->memory_copy;
    if (!copy)
        return;
    if (copy->space->resident == copy)
        evict(copy->space);
    g_array_set_size(copy->regions, 0);
}

/* Only the last user's world may give the addresses back. */
static void release(struct cleanup *cleanup)
{
    g_autofree struct memory_copy *copy = OWNER(cleanup, struct memory_copy, cleanup);
    address_space_leave(copy->rank);
    program_app_of(copy->rank)->memory_copy = NULL;
    g_array_unref(copy->regions);
    if (--copy->space->users)
        copy->rank->image.mapping = NULL;
    else
        g_free(copy->space);
}

static struct memory_copy *join(struct address_space *space, struct rank *rank)
{
    struct memory_copy *copy = g_new(struct memory_copy, 1);
    *copy = (struct memory_copy){.space = space,
                                 .rank = rank,
                                 .regions = g_array_new(false, false, sizeof(struct region)),
                                 .resume = rank->task.burst.done};
    g_array_set_clear_func(copy->regions, clear_region);
    rank->task.burst.done = take_turn;
    space->users++;
    world_on_destroy(rank->world, &copy->cleanup, release);
    return program_app_of(rank)->memory_copy = copy;
}

void address_space_fork(struct rank *parent, struct rank *child)
{
    struct memory_copy *copy = program_app_of(parent)->memory_copy;
    if (!copy) {
        copy = join(g_new0(struct address_space, 1), parent);
        copy->space->resident = copy;
    }
    save(join(copy->space, child), parent);
    /* The copy includes the counter of compute time, which the child's meter must take over as it stands. */
    child->task.meter->counter = parent->task.meter->counter;
    child->task.meter->given_ps = parent->task.meter->given_ps;
}
