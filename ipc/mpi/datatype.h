/* Datatypes, and the program's buffers that they describe. Packed data is the basic values in order, with no
 * padding, not even inside a pair such as MPI_DOUBLE_INT. */
#pragma once

#include "ipc/mpi/object.h"

/* `repeats` runs, `stride` bytes apart and the first at `place`, each of `length` items of `type`. */
struct block {
    int64_t place, length, repeats, stride;
    struct datatype *type;
};

/* Any rank of the application may use it while holding it. */
struct datatype {
    struct object object; /* a predefined one has only its handle and name here */
    int64_t size, lb, extent, true_lb, true_ub;
    int64_t elements; /* the basic values in one item */
    MPI_Datatype
        uniform; /* the one predefined type, perhaps a pair, that it is made of; or MPI_DATATYPE_NULL */
    bool predefined, committed;
    bool dense;          /* one item's data is a single run, in order, from true_lb */
    bool has_lb, has_ub; /* bounds that were set, by a marker or by resizing */
    int32_t alignment;
    int32_t references, handles;
    int64_t block_count;
    struct block *blocks;
    struct recipe *recipe; /* the arguments that made it */
};

/* Raises unless the handle is valid. It need not be committed. */
struct datatype *datatype_get(struct mpi_rank *mpi, MPI_Datatype handle);

/* The handle must be a predefined one. */
struct datatype *datatype_predefined(MPI_Datatype handle);

static inline struct datatype *datatype_hold(struct datatype *type)
{
    type->references += !type->predefined;
    return type;
}
void datatype_release(struct datatype *type);

struct buffer {
    char *base; /* may be MPI_BOTTOM */
    int64_t count;
    struct datatype *type;
};

/* Raises unless the count and the type are valid, the type is committed, and the address is plausible. */
struct buffer buffer_get(struct mpi_rank *mpi, const void *base, int64_t count, MPI_Datatype type);

static inline struct buffer buffer_of_bytes(const void *base, int64_t bytes)
{
    return (struct buffer){(char *)base, bytes, datatype_predefined(MPI_BYTE)};
}

static inline int64_t buffer_bytes(struct buffer buffer)
{
    return buffer.count * buffer.type->size;
}

/* Its data is buffer_bytes in one run, from base + type->true_lb. */
static inline bool buffer_is_dense(struct buffer buffer)
{
    return buffer.type->dense && (buffer.count <= 1 || buffer.type->extent == buffer.type->size);
}

/* These move the first `bytes` of the data, at most buffer_bytes. False if memory is not mapped. Like the
 * walk, they neither block nor raise, so events may use them. */
G_GNUC_WARN_UNUSED_RESULT bool buffer_pack(struct buffer from, void *packed, int64_t bytes);
G_GNUC_WARN_UNUSED_RESULT bool buffer_unpack(struct buffer to, const void *packed, int64_t bytes);
G_GNUC_WARN_UNUSED_RESULT bool buffer_copy(struct buffer to, struct buffer from, int64_t bytes);

/* Visits each run of `count` items of one predefined type, in order, until a visit returns false. Pairs are
 * visited whole, `type->extent` apart. True if no visit returned false. */
typedef bool run_visitor(void *state, char *address, int64_t count, const struct datatype *type);
bool buffer_walk(struct buffer buffer, run_visitor *visit, void *state);
