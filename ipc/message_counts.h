/* What the transport has delivered for programs. The ports count the system's own messages. */
#pragma once

#include "ipc/transport.h"

/* The messages of MPI and SHMEM that have reached that physical PE. */
int64_t transport_program_messages(const struct transport *transport, int32_t pe);
