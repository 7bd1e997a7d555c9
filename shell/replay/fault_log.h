/* Logs of PE faults: ours, with the columns time, pe and duration, and that of Los Alamos. */
#pragma once

#include "pe/clock.h"

enum { MOST_FAULTS = 1000000 };

struct fault {
    time_ns when_ns;   /* from the start of the replay */
    time_ns repair_ns; /* -1 if the log does not say */
    int32_t pe;        /* its number at the first boot */
    int32_t line;
};

struct fault_log {
    GArray *faults;  /* by time */
    bool foreign;    /* it numbers another machine's nodes */
    int64_t skipped; /* records that name no node */
    int32_t first_skipped_line;
};

/* `system` chooses one of the machines in the file, and may be NULL. Clear the log also after a failure. */
bool fault_log_read(struct fault_log *log, const char *path, const char *system, GError **error);
void fault_log_clear(struct fault_log *log);
