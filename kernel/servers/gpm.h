/* The global process manager, which knows every process of the machine. The part "gpm". */
#pragma once

#include "kernel/machine.h"

/* In the order of a process's life. The signal tells its parent that it has ended. */
enum gpm_request { GPM_FORK, GPM_EXEC, GPM_EXIT, GPM_SIGNAL, GPM_WAIT, GPM_REQUESTS };

struct gpm;

/* Set the rpc's `queue` and `done`. `family` chooses among the instances of a split server. */
void gpm_call(struct gpm *gpm, struct port *from, struct rpc *rpc, enum gpm_request request, uint32_t family);
