/* What SHMEM's files share. The first call by any rank makes the state of all, since a rank is a target
 * before it has called anything. The emulator's own names start with sh_, as shmem_ is the programs'. */
#pragma once

#include "ipc/mpi/state.h"
#include "ipc/shmem/include/shmem.h"

/* Ranks start, start + stride, and so on. Every team and active set is one. */
struct sh_set {
    int32_t start, stride, size;
    int32_t me; /* the caller's place in it */
};

struct sh_team {
    struct sh_set set;
    int contexts; /* as configured */
};

struct sh_context {
    struct shmem_rank *owner;
    shmem_team_t team;
    struct sh_set set;
    int32_t under_way;
};

struct shmem_rank {
    struct rank *rank;
    struct shmem_world *all;
    bool started;
    int thread_level;
    GPtrArray *teams, *contexts; /* by handle; NULL where there is none */
    struct sh_context *standard; /* SHMEM_CTX_DEFAULT */

    /* Replies come from this, so that they do not queue behind what the rank itself has sent. */
    struct endpoint memory;

    int64_t window_bytes; /* of accesses under way */
    int32_t awaited;      /* those of them that the current call waits for */
    bool wants_replies;
    bool is_pointed_at; /* by shmem_ptr, so its memory may change with no message to wake it */
    size_t next_any;

    GArray *comms; /* on which its sets' collectives run; NULL at first */

    uint64_t heap_calls;
    struct wtime wtime;
};

struct shmem_world {
    struct cleanup cleanup;
    struct world *world;
    struct message_costs costs;
    time_ns poll_ns, slice_ns, slice_most_ns;
    struct sh_heap *heap; /* NULL until the first allocation */
    struct shmem_rank ranks[];
};

/* Opens a call that only tells what is known, which a signal's handler may make. */
#define SH_QUERY() sh_state(RANK_CALL())
struct shmem_rank *sh_state(struct rank *rank);

/* Opens any other. */
#define SH_CALL() sh_enter(RANK_CALL())
struct shmem_rank *sh_enter(struct rank *rank);

/* Ends the application, naming the rank and its call. */
#define sh_fail(sh, ...) rank_fail((sh)->rank, 1, __VA_ARGS__)

/* The time of one look at memory passes, and the clock catches up. */
void sh_poll(struct shmem_rank *sh);

/* Pays for sending that much, and returns when its first byte enters the network. */
time_ns sh_pay_to_send(struct shmem_rank *sh, size_t bytes);

/* Each of these fails the application where it cannot do as asked. */
void sh_copy(struct shmem_rank *sh, void *to, const void *from, size_t bytes);
size_t sh_bytes(struct shmem_rank *sh, size_t count, size_t width);

/* Copies elements between arrays whose strides are in elements. */
void sh_copy_strided(struct shmem_rank *sh, void *to, ptrdiff_t to_stride, const void *from,
                     ptrdiff_t from_stride, size_t count, size_t width);

/* Words of 2, 4 or 8 bytes, widened with zeros. */
uint64_t sh_word_load(const void *from, size_t width);
void sh_word_store(void *to, size_t width, uint64_t value);

/* symmetric.c */

/* Where the caller's object is on another rank, or NULL unless all of it is symmetric. */
char *sh_find(const struct shmem_rank *sh, const void *address, size_t bytes, int32_t rank);

/* The same, but fails the application, saying where the object is instead. `role` is "the source", say. */
char *sh_locate(struct shmem_rank *sh, const void *address, size_t bytes, int32_t rank, const char *role);

/* From the first to the last of `count` elements, of which there is at least one. */
size_t sh_strided_bytes(struct shmem_rank *sh, size_t count, ptrdiff_t stride, size_t width);

/* Appends a name for a symmetric address that is the same on every rank and in every run. */
void sh_name_address(const struct shmem_rank *sh, const void *address, GString *text);

/* teams.c */

void sh_teams_open(struct shmem_rank *sh);

/* NULL for SHMEM_TEAM_INVALID. A handle that is no team's or context's fails the application. */
struct sh_team *sh_team(struct shmem_rank *sh, shmem_team_t handle);
struct sh_context *sh_context(struct shmem_rank *sh, shmem_ctx_t handle);

struct sh_set sh_active_set(struct shmem_rank *sh, int start, int log_stride, int size);

static inline int32_t sh_member(const struct sh_set *set, int64_t index)
{
    return set->start + set->stride * (int32_t)index;
}

/* Define a call on the default context; or that, and its twin that takes a context. BODY has `context`. */
/* clang-format off */
#define SH_ON_CONTEXT(RESULT, NAME, CONTEXT, PARAMETERS, ...) \
    RESULT (NAME) PARAMETERS \
    { \
        struct sh_context *context = CONTEXT; \
        __VA_ARGS__; \
    }
#define SH_SINGLE(RESULT, NAME, BODY, ...) \
    SH_ON_CONTEXT(RESULT, shmem##NAME, SH_CALL()->standard, (__VA_ARGS__), BODY)
#define SH_TWINS(RESULT, NAME, BODY, ...) \
    SH_ON_CONTEXT(RESULT, shmem##NAME, SH_CALL()->standard, (__VA_ARGS__), BODY) \
    SH_ON_CONTEXT(RESULT, shmem_ctx##NAME, sh_context(SH_CALL(), ctx), (shmem_ctx_t ctx, __VA_ARGS__), BODY)
/* clang-format on */
