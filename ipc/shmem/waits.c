/* Waiting for and testing words of the caller's own memory: one, all, any or some of them. */
#include "ipc/shmem/access.h"

#include <inttypes.h>

enum quorum { ALL, ANY, SOME };

struct condition {
    struct wait wait;
    struct shmem_rank *sh;
    enum quorum quorum;
    const char *words;
    size_t count, width;
    bool is_signed;
    const int *excluded;
    int comparison;
    const char *values;
    size_t value_step; /* 0 where one value serves all words */
    size_t *indices;
};

static const char *const comparisons[] = {
    [SHMEM_CMP_EQ] = "==", [SHMEM_CMP_NE] = "!=", [SHMEM_CMP_GT] = ">",
    [SHMEM_CMP_LE] = "<=", [SHMEM_CMP_LT] = "<",  [SHMEM_CMP_GE] = ">="};

/* Extended to 64 bits as its type requires. */
static uint64_t number_at(const struct condition *condition, const char *address)
{
    uint64_t sign = condition->is_signed ? UINT64_C(1) << (8 * condition->width - 1) : 0;
    return (sh_word_load(address, condition->width) ^ sign) - sign;
}

static bool holds(const struct condition *condition, size_t index)
{
    uint64_t bias = (uint64_t)condition->is_signed << 63;
    uint64_t word = number_at(condition, condition->words + index * condition->width) ^ bias;
    uint64_t value = number_at(condition, condition->values + index * condition->value_step) ^ bias;
    const bool outcomes[] = {
        [SHMEM_CMP_EQ] = word == value, [SHMEM_CMP_NE] = word != value, [SHMEM_CMP_GT] = word > value,
        [SHMEM_CMP_LE] = word <= value, [SHMEM_CMP_LT] = word < value,  [SHMEM_CMP_GE] = word >= value};
    return outcomes[condition->comparison];
}

static bool included(const struct condition *condition, size_t index)
{
    return !condition->excluded || !condition->excluded[index];
}

static int32_t describe(const struct wait *wait, GString *text)
{
    const struct condition *condition = OWNER(wait, struct condition, wait);
    size_t index = 0;
    while (index + 1 < condition->count && (!included(condition, index) || holds(condition, index)))
        index++;
    const char *word = condition->words + index * condition->width;
    g_string_append(text, "until ");
    sh_name_address(condition->sh, word, text);
    g_string_append_printf(
        text, condition->is_signed ? " %s %" PRId64 "; it is %" PRId64 : " %s %" PRIu64 "; it is %" PRIu64,
        comparisons[condition->comparison],
        number_at(condition, condition->values + index * condition->value_step), number_at(condition, word));
    if (condition->count > 1)
        g_string_append_printf(text, " (word %zu of %zu)", index, condition->count);
    return -1;
}

/* Whether a wait is over. The result is what a test returns. */
static bool look(const struct condition *condition, size_t *result)
{
    size_t watched = 0, met = 0;
    for (size_t step = 0; step < condition->count; step++) {
        /* ANY starts after its last answer, so that no word is passed over for ever. */
        size_t index = condition->quorum == ANY ? (condition->sh->next_any + step) % condition->count : step;
        if (!included(condition, index))
            continue;
        watched++;
        if (!holds(condition, index))
            continue;
        if (condition->quorum == ANY) {
            condition->sh->next_any = index + 1;
            *result = index;
            return true;
        }
        if (condition->quorum == SOME)
            condition->indices[met] = index;
        met++;
    }
    *result = condition->quorum == ALL ? met == watched : condition->quorum == ANY ? SIZE_MAX : met;
    return condition->quorum == ALL ? met == watched : met || !watched;
}

