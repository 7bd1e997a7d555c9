/* Datatypes, and the program's buffers that they describe. Packed data is the basic values in order, with no
 * padding, not even inside a pair such as MPI_DOUBLE_INT. */
#pragma once

#include "ipc/mpi/object.h"

/* `repeats` runs, `stride` bytes apart and the first at `place`, each of `length` items of `type`. */
struct block {
    int64_t place, length, repeats, stride;
    struct datatype *type;
};

/* How a basic value is written in external32. */
enum encoding { ENCODING_UNSIGNED, ENCODING_SIGNED, ENCODING_REAL, ENCODING_COMPLEX };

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
    int32_t alignment, depth;
    int32_t references, handles;
    enum encoding encoding;
    int64_t external_size;
    int64_t block_count;
    struct block *blocks;
    struct recipe *recipe; /* the arguments that made it */
};

enum { PREDEFINED_TYPES = MPI_2DOUBLE_PRECISION - MPI_CHAR + 1 };
extern struct datatype predefined_types[PREDEFINED_TYPES];

static inline bool datatype_is_predefined(MPI_Datatype handle)
{
    return (unsigned)handle - MPI_CHAR < PREDEFINED_TYPES;
}

/* The handle must be a predefined one. */
static inline struct datatype *datatype_predefined(MPI_Datatype handle)
{
    return &predefined_types[handle - MPI_CHAR];
}

/* Raises unless the handle is valid. It need not be committed. */
static inline struct datatype *datatype_get(struct mpi_rank *mpi, MPI_Datatype handle)
{
    return datatype_is_predefined(handle) ? datatype_predefined(handle)
                                          : handle_get(mpi, KIND_DATATYPE, handle);
}

/* Where this rank keeps its attributes and name. */
struct object *datatype_object(struct mpi_rank *mpi, struct datatype *type);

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
struct buffer buffer_check(struct mpi_rank *mpi, const void *base, int64_t count, MPI_Datatype type);

/* The same, and quicker in the usual case. */
static inline struct buffer buffer_get(struct mpi_rank *mpi, const void *base, int64_t count,
                                       MPI_Datatype type)
{
    if (G_LIKELY(datatype_is_predefined(type) && (uint64_t)count <= INT_MAX && base && base != MPI_IN_PLACE))
        return (struct buffer){(char *)base, count, datatype_predefined(type)};
    return buffer_check(mpi, base, count, type);
}

/* The lowest address of its first item's data. */
static inline char *buffer_start(struct buffer buffer)
{
    return (char *)((uintptr_t)buffer.base + buffer.type->true_lb);
}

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

/* Between a buffer and all its data in the form external32. */
void buffer_convert_external(struct buffer buffer, void *packed, bool unpacking);

/* Tells which of the two was at fault when a copy failed. */
bool buffer_is_readable(struct buffer buffer);

/* Visits each run of `count` items of one predefined type, in order, until a visit returns false. Pairs are
 * visited whole, `type->extent` apart. True if no visit returned false. */
typedef bool run_visitor(void *state, char *address, int64_t count, const struct datatype *type);
bool buffer_walk(struct buffer buffer, run_visitor *visit, void *state);
