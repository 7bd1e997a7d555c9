/* Puts and gets: typed, sized, strided, nonblocking, with signals, and on contexts. */
#include "check.h"

enum { MOST_BYTES = 100000, ELEMENTS = 1500 };

#define TYPED(T)                                                                                             \
    do {                                                                                                     \
        static T box[4];                                                                                     \
        T sent[2] = {(T)(me + 1), (T)(me + 2)}, got[2];                                                      \
        shmem_put(box, sent, 2, right);                                                                      \
        shmem_p(SHMEM_CTX_DEFAULT, &box[2], (T)7, right);                                                    \
        shmem_barrier_all();                                                                                 \
        CHECK(box[0] == (T)(left + 1) && box[1] == (T)(left + 2) && box[2] == 7 && box[3] == 0);             \
        shmem_get(got, box, 2, right);                                                                       \
        CHECK(got[0] == sent[0] && got[1] == sent[1] && shmem_g(&box[2], left) == 7);                        \
    } while (0)

static void types(void)
{
    TYPED(char);
    TYPED(unsigned short);
    TYPED(int);
    TYPED(long long);
    TYPED(float);
    TYPED(long double);
}

static unsigned char pattern(int pe, size_t bytes, size_t i)
{
    return (unsigned char)(1 + (pe + bytes + i) % 251);
}

/* The source may change as soon as a put returns. */
static void block(unsigned char *box, size_t bytes)
{
    static unsigned char own[MOST_BYTES];
    memset(box, 0, bytes + 1);
    for (size_t i = 0; i < bytes; i++)
        own[i] = pattern(me, bytes, i);
    shmem_barrier_all();
    shmem_putmem(box, own, bytes, right);
    memset(own, 0, bytes);
    shmem_barrier_all();
    shmem_getmem_nbi(own, box, bytes, right);
    shmem_quiet();
    for (size_t i = 0; i < bytes; i++)
        CHECK(box[i] == pattern(left, bytes, i) && own[i] == pattern(me, bytes, i));
    CHECK(box[bytes] == 0);
    shmem_barrier_all();
}

static void strides(void)
{
    static long box[3 * ELEMENTS], own[2 * ELEMENTS], back[ELEMENTS];
    for (int i = 0; i < 2 * ELEMENTS; i++)
        own[i] = me * 10000 + i + 1;
    shmem_iput64(box, own, 3, 2, ELEMENTS, right);
    shmem_barrier_all();
    for (int i = 0; i < 3 * ELEMENTS; i++)
        CHECK(box[i] == (i % 3 ? 0 : left * 10000 + i / 3 * 2 + 1));
    shmem_long_iget(back, box, 1, 3, ELEMENTS, right);
    for (int i = 0; i < ELEMENTS; i++)
        CHECK(back[i] == own[2 * i]);
}

/* Neither a signal nor a fenced word may overtake the long put before it. */
static void order(void)
{
    static long box[2][ELEMENTS], own[ELEMENTS], flag;
    static uint64_t signal = 40;
    shmem_ctx_t context;
    CHECK(shmem_ctx_create(SHMEM_CTX_PRIVATE, &context) == 0);
    own[ELEMENTS - 1] = me + 1;
    shmem_put_signal_nbi(context, box[0], own, ELEMENTS, &signal, 2, SHMEM_SIGNAL_ADD, right);
    CHECK(shmem_signal_wait_until(&signal, SHMEM_CMP_NE, 40) == 42 && box[0][ELEMENTS - 1] == left + 1);
    shmem_put_nbi(box[1], own, ELEMENTS, right);
    shmem_fence();
    shmem_p(&flag, 1, right);
    shmem_wait_until(&flag, SHMEM_CMP_EQ, 1);
    CHECK(box[1][ELEMENTS - 1] == left + 1 && shmem_signal_fetch(&signal) == 42);
    shmem_ctx_destroy(context);
}

int main(void)
{
    begin();
    types();
    unsigned char *box = shmem_malloc(MOST_BYTES + 1);
    static const size_t sizes[] = {0, 1, 63, 4096, 4097, MOST_BYTES};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        block(box, sizes[i]);
    strides();
    order();
    return end();
}
