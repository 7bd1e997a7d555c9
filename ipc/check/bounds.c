/* Compares a buffer with the memory in which it lies: a block from malloc, a variable, or a function's frame.
 */
#include "ipc/check/state.h"
#include "ipc/check/variables.h"
#include "pe/guarded.h"

enum { MOST_RUNS = 64 };

/* A buffer is checked run by run, each of values of one predefined type. */
struct bounds_walk {
    struct rank *rank;
    const struct rank *owner;
    int runs_left;
    bool may_join; /* a type of several blocks may join neighbouring variables, so none is overrun */
};

struct run {
    const char *start;
    int64_t bytes;
    const struct datatype *type;
};

static bool fits(const struct bounds_walk *walk, struct run run, int64_t room, const char *what,
                 const char *name)
{
    struct call_record call = current_call(walk->rank);
    if (run.bytes <= room || walk->may_join)
        return true;
    report_finding(checker_of(walk->rank), "buffer-overrun", &call, NULL,
                   "{1} names a buffer of %" PRId64 " bytes, but %s%s ends after at most %" PRId64, run.bytes,
                   what, name, room);
    return false;
}

/* Bytes and characters may stand for anything, and what a pair is made of is not always known. */
static bool has_declared_type(const struct bounds_walk *walk, struct run run,
                              const struct variable_part *part)
{
    const struct datatype *type = run.type;
    bool is_complex = type->encoding == ENCODING_COMPLEX;
    if (!part->type_name || type->size == 1 || type->elements > 1 || type->object.handle == MPI_WCHAR ||
        (part->encoding == (is_complex ? ENCODING_REAL : type->encoding) &&
         part->value_bytes == type->size / (is_complex ? 2 : 1)))
        return true;
    struct call_record call = current_call(walk->rank);
    report_finding(checker_of(walk->rank), "type-mismatch", &call, NULL,
                   "{1} names as %s what the variable %s holds as %s", object_name(&type->object), part->name,
                   part->type_name);
    return false;
}

static struct variables *variables_of(const struct bounds_walk *walk, const struct module *module)
{
    GHashTable *tables = checker_of(walk->rank)->variables;
    if (!g_hash_table_contains(tables, module))
        g_hash_table_insert(tables, (void *)module, variables_read(module));
    return g_hash_table_lookup(tables, module);
}

/* The symbol table says where a static variable ends, even without -g. */
static bool fits_symbol(const struct bounds_walk *walk, struct run run, const struct module *module,
                        size_t offset)
{
    size_t into;
    const char *name = module_symbol_at(module, STT_OBJECT, offset, &into);
    if (!name || module_symbol_at(module, STT_OBJECT, offset + run.bytes - 1, &into) == name)
        return true;
    int64_t inside = 0, outside = run.bytes - 1;
    while (inside + 1 < outside) {
        int64_t middle = (inside + outside) / 2;
        *(module_symbol_at(module, STT_OBJECT, offset + middle, &into) == name ? &inside : &outside) = middle;
    }
    g_autofree char *plain = g_strndup(name, strcspn(name, "."));
    return fits(walk, run, outside, "the variable ", plain);
}

static bool suits_static(const struct bounds_walk *walk, struct run run, const struct module *module)
{
    size_t offset = (size_t)(run.start - walk->owner->image.base) - module->offset;
    struct variable_part part;
    if (run.type->size > 1 && variables_find_static(variables_of(walk, module), offset, &part) &&
        !has_declared_type(walk, run, &part))
        return false;
    return fits_symbol(walk, run, module, offset);
}

/* Where no variable is known, the frame at least ends at its return address. */
static bool suits_frame(const struct bounds_walk *walk, struct run run, struct frame frame)
{
    const struct image *image = &walk->rank->image;
    const struct module *module = image_module_at(image, frame.place);
    size_t place = (size_t)(frame.place - image->base) - module->offset;
    struct variable_part part;
    if (variables_find_local(variables_of(walk, module), place, run.start - frame.end, &part))
        return has_declared_type(walk, run, &part) &&
               fits(walk, run, part.room_bytes, "the variable ", part.name);
    return fits(walk, run, MAX(0, frame.end - run.start - (int64_t)sizeof(void *)), "its function's frame",
                "");
}

