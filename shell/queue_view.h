/* A PE's queues, as 'queues' and 'watch --queues' show them. */
#pragma once

#include "kernel/machine.h"

#include <jansson.h>

/* With `lists`, also each message that waits. */
void add_queues(json_t *result, const struct machine *machine, const struct node *node, bool lists);

/* Lists at most that many messages. */
void queues_draw(GString *text, const json_t *result, size_t most_listed);
