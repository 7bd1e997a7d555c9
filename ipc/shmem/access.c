/* Checks the arguments of an access, and turns them into requests. */
#include "ipc/shmem/request.h"

static int32_t target_of(const struct sh_context *context, int pe)
{
    if (pe < 0 || pe >= context->set.size)
        sh_fail(context->owner, "there is no PE %d: the %s has PEs 0 to %d", pe,
                context->team == SHMEM_TEAM_WORLD ? "application" : "context's team", context->set.size - 1);
    return sh_member(&context->set, pe);
}

static void add_atomic(struct shmem_rank *sh, struct sh_request *request, const struct sh_atomic *atomic,
                       const char *role)
{
    request->atomic = *atomic;
    request->atomic.word = sh_locate(sh, atomic->word, atomic->width, request->target, role);
    if ((uintptr_t)atomic->word % atomic->width)
        sh_fail(sh, "%s is not aligned to its %zu bytes", role, atomic->width);
}

static struct sh_request transfer(struct sh_context *context, bool reads, const void *local,
                                  const void *remote, size_t count, size_t width, int pe,
                                  ptrdiff_t remote_stride)
{
    struct shmem_rank *sh = context->owner;
    struct sh_request request = {.reads = reads,
                                 .target = target_of(context, pe),
                                 .local = (char *)local,
                                 .count = count,
                                 .width = width,
                                 .local_stride = 1,
                                 .remote_stride = remote_stride};
    if (!sh_bytes(sh, count, width))
        return request;
    request.remote = sh_locate(sh, remote, sh_strided_bytes(sh, count, remote_stride, width), request.target,
                               reads ? "the source" : "the destination");
    if (!local)
        sh_fail(sh, "%s is a null pointer", reads ? "the destination" : "the source");
    return request;
}

void sh_put(struct sh_context *context, void *dest, const void *source, size_t count, size_t width, int pe,
            enum sh_mode mode, const struct sh_atomic *signal)
{
    struct sh_request request = transfer(context, false, source, dest, count, width, pe, 1);
    request.awaited = mode == SH_BLOCKING && sh_request_bytes(&request) > SH_CARRIED_BYTES;
    if (signal)
        add_atomic(context->owner, &request, signal, "the signal");
    if (count || signal)
        sh_issue(context, &request);
    sh_await(context->owner);
}

void sh_get(struct sh_context *context, void *dest, const void *source, size_t count, size_t width, int pe,
            enum sh_mode mode)
{
    struct sh_request request = transfer(context, true, dest, source, count, width, pe, 1);
    request.awaited = mode == SH_BLOCKING;
    if (count)
        sh_issue(context, &request);
    sh_await(context->owner);
}

/* In pieces that the E-registers can gather. */
static void issue_strided(struct sh_context *context, struct sh_request request, ptrdiff_t local_stride)
{
    if (!request.count)
        return;
    sh_strided_bytes(context->owner, request.count, local_stride, request.width);
    request.local_stride = local_stride;
    request.awaited = request.reads;
    for (size_t left = request.count; left; left -= request.count) {
        request.count = MIN(left, SH_CARRIED_BYTES / request.width);
        sh_issue(context, &request);
        request.local += sh_request_bytes(&request) * request.local_stride;
        request.remote += sh_request_bytes(&request) * request.remote_stride;
    }
    sh_await(context->owner);
}

void sh_put_strided(struct sh_context *context, void *dest, const void *source, ptrdiff_t dest_stride,
                    ptrdiff_t source_stride, size_t count, size_t width, int pe)
{
    issue_strided(context, transfer(context, false, source, dest, count, width, pe, dest_stride),
                  source_stride);
}

void sh_get_strided(struct sh_context *context, void *dest, const void *source, ptrdiff_t dest_stride,
                    ptrdiff_t source_stride, size_t count, size_t width, int pe)
{
    issue_strided(context, transfer(context, true, dest, source, count, width, pe, source_stride),
                  dest_stride);
}

void sh_atomic(struct sh_context *context, const struct sh_atomic *atomic, void *fetched, int pe,
               enum sh_mode mode)
{
    struct sh_request request = {
        .awaited = mode == SH_BLOCKING, .target = target_of(context, pe), .fetched = fetched};
    add_atomic(context->owner, &request, atomic, "the word");
    sh_issue(context, &request);
    sh_await(context->owner);
}
