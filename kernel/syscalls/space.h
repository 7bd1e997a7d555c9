/* The room that files take on the emulated disks. They start empty: what the host's files held before does
 * not count, and what programs add to files or take from them does. */
#pragma once

#include "kernel/servers/io_nodes.h"
#include "kernel/syscalls/host.h"

/* Carries out the action and keeps the account. A write for which there is no room gives -ENOSPC instead. */
void space_act(struct io *io, struct host_call *call, void (*action)(struct host_call *call));
