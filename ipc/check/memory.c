/* The checks on the data of one buffer or two: contents, overlap and types. */
#include "ipc/check/state.h"
#include "pe/guarded.h"

enum { MOST_TYPE_RUNS = 1024 };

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

bool buffer_overlaps_itself(struct buffer buffer)
{
    const struct datatype *type = buffer.type;
    return buffer.count > 0 &&
           buffer_bytes(buffer) > (buffer.count - 1) * ABS(type->extent) + type->true_ub - type->true_lb;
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