static bool is_on_stack(const struct rank *rank, const char *address)
{
    return (uintptr_t)address - (uintptr_t)rank->image.stack < rank->image.stack_bytes;
}

/* For the running rank, which may have made itself another stack. */
static bool is_in_dead_frame(const struct rank *rank, const char *address)
{
    const char *bottom = (const char *)rank->task.gate.call->program_frame;
    return is_on_stack(rank, address) && is_on_stack(rank, bottom) && address < bottom;
}

static bool suits_stack(const struct bounds_walk *walk, struct run run)
{
    const struct gate *gate = &walk->rank->task.gate;
    if (!is_on_stack(walk->rank, (const char *)gate->call->program_frame) ||
        is_in_dead_frame(walk->rank, run.start))
        return true;
    struct frame frame;
    if (frame_find(walk->rank, run.start, &frame))
        return suits_frame(walk, run, frame);
    return fits(walk, run, (const char *)gate->stack_top - run.start, "the stack", "");
}

static bool suits_memory(const struct bounds_walk *walk, struct run run)
{
    const struct module *module = image_module_at(&walk->owner->image, run.start);
    if (module)
        return suits_static(walk, run, module);
    if (is_on_stack(walk->owner, run.start))
        return walk->owner != walk->rank || suits_stack(walk, run);
    if (walk->may_join)
        return true;
    size_t room = heap_size(&walk->owner->heap, run.start);
    room = room ? room : heap_room_at(&walk->owner->heap, run.start);
    return !room || fits(walk, run, (int64_t)room, "its block from malloc", "");
}

static bool check_run(void *state, char *start, int64_t count, const struct datatype *type)
{
    struct bounds_walk *walk = state;
    return suits_memory(walk, (struct run){start, (count - 1) * type->extent + type->true_ub, type}) &&
           --walk->runs_left;
}

void check_bounds(struct rank *rank, const struct rank *owner, struct buffer buffer)
{
    struct sound_buffer now = {buffer, rank->call_site, heap_size(&owner->heap, buffer.base)};
    uint64_t hash = ((uintptr_t)buffer.base + 31 * (uintptr_t)now.call_site) * UINT64_C(0x9e3779b97f4a7c15);
    struct sound_buffer *known = &checked_rank(rank)->sound[(hash >> 32) % BOUNDS_CACHED];
    if (known->buffer.base == buffer.base && known->buffer.type == buffer.type &&
        known->buffer.count >= buffer.count && known->call_site == now.call_site &&
        known->block_bytes == now.block_bytes)
        return;
    struct bounds_walk walk = {rank, owner, MOST_RUNS,
                               !buffer.type->predefined && buffer.type->block_count != 1};
    if (buffer_walk(buffer, check_run, &walk) || !walk.runs_left)
        *known = now;
}

bool check_window_start(struct rank *rank, struct buffer memory)
{
    struct call_record call = current_call(rank);
    char first;
    if (guarded_copy(&first, memory.base, 1))
        check_bounds(rank, rank, memory);
    else
        report_finding(checker_of(rank), "buffer-overrun", &call, NULL,
                       "{1} names a window of %" PRId64 " bytes at an address where there is no memory",
                       memory.count);
    return heap_size(&rank->heap, memory.base);
}

void check_window_end(struct rank *rank, struct buffer memory, bool was_block)
{
    struct call_record call = current_call(rank);
    if (was_block && !heap_size(&rank->heap, memory.base))
        report_finding(checker_of(rank), "buffer-changed", &call, NULL,
                       "a window's memory was freed before {1}");
    else if (is_in_dead_frame(rank, memory.base))
        report_finding(checker_of(rank), "buffer-changed", &call, NULL,
                       "a window's memory was a local variable of a function that returned before {1}");
}
