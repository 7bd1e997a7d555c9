/* Access to other ranks' memory. An access is a request that takes effect as it arrives, without the
 * target's CPU, and a reply that completes it. Requests to one rank take effect in the order of issue.
 *
 * `pe` is a number in the context's team. Bad arguments fail the application. */
#pragma once

#include "ipc/shmem/state.h"

enum sh_operation { SH_NONE, SH_FETCH, SH_SET, SH_COMPARE_SET, SH_MASKED_SET, SH_ADD, SH_AND, SH_OR, SH_XOR };

struct sh_atomic {
    enum sh_operation operation;
    size_t width;
    const void *word;          /* symmetric */
    uint64_t value, condition; /* or the mask */
};

enum sh_mode { SH_BLOCKING, SH_NONBLOCKING };

/* `signal`, unless NULL, takes effect together with the data. */
void sh_put(struct sh_context *context, void *dest, const void *source, size_t count, size_t width, int pe,
            enum sh_mode mode, const struct sh_atomic *signal);
void sh_get(struct sh_context *context, void *dest, const void *source, size_t count, size_t width, int pe,
            enum sh_mode mode);

void sh_put_strided(struct sh_context *context, void *dest, const void *source, ptrdiff_t dest_stride,
                    ptrdiff_t source_stride, size_t count, size_t width, int pe);
void sh_get_strided(struct sh_context *context, void *dest, const void *source, ptrdiff_t dest_stride,
                    ptrdiff_t source_stride, size_t count, size_t width, int pe);

/* The word's old value goes to `fetched`, unless that is NULL. */
void sh_atomic(struct sh_context *context, const struct sh_atomic *atomic, void *fetched, int pe,
               enum sh_mode mode);

/* Wait until the accesses of one context, or of all, are complete. */
void sh_quiet(struct sh_context *context);
void sh_quiet_all(struct shmem_rank *sh);

/* Blocks until another rank writes within those bytes of the caller's memory, or perhaps less long. The
 * caller has caught up with the clock. */
void sh_watch(struct shmem_rank *sh, const void *start, size_t bytes, const struct wait *wait);
