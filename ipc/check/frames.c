/* The frames on a rank's stack. Unwinding is slow, and ranks come to a call by the same few ways again and
 * again, so the last stack that was seen at each call and depth is kept. */
#include "ipc/check/state.h"

/* Innermost first. Addresses are kept as distances from the image's base, which are the same in every rank.
 */
struct known_stack {
    site_offset site;
    ptrdiff_t bottom;
    int count;
    ptrdiff_t places[CRASH_FRAMES], ends[CRASH_FRAMES];
};

/* The frames that are known end at an upcall, or where the program has moved to a stack of its own. */
static void unwind(const struct rank *rank, struct known_stack *stack)
{
    const struct image *image = &rank->image;
    struct crash walk = {0};
    crash_walk_stack(&walk);
    for (int i = 0; i < walk.frame_count; i++) {
        if ((uintptr_t)walk.frame_ends[i] - 1 - (uintptr_t)image->stack >= image->stack_bytes)
            return;
        stack->places[i] = walk.frames[i] - image->base;
        stack->ends[i] = walk.frame_ends[i] - image->base;
        stack->count++;
    }
}

/* Each frame must still return into the next. */
__attribute__((no_sanitize_address)) static bool still_holds(const struct known_stack *stack,
                                                             const char *base)
{
    for (int i = 0; i + 1 < stack->count; i++) {
        if (((const char *const *)(const void *)(base + stack->ends[i]))[-1] !=
            base + stack->places[i + 1] + 1)
            return false;
    }
    return true;
}

static const struct known_stack *current_stack(const struct rank *rank)
{
    const struct gate_call *call = rank->task.gate.call;
    struct known_stack now = {site_of(rank, gate_call_site(call)),
                              (const char *)call->program_frame - rank->image.base};
    void *key = GSIZE_TO_POINTER(now.site * 65599 + (size_t)now.bottom);
    struct known_stack *stack = g_hash_table_lookup(checker_of(rank)->stacks, key);
    if (!stack || stack->site != now.site || stack->bottom != now.bottom ||
        !still_holds(stack, rank->image.base)) {
        unwind(rank, &now);
        stack = g_memdup2(&now, sizeof now);
        g_hash_table_insert(checker_of(rank)->stacks, key, stack);
    }
    return stack;
}

bool frame_find(struct rank *rank, const char *address, struct frame *frame)
{
    const struct known_stack *stack = current_stack(rank);
    for (int i = 0; i < stack->count; i++) {
        *frame = (struct frame){rank->image.base + stack->places[i], rank->image.base + stack->ends[i]};
        if (address < frame->end)
            return true;
    }
    return false;
}