G_GNUC_NO_INLINE static size_t examine(struct shmem_rank *sh, bool waits, enum quorum quorum,
                                       const void *words, size_t count, size_t width, bool is_signed,
                                       const int *excluded, int comparison, const void *values,
                                       size_t value_step, size_t *indices)
{
    struct condition condition = {{describe}, sh,       quorum,     words,  count,      width,
                                  is_signed,  excluded, comparison, values, value_step, indices};
    if (comparison < 0 || comparison >= (int)G_N_ELEMENTS(comparisons))
        sh_fail(sh, "%d is none of the SHMEM_CMP_ comparisons", comparison);
    if (count)
        sh_locate(sh, words, sh_bytes(sh, count, width), sh->rank->number, "the word");
    size_t result;
    for (sh_poll(sh); !look(&condition, &result) && waits; sh_poll(sh))
        sh_watch(sh, words, count * width, &condition.wait);
    return result;
}

/* clang-format off */
#define EXAMINE(T, WAITS, QUORUM, WORDS, COUNT, STATUS, CMP, VALUES, STEP, INDICES) \
    examine(SH_CALL(), WAITS, QUORUM, WORDS, COUNT, sizeof(T), (T)-1 < 1, STATUS, CMP, VALUES, STEP, INDICES)
#define ONE(T, WAITS, CMP) EXAMINE(T, WAITS, ALL, ivar, 1, NULL, CMP, &cmp_value, 0, NULL)
#define SEVERAL(T, NAME, WAITS, RESULT, RETURN, VECTOR, VALUE, VALUES, STEP) \
    RESULT shmem##NAME##_all##VECTOR(T *ivars, size_t nelems, const int *status, int cmp, VALUE) \
    { \
        RETURN EXAMINE(T, WAITS, ALL, ivars, nelems, status, cmp, VALUES, STEP, NULL); \
    } \
    size_t shmem##NAME##_any##VECTOR(T *ivars, size_t nelems, const int *status, int cmp, VALUE) \
    { \
        return EXAMINE(T, WAITS, ANY, ivars, nelems, status, cmp, VALUES, STEP, NULL); \
    } \
    size_t shmem##NAME##_some##VECTOR(T *ivars, size_t nelems, size_t *indices, const int *status, int cmp, \
                                      VALUE) \
    { \
        return EXAMINE(T, WAITS, SOME, ivars, nelems, status, cmp, VALUES, STEP, indices); \
    }
#define FORMS(T, NAME, WAITS, RESULT, RETURN) \
    RESULT shmem##NAME(T *ivar, int cmp, T cmp_value) { RETURN ONE(T, WAITS, cmp); } \
    SEVERAL(T, NAME, WAITS, RESULT, RETURN, , T cmp_value, &cmp_value, 0) \
    SEVERAL(T, NAME, WAITS, RESULT, RETURN, _vector, T *cmp_values, cmp_values, sizeof(T))
#define TYPED(T, N, A) \
    FORMS(T, N##_wait_until, true, void, ) FORMS(T, N##_test, false, int, return) \
    void shmem##N##_wait(T *ivar, T cmp_value) { ONE(T, true, SHMEM_CMP_NE); }

T3E_SHMEM_WAIT(TYPED, _)

void (shmem_wait)(long *ivar, long cmp_value)
{
    ONE(long, true, SHMEM_CMP_NE);
}

void (shmem_wait_until)(long *ivar, int cmp, long cmp_value)
{
    ONE(long, true, cmp);
}
/* clang-format on */

uint64_t shmem_signal_wait_until(uint64_t *sig_addr, int cmp, uint64_t cmp_value)
{
    EXAMINE(uint64_t, true, ALL, sig_addr, 1, NULL, cmp, &cmp_value, 0, NULL);
    return *sig_addr;
}

uint64_t shmem_signal_fetch(const uint64_t *sig_addr)
{
    struct shmem_rank *sh = SH_CALL();
    sh_locate(sh, sig_addr, sizeof *sig_addr, sh->rank->number, "the signal");
    sh_poll(sh);
    return *sig_addr;
}
