/* Packing by the program: as messages are packed, or in the portable form external32. */
#include "ipc/mpi/comm.h"
#include "ipc/mpi/datatype.h"
#include "ipc/mpi/pack_cost.h"

#include <math.h>
#include <signal.h>
#include <string.h>

/* Checks that the bytes fit from the position on, charges for them, and returns their place. */
static char *claim(struct mpi_rank *mpi, const void *packed, int64_t room, int64_t position, int64_t bytes)
{
    MPI_REQUIRE(room >= 0 && position >= 0, MPI_ERR_ARG, "the size or the position is negative");
    MPI_REQUIRE(bytes <= room - position, MPI_ERR_TRUNCATE,
                "%" PRId64 " bytes from position %" PRId64
                " run past the end of the packed buffer, at %" PRId64,
                bytes, position, room);
    MPI_REQUIRE(packed || !bytes, MPI_ERR_BUFFER, "the packed buffer is NULL");
    task_charge(&mpi->rank->task, (time_ns)((double)bytes * mpi->shared->costs.receive_byte_ns));
    return (char *)((uintptr_t)packed + position);
}

static int move_native(struct mpi_rank *mpi, struct buffer buffer, const void *packed, int room,
                       int *position, bool unpacking)
{
    int64_t bytes = buffer_bytes(buffer);
    char *place = claim(mpi, packed, room, *OUT(position), bytes);
    task_charge(&mpi->rank->task, buffer_runs_ns(mpi, buffer));
    if (unpacking ? !buffer_unpack(buffer, place, bytes) : !buffer_pack(buffer, place, bytes))
        rank_fail(mpi->rank, 128 + SIGSEGV, "one of the buffers is not all valid memory");
    *position += (int)bytes;
    return MPI_SUCCESS;
}

int MPI_Pack(const void *buffer, int count, MPI_Datatype type, void *packed, int bytes, int *position,
             MPI_Comm comm)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    comm_get(mpi, comm);
    return move_native(mpi, buffer_get(mpi, buffer, count, type), packed, bytes, position, false);
}

int MPI_Unpack(const void *packed, int bytes, int *position, void *buffer, int count, MPI_Datatype type,
               MPI_Comm comm)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    comm_get(mpi, comm);
    return move_native(mpi, buffer_get(mpi, buffer, count, type), packed, bytes, position, true);
}

int MPI_Pack_size(int count, MPI_Datatype type, MPI_Comm comm, int *bytes)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    comm_get(mpi, comm);
    MPI_REQUIRE(count >= 0, MPI_ERR_COUNT, "the count is %d", count);
    if (__builtin_mul_overflow(count, datatype_get(mpi, type)->size, OUT(bytes)))
        *bytes = MPI_UNDEFINED;
    return MPI_SUCCESS;
}

typedef unsigned __int128 word;

/* IEEE's 128-bit form, by arithmetic, since long double differs between hosts. */
enum { QUAD_FRACTION_BITS = 112, QUAD_BIAS = 16383, QUAD_SPECIAL = 0x7fff };
#define QUAD_ONE ((word)1 << QUAD_FRACTION_BITS)

static word quad_from(long double value)
{
    word sign = (word)(signbit(value) != 0) << 127;
    if (!isfinite(value))
        return sign | QUAD_SPECIAL * QUAD_ONE | (isnan(value) ? QUAD_ONE / 2 : 0);
    if (value == 0)
        return sign;
    /* The leading bit of a normal number adds one to the exponent's field. */
    int exponent = MAX(ilogbl(value), 1 - QUAD_BIAS);
    return sign | ((exponent + QUAD_BIAS - 1) * QUAD_ONE +
                   (word)ldexpl(fabsl(value), QUAD_FRACTION_BITS - exponent));
}

static long double quad_to(word quad)
{
    int field = (int)(quad / QUAD_ONE) & QUAD_SPECIAL;
    word fraction = quad % QUAD_ONE;
    long double value = field == QUAD_SPECIAL ? (fraction ? NAN : INFINITY)
                                              : ldexpl((long double)(fraction + (field ? QUAD_ONE : 0)),
                                                       MAX(field, 1) - QUAD_BIAS - QUAD_FRACTION_BITS);
    return quad >> 127 ? -value : value;
}

