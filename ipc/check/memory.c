/* The checks on one buffer or two: bounds, contents, overlap and types. */
#include "ipc/check/state.h"

enum { MOST_RUNS = 64, MOST_TYPE_RUNS = 1024 };

struct bounds_walk {
    struct rank *rank;
    const struct rank *owner;
    int runs_left;
};

static bool overruns(const struct bounds_walk *walk, int64_t bytes, int64_t room, const char *what,
                     const char *name)
{
    struct call_record call = current_call(walk->rank);
    if (bytes > room)
        report_finding(checker_of(walk->rank), "buffer-overrun", &call, NULL,
                       "{1} names a buffer of %" PRId64 " bytes, but %s%s ends after at most %" PRId64, bytes,
                       what, name, room);
    return bytes > room;
}

static bool overruns_variable(const struct bounds_walk *walk, const char *start, int64_t bytes)
{
    const struct image *image = &walk->owner->image;
    const struct module *module = image_module_at(image, start);
    size_t offset = (size_t)(start - image->base) - module->offset, into;
    const char *name = module_symbol_at(module, STT_OBJECT, offset, &into);
    if (!name || module_symbol_at(module, STT_OBJECT, offset + bytes - 1, &into) == name)
        return false;
    int64_t inside = 0, outside = bytes - 1;
    while (inside + 1 < outside) {
        int64_t middle = (inside + outside) / 2;
        *(module_symbol_at(module, STT_OBJECT, offset + middle, &into) == name ? &inside : &outside) = middle;
    }
    g_autofree char *plain = g_strndup(name, strcspn(name, "."));
    return overruns(walk, bytes, outside, "the variable ", plain);
}

/* The lowest word from `start` on that holds the address, or `end`. */
__attribute__((no_sanitize_address)) static const char *find_word(const char *start, const char *end,
                                                                  const char *address)
{
    for (start += -(uintptr_t)start % sizeof address; start + sizeof address <= end;
         start += sizeof address) {
        if (*(const char *const *)(const void *)start == address)
            return start;
    }
    return end;
}

/* Nothing says where a local variable ends, but its frame ends at a return address. Stale copies of one lie
 * about, so a buffer is sure to cover it only if there is no copy outside. */
static bool overruns_frame(const struct bounds_walk *walk, const char *start, int64_t bytes)
{
    const struct gate *gate = &walk->rank->task.gate;
    const char *bottom = (const char *)gate->call->program_frame, *top = gate->stack_top;
    if (start < bottom || bottom >= top)
        return false;
    if (overruns(walk, bytes, top - start, "the stack", ""))
        return true;
    struct crash stack = {0};
    crash_walk_stack(&stack);
    for (int i = 0; i < stack.frame_count; i++) {
        const char *back = stack.frames[i] + 1, *end = start + bytes, *slot = find_word(start, end, back);
        if (slot < end && find_word(bottom, start, back) == start && find_word(end, top, back) == top)
            return overruns(walk, bytes, slot - start, "its function's frame", "");
    }
    return false;
}

static bool check_run(void *state, char *start, int64_t count, const struct datatype *type)
{
    struct bounds_walk *walk = state;
    const struct image *image = &walk->owner->image;
    int64_t bytes = (count - 1) * type->extent + type->true_ub;
    struct checked_rank *own = checked_rank(walk->rank);
    size_t slot = ((uintptr_t)start * UINT64_C(0x9e3779b97f4a7c15) >> 32) % BOUNDS_CACHED;
    size_t room = heap_size(&walk->owner->heap, start);
    if (!room && own->sound[slot].start == start && own->sound[slot].bytes >= bytes)
        return --walk->runs_left;
    room = room ? room : heap_room_at(&walk->owner->heap, start);
    bool is_on_stack = (uintptr_t)start - (uintptr_t)image->stack < image->stack_bytes;
    if (room          ? overruns(walk, bytes, (int64_t)room, "its block from malloc", "")
        : is_on_stack ? walk->owner == walk->rank && overruns_frame(walk, start, bytes)
                      : image_module_at(image, start) && overruns_variable(walk, start, bytes))
        return false;
    own->sound[slot].start = start;
    own->sound[slot].bytes = bytes;
    return --walk->runs_left;
}

