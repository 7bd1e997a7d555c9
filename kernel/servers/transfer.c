#include "kernel/servers/transfer.h"

#include <errno.h>

void transfer_fail(struct transfer *transfer, int error)
{
    transfer->error = error;
    transfer->request->reply_bytes = 0;
    rpc_reply(transfer->request);
}

static void lost(struct rpc *step, enum rpc_status status)
{
    transfer_fail(transfer_of(step), status == RPC_DEADLOCK ? EDEADLK : EIO);
}

struct rpc *transfer_step(struct transfer *transfer, struct server *to, const struct operation *operation,
                          enum queue_kind queue)
{
    const struct rpc *request = transfer->request;
    transfer->step = (struct rpc){.server = to,
                                  .operation = operation,
                                  .queue = queue,
                                  .done = lost,
                                  .count = request->count,
                                  .parent = request,
                                  .trail = request->trail};
    return &transfer->step;
}
