/* Walks the program's buffers as their datatypes say, to move data in and out. */
#include "ipc/mpi/datatype.h"
#include "pe/guarded.h"

enum { LOWEST_ADDRESS = 4096 };

struct buffer buffer_check(struct mpi_rank *mpi, const void *base, int64_t count, MPI_Datatype handle)
{
    struct datatype *type = datatype_get(mpi, handle);
    int64_t product;
    MPI_REQUIRE(count >= 0, MPI_ERR_COUNT, "the count is %" PRId64, count);
    MPI_REQUIRE(type->committed, MPI_ERR_TYPE, "the datatype has not been committed with MPI_Type_commit");
    MPI_REQUIRE(!__builtin_mul_overflow(count, 4 * MAX(type->size, ABS(type->extent)), &product),
                MPI_ERR_COUNT, "%" PRId64 " items of the datatype are more than any memory holds", count);
    if (count && type->size) {
        MPI_REQUIRE(base != MPI_IN_PLACE, MPI_ERR_BUFFER, "MPI_IN_PLACE cannot be used here");
        MPI_REQUIRE(base || type->true_lb >= LOWEST_ADDRESS, MPI_ERR_BUFFER, "the buffer is NULL");
    }
    return (struct buffer){(char *)base, count, type};
}

/* Addresses are integers here, since MPI_BOTTOM is a null pointer. */
struct mover {
    char *packed;
    int64_t left;
    bool unpacking, failed;
};

static inline void move_run(struct mover *mover, uintptr_t address, int64_t bytes)
{
    bytes = MIN(bytes, mover->left);
    mover->failed = mover->unpacking ? !guarded_copy((void *)address, mover->packed, bytes)
                                     : !guarded_copy(mover->packed, (void *)address, bytes);
    mover->packed += bytes;
    mover->left = mover->failed ? 0 : mover->left - bytes;
}

static void move_items(struct mover *mover, uintptr_t base, int64_t count, const struct datatype *type)
{
    if (type->dense && (count == 1 || type->extent == type->size)) {
        move_run(mover, base + type->true_lb, count * type->size);
        return;
    }
    for (; type->size && count && mover->left; count--, base += type->extent) {
        if (type->dense) {
            move_run(mover, base + type->true_lb, type->size);
            continue;
        }
        for (const struct block *block = type->blocks; block < type->blocks + type->block_count; block++) {
            for (int64_t i = 0; i < block->repeats && mover->left; i++)
                move_items(mover, base + block->place + i * block->stride, block->length, block->type);
        }
    }
}

static bool move(struct buffer buffer, struct mover mover)
{
    if (mover.left)
        move_items(&mover, (uintptr_t)buffer.base, buffer.count, buffer.type);
    return !mover.failed;
}

bool buffer_pack(struct buffer from, void *packed, int64_t bytes)
{
    if (G_LIKELY(buffer_is_dense(from)))
        return guarded_copy(packed, buffer_start(from), bytes);
    return move(from, (struct mover){packed, bytes});
}

bool buffer_unpack(struct buffer to, const void *packed, int64_t bytes)
{
    if (G_LIKELY(buffer_is_dense(to)))
        return guarded_copy(buffer_start(to), packed, bytes);
    return move(to, (struct mover){(char *)packed, bytes, true});
}

bool buffer_copy(struct buffer to, struct buffer from, int64_t bytes)
{
    if (buffer_is_dense(from))
        return buffer_unpack(to, buffer_start(from), bytes);
    if (buffer_is_dense(to))
        return buffer_pack(from, buffer_start(to), bytes);
    g_autofree void *packed = g_try_malloc(bytes);
    return buffer_pack(from, packed, bytes) && buffer_unpack(to, packed, bytes);
}

bool buffer_walk(struct buffer buffer, run_visitor *visit, void *state)
{
    const struct datatype *type = buffer.type;
    if (!type->size || !buffer.count)
        return true;
    if (type->predefined)
        return visit(state, buffer.base, buffer.count, type);
    if (type->uniform && buffer_is_dense(buffer)) {
        const struct datatype *basic = datatype_predefined(type->uniform);
        if (basic->size == basic->extent)
            return visit(state, buffer_start(buffer), buffer_bytes(buffer) / basic->size, basic);
    }
    uintptr_t base = (uintptr_t)buffer.base;
    for (int64_t item = 0; item < buffer.count; item++, base += type->extent) {
        for (const struct block *block = type->blocks; block < type->blocks + type->block_count; block++) {
            for (int64_t i = 0; i < block->repeats; i++) {
                char *start = (char *)(base + block->place + i * block->stride);
                if (!buffer_walk((struct buffer){start, block->length, block->type}, visit, state))
                    return false;
            }
        }
    }
    return true;
}

static bool read_run(G_GNUC_UNUSED void *state, char *address, int64_t count, const struct datatype *type)
{
    char byte;
    int64_t bytes = (count - 1) * type->extent + type->true_ub;
    for (int64_t at = 0; at < bytes; at += LOWEST_ADDRESS) {
        if (!guarded_copy(&byte, address + at, 1))
            return false;
    }
    return guarded_copy(&byte, address + bytes - 1, 1);
}

bool buffer_is_readable(struct buffer buffer)
{
    return buffer_walk(buffer, read_run, NULL);
}