void check_bounds(struct rank *rank, const struct rank *owner, struct buffer buffer)
{
    /* A derived type may join neighbouring variables, which then look like one that is overrun. */
    if (buffer.type->predefined || buffer.type->block_count == 1)
        buffer_walk(buffer, check_run,
                    &(struct bounds_walk){rank, owner, buffer.type->predefined ? 1 : MOST_RUNS});
}

uint64_t buffer_digest(struct buffer buffer, int64_t most_bytes)
{
    enum { LANES = 4, PIECE_WORDS = 512 };
    uint64_t piece[PIECE_WORDS + LANES], lanes[LANES] = {0};
    int64_t bytes = MIN(buffer_bytes(buffer), most_bytes);
    bool is_dense = buffer_is_dense(buffer);
    g_autofree char *packed = is_dense || !bytes ? NULL : g_malloc(bytes);
    if (!bytes || (packed && !buffer_pack(buffer, packed, bytes)))
        return 0;
    for (int64_t done = 0, length; done < bytes; done += length) {
        length = MIN(bytes - done, PIECE_WORDS * 8);
        if (!guarded_copy(piece, (packed ? packed : buffer_start(buffer)) + done, length))
            return 0;
        memset((char *)piece + length, 0, sizeof lanes);
        for (int64_t word = 0; word * 8 < length; word += LANES) {
            for (int i = 0; i < LANES; i++)
                lanes[i] = (lanes[i] ^ lanes[i] >> 29 ^ piece[word + i]) * UINT64_C(0x9e3779b97f4a7c15);
        }
    }
    uint64_t digest = 0;
    for (int i = 0; i < LANES; i++)
        digest = random_next(&(struct random){digest ^ lanes[i]});
    return digest | 1;
}

bool buffers_overlap(struct buffer a, struct buffer b)
{
    if (!buffer_bytes(a) || !buffer_bytes(b))
        return false;
    if (!buffer_is_dense(a) || !buffer_is_dense(b))
        return a.base == b.base && a.type == b.type;
    uintptr_t a_start = (uintptr_t)buffer_start(a), b_start = (uintptr_t)buffer_start(b);
    return a_start < b_start + buffer_bytes(b) && b_start < a_start + buffer_bytes(a);
}

/* The start of a type signature, as runs of one basic type. */
struct type_runs {
    int count;
    struct {
        const struct datatype *type;
        int64_t values;
    } runs[MOST_TYPE_RUNS];
};

static bool add_run(void *state, G_GNUC_UNUSED char *address, int64_t count, const struct datatype *type)
{
    struct type_runs *signature = state;
    if (type->block_count) { /* a pair, such as MPI_DOUBLE_INT */
        for (int64_t i = 0; i < count * type->block_count; i++) {
            const struct block *block = &type->blocks[i % type->block_count];
            if (!add_run(state, NULL, block->length * block->repeats, block->type))
                return false;
        }
        return true;
    }
    signature->runs[signature->count].type = type;
    signature->runs[signature->count].values = count;
    return ++signature->count < MOST_TYPE_RUNS;
}

static void read_signature(struct type_runs *signature, struct buffer buffer)
{
    signature->count = 0;
    buffer_walk(buffer, add_run, signature);
}

/* MPI_PACKED matches anything. What a pair is made of is not always known. */
static bool may_match(const struct datatype *a, const struct datatype *b)
{
    return a == b || a->object.handle == MPI_PACKED || b->object.handle == MPI_PACKED || a->elements > 1 ||
           b->elements > 1;
}

void check_types(struct checker *checker, const struct call_record *sender, struct buffer sent,
                 const struct call_record *receiver, struct buffer received)
{
    if (sent.type == received.type || (sent.type->uniform && sent.type->uniform == received.type->uniform))
        return;
    g_autofree struct type_runs *out = g_new(struct type_runs, 1), *in = g_new(struct type_runs, 1);
    read_signature(out, sent);
    read_signature(in, received);
    for (int i = 0, j = 0; i < out->count && j < in->count;) {
        const struct datatype *a = out->runs[i].type, *b = in->runs[j].type;
        if (!may_match(a, b))
            report_finding(checker, "type-mismatch", receiver, sender, "{1} takes as %s what {2} gives as %s",
                           object_name(&b->object), object_name(&a->object));
        if (a != b)
            return;
        int64_t values = MIN(out->runs[i].values, in->runs[j].values);
        i += !(out->runs[i].values -= values);
        j += !(in->runs[j].values -= values);
    }
}
