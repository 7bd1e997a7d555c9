/* The puts and gets, of every type and size. */
#include "ipc/shmem/access.h"

static void put_signal(struct sh_context *context, void *dest, const void *source, size_t count, size_t width,
                       uint64_t *word, uint64_t value, int operation, int pe, enum sh_mode mode)
{
    if (operation != SHMEM_SIGNAL_SET && operation != SHMEM_SIGNAL_ADD)
        sh_fail(context->owner, "%d is neither SHMEM_SIGNAL_SET nor SHMEM_SIGNAL_ADD", operation);
    struct sh_atomic signal = {operation == SHMEM_SIGNAL_SET ? SH_SET : SH_ADD, sizeof *word, word, value};
    sh_put(context, dest, source, count, width, pe, mode, &signal);
}

/* clang-format off */
#define BLOCKS_IN_MODE(T, WIDTH, PUT, GET, NBI, MODE) \
    SH_TWINS(void, PUT##NBI, sh_put(context, dest, source, nelems, WIDTH, pe, MODE, NULL), \
             T *dest, const T *source, size_t nelems, int pe) \
    SH_TWINS(void, GET##NBI, sh_get(context, dest, source, nelems, WIDTH, pe, MODE), \
             T *dest, const T *source, size_t nelems, int pe) \
    SH_TWINS(void, PUT##_signal##NBI, \
             put_signal(context, dest, source, nelems, WIDTH, sig_addr, sig_value, sig_op, pe, MODE), \
             T *dest, const T *source, size_t nelems, uint64_t *sig_addr, uint64_t sig_value, int sig_op, \
             int pe)
#define BLOCKS(T, WIDTH, PUT, GET) \
    BLOCKS_IN_MODE(T, WIDTH, PUT, GET, , SH_BLOCKING) BLOCKS_IN_MODE(T, WIDTH, PUT, GET, _nbi, SH_NONBLOCKING)
#define STRIDED(T, WIDTH, NAME, FUNCTION) \
    SH_TWINS(void, NAME, FUNCTION(context, dest, source, dst, sst, nelems, WIDTH, pe), \
             T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe)
#define TYPED(T, N, A) \
    BLOCKS(T, sizeof(T), N##_put, N##_get) \
    STRIDED(T, sizeof(T), N##_iput, sh_put_strided) STRIDED(T, sizeof(T), N##_iget, sh_get_strided) \
    SH_TWINS(void, N##_p, sh_put(context, dest, &value, 1, sizeof value, pe, SH_BLOCKING, NULL), \
             T *dest, T value, int pe) \
    SH_TWINS(T, N##_g, T value; sh_get(context, &value, source, 1, sizeof value, pe, SH_BLOCKING); \
             return value, const T *source, int pe)
#define SIZED(BITS) \
    BLOCKS(void, BITS / 8, _put##BITS, _get##BITS) \
    STRIDED(void, BITS / 8, _iput##BITS, sh_put_strided) STRIDED(void, BITS / 8, _iget##BITS, sh_get_strided)

T3E_SHMEM_RMA(TYPED, _)
T3E_SHMEM_SIZES(SIZED)
BLOCKS(void, 1, _putmem, _getmem)
/* clang-format on */
