/* Logs of PE faults: ours, with the columns time, pe and duration, and that of Los Alamos. */
#pragma once

#include "kernel/faults/outages.h"

/* `system` chooses one of the machines in the file, and may be NULL. Clear the log also after a failure. */
bool fault_log_read(struct fault_log *log, const char *path, const char *system, GError **error);
void fault_log_clear(struct fault_log *log);
