/* Collectives on a set of which the caller is a member. Each returns 0, or -1 if `set` is NULL, as it is for
 * SHMEM_TEAM_INVALID. Counts are of elements of `width` bytes. */
#pragma once

#include "ipc/shmem/state.h"

/* Completes the caller's accesses, then waits for all ranks on the barrier tree. */
void sh_barrier_all(struct shmem_rank *sh);

/* Only waits. */
int sh_sync(struct shmem_rank *sh, const struct sh_set *set);

/* On a team the root's `dest` is written too, and on an active set it is not. */
int sh_broadcast(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source,
                 size_t count, size_t width, int root, bool to_root);

/* Members' counts may differ in a collect, and not in an fcollect. */
int sh_collect(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source, size_t count,
               size_t width);
int sh_fcollect(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source, size_t count,
                size_t width);

int sh_alltoall(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source,
                ptrdiff_t dest_stride, ptrdiff_t source_stride, size_t count, size_t width);

/* Every member gets the same bits. */
int sh_reduce(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source, size_t count,
              MPI_Op op, MPI_Datatype type);

const struct sh_set *sh_team_set(struct shmem_rank *sh, shmem_team_t team);

/* Define a call on a team, or on an active set. BODY has `sh` and `set`. */
/* clang-format off */
#define SH_ON_TEAM(NAME, BODY, ...) \
    int NAME(shmem_team_t team, __VA_ARGS__) \
    { \
        struct shmem_rank *sh = SH_CALL(); \
        const struct sh_set *set = sh_team_set(sh, team); \
        return BODY; \
    }
#define SH_ACTIVE_SET int PE_start, int logPE_stride, int PE_size
#define SH_ON_SET(NAME, BODY, ...) \
    void (NAME)(__VA_ARGS__, G_GNUC_UNUSED long *pSync) \
    { \
        struct shmem_rank *sh = SH_CALL(); \
        const struct sh_set active = sh_active_set(sh, PE_start, logPE_stride, PE_size), *set = &active; \
        BODY; \
    }
#define SH_GATHERS_ON_SET(BITS, WIDTH) \
    SH_ON_SET(shmem_broadcast##BITS, sh_broadcast(sh, set, dest, source, nelems, WIDTH, PE_root, false), \
              void *dest, const void *source, size_t nelems, int PE_root, SH_ACTIVE_SET) \
    SH_ON_SET(shmem_collect##BITS, sh_collect(sh, set, dest, source, nelems, WIDTH), \
              void *dest, const void *source, size_t nelems, SH_ACTIVE_SET) \
    SH_ON_SET(shmem_fcollect##BITS, sh_fcollect(sh, set, dest, source, nelems, WIDTH), \
              void *dest, const void *source, size_t nelems, SH_ACTIVE_SET)
/* clang-format on */
