/* What the options of `replay` ask for. */
#pragma once

#include "kernel/faults/outages.h"
#include "kernel/sched/grm.h"
#include "shell/command.h"
#include "shell/replay/log.h"

struct settings {
    const struct policy *policy; /* these four are 0 where the machine file decides */
    const char *placement;
    bool migrate;
    int64_t gang;

    const char *policy_program; /* or NULL */
    time_ns patience_ns;        /* with it */
    bool ideal;
    bool keep_overruns; /* a job may run past its time limit */
    bool warm, resample, dependencies;
    const char *from, *until; /* as typed, or NULL */
    double load_factor;
    int64_t cores_per_node;
    struct checkpoints checkpoints;
    struct fault_settings faults;
};

/* Its strings are the call's. */
bool settings_read(struct settings *settings, const struct call *call, GError **error);

/* That part alone, for a command that has the same options for faults. */
bool settings_read_faults(struct fault_settings *faults, const struct call *call, GError **error);

struct rules settings_rules(const struct settings *settings, const struct params *params);

/* Turns cores into nodes, and returns the size of the machine that the log is from. */
int64_t settings_size_log(const struct settings *settings, struct job_log *log);

/* Keeps the jobs in the window, or also before it for a warm start, and applies the load factor. Fails if
 * none is left. */
bool settings_select_jobs(const struct settings *settings, struct job_log *log, GError **error);
