/* What must hold of a machine, whatever was done to it. Each check returns false with a sentence. */
#pragma once

#include "kernel/machine.h"

/* Between any two commands. */
bool check_step(const struct machine *machine, GError **error);

/* Once it is mended and all work has had its time. `memory_used_bytes` is the PEs' total at the first boot.
 */
bool check_end(const struct machine *machine, int64_t memory_used_bytes, GError **error);

int64_t memory_in_use(const struct machine *machine);
