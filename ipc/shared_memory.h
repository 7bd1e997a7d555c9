/* Messages between the cores of one PE, which go through its memory and not through the network. */
#pragma once

#include "ipc/transport.h"

/* As network_send, for a message whose sender and receiver are both on that PE. */
void shared_memory_send(struct pe *pe, struct message *message, time_ns when);