static word load(const unsigned char *bytes, int count, bool big_endian, bool is_signed)
{
    word value = is_signed && bytes[big_endian ? 0 : count - 1] & 0x80 ? ~(word)0 : 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[big_endian ? i : count - 1 - i];
    return value;
}

static void store(unsigned char *bytes, int count, bool big_endian, word value)
{
    for (int i = 0; i < count; i++, value >>= 8)
        bytes[big_endian ? count - 1 - i : i] = (unsigned char)value;
}

struct converter {
    unsigned char *packed;
    bool unpacking;
};

static void convert_value(struct converter *converter, unsigned char *native, int size, int external,
                          enum encoding encoding)
{
    bool host_is_big = G_BYTE_ORDER == G_BIG_ENDIAN, is_signed = encoding == ENCODING_SIGNED;
    long double wide = 0;
    if (encoding >= ENCODING_REAL && external == sizeof(word) && converter->unpacking) {
        wide = quad_to(load(converter->packed, external, true, false));
        memcpy(native, &wide, sizeof wide);
    } else if (encoding >= ENCODING_REAL && external == sizeof(word)) {
        memcpy(&wide, native, sizeof wide);
        store(converter->packed, external, true, quad_from(wide));
    } else if (converter->unpacking) {
        store(native, size, host_is_big, load(converter->packed, external, true, is_signed));
    } else {
        store(converter->packed, external, true, load(native, size, host_is_big, is_signed));
    }
    converter->packed += external;
}

static bool convert_run(void *converter, char *address, int64_t count, const struct datatype *type)
{
    int parts = type->encoding == ENCODING_COMPLEX ? 2 : 1, size = (int)type->size / parts;
    for (; count--; address += type->extent) {
        for (int i = 0; i < type->block_count; i++)
            convert_run(converter, address + type->blocks[i].place, 1, type->blocks[i].type);
        for (int i = 0; !type->block_count && i < parts; i++)
            convert_value(converter, (unsigned char *)address + i * size, size,
                          (int)type->external_size / parts, type->encoding);
    }
    return true;
}

void buffer_convert_external(struct buffer buffer, void *packed, bool unpacking)
{
    buffer_walk(buffer, convert_run, &(struct converter){packed, unpacking});
}

static int64_t external_bytes(struct mpi_rank *mpi, const char *format, int64_t count,
                              const struct datatype *type)
{
    int64_t bytes;
    MPI_REQUIRE(format && !strcmp(format, "external32"), MPI_ERR_UNSUPPORTED_DATAREP,
                "the only data representation is \"external32\"");
    MPI_REQUIRE(count >= 0 && !__builtin_mul_overflow(count, type->external_size, &bytes), MPI_ERR_COUNT,
                "the count is %" PRId64, count);
    return bytes;
}

static int move_external(struct mpi_rank *mpi, const char *format, struct buffer buffer, const void *packed,
                         MPI_Aint room, MPI_Aint *position, bool unpacking)
{
    int64_t bytes = external_bytes(mpi, format, buffer.count, buffer.type);
    buffer_convert_external(buffer, claim(mpi, packed, room, *OUT(position), bytes), unpacking);
    *position += bytes;
    return MPI_SUCCESS;
}

int MPI_Pack_external(const char *format, const void *buffer, int count, MPI_Datatype type, void *packed,
                      MPI_Aint bytes, MPI_Aint *position)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return move_external(mpi, format, buffer_get(mpi, buffer, count, type), packed, bytes, position, false);
}

int MPI_Unpack_external(const char *format, const void *packed, MPI_Aint bytes, MPI_Aint *position,
                        void *buffer, int count, MPI_Datatype type)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return move_external(mpi, format, buffer_get(mpi, buffer, count, type), packed, bytes, position, true);
}

int MPI_Pack_external_size(const char *format, int count, MPI_Datatype type, MPI_Aint *bytes)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(bytes) = external_bytes(mpi, format, count, datatype_get(mpi, type));
    return MPI_SUCCESS;
}
