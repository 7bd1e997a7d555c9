/* An access whose arguments have been checked. */
#pragma once

#include "ipc/shmem/access.h"

/* What the 512 E-registers hold. That much travels in the message, and may be strided. More is copied from
 * buffer to buffer when its last byte arrives, so the host holds no copy. */
enum { SH_CARRIED_BYTES = 512 * 8 };

struct sh_request {
    bool reads, awaited;
    int32_t target;
    char *local, *remote;
    size_t count, width;
    ptrdiff_t local_stride, remote_stride;
    struct sh_atomic atomic; /* its word is the target's */
    void *fetched;
};

static inline size_t sh_request_bytes(const struct sh_request *request)
{
    return request->count * request->width;
}

/* Stalls while too much is under way. */
void sh_issue(struct sh_context *context, const struct sh_request *request);

/* Until every request marked `awaited` is complete. */
void sh_await(struct shmem_rank *sh);
