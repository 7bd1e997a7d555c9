/* An application: a request for PEs, and what became of it. The GRM keeps every one until the machine is
 * freed, so a pointer to one never dangles; `runs` tells a message about an earlier run from a current one.
 */
#pragma once

#include "kernel/proc/table.h"

enum app_state { APP_QUEUED, APP_RUNNING, APP_EXITED, APP_KILLED, APP_CRASHED, APP_DEADLOCK, APP_PE_FAULT };
extern const char *const app_state_names[];

enum { STATUS_DEADLOCK = 124, STATUS_PE_FAULT = 125, STATUS_KILLED = 128 + SIGKILL };

/* What its PEs are doing for it. */
enum activity { ACTIVITY_NONE, ACTIVITY_REPLAYING, ACTIVITY_COMPUTING, ACTIVITY_MIGRATING, ACTIVITIES };

/* What runs on its PEs: a program, or a span of time from a log. */
struct body {
    enum activity activity; /* while it runs */
    /* Its PEs are in `place`. From events of its own it later calls app_task_exited for each, or app_end. */
    void (*start)(struct app *app);
    /* Once after each start, however the run ended. */
    void (*stop)(struct app *app);
    /* Frees the structure that holds the application. */
    void (*destroy)(struct app *app);
    /* Between these none of its tasks computes, but messages still arrive. They never nest, and `stop` may
     * come in the place of `resume`. */
    void (*pause)(struct app *app);
    void (*resume)(struct app *app);
    /* While it is paused: `place` is new, and may overlap the old one. May be NULL. */
    void (*move)(struct app *app);
    /* As in struct process_body, once it has started. May be NULL. */
    bool (*outlives)(struct app *app, const struct node *node);
    /* The most memory that it holds on one PE. If NULL, sched.job_memory stands for it. */
    int64_t (*task_bytes)(const struct app *app);
    /* A word for what one of its tasks is doing. If NULL, all are running. */
    const char *(*task_state)(const struct app *app, int32_t index);
};

/* What an application asks under the site's rules (kernel/sched/site.h). Each may be NULL. */
struct terms {
    const struct partition *partition;
    const char *qos;
    const struct app *after; /* it starts no sooner than think_ns after that one has ended */
    time_ns think_ns;
};

struct app {
    /* The request. Strings are interned. */
    const struct body *body;
    const char *name, *user, *label;
    int32_t size;           /* in PEs */
    logical_pe wanted_base; /* or -1 */
    struct rank_map *map;   /* NULL for one task on each PE, in order; its body frees it */
    time_ns limit_ns;       /* also its estimate; 0 is endless */
    int64_t memory_bytes;   /* that each of its PEs must have */
    struct terms terms;
    int8_t nice;
    bool on_command_pe;
    bool restart;      /* after a fault or a reboot */
    bool ends_in_time; /* its body never outlasts limit_ns, so no timer is needed */
    bool in_step;      /* its tasks start and exit together, so one message can stand for all of theirs */
    bool ideal;        /* launch and exit take no time and no messages */
    bool unlogged;     /* one of very many, so it stays out of the system's log */
    const void *owner; /* for its submitter to know it by */

    /* The GRM's. */
    struct process_entry entry; /* in the process table while it runs */
    GList link;
    time_ns estimate_ns;
    bool stranded; /* it is queued, but held by the site, or only a repair or a new label can give it room */
    bool accepted, considered, body_started, particular, in_backlog;
    bool moving, suspended, finishing;
    enum activity activity;
    enum app_state state;
    int32_t apid, runs, moves, holds, tasks_left, exit_status;
    int32_t row, lane; /* its turn under gang scheduling; its lane, or -1 */
    struct machine *machine;
    struct ranges place; /* of its latest run */
    time_ns submit_ns, start_ns, end_ns;
    time_ns queued_ns;     /* in all, before each of its runs */
    time_ns due_ns;        /* when its estimate runs out */
    time_ns limit_left_ns; /* as of limit_since_ns */
    time_ns limit_since_ns;
    struct booking *booking; /* the conservative policy's */
    char *why;               /* it ended as it did, or NULL */
    struct event limit, copy;
};

static inline bool app_has_ended(const struct app *app)
{
    return app->state > APP_RUNNING;
}

time_ns app_elapsed(const struct app *app);

/* The task on that PE has exited: its process manager tells the GRM. */
void app_task_exited(struct app *app, struct node *node);

/* All of its tasks exit at once. */
void app_tasks_exited(struct app *app);

/* Ends it now, running or queued, and frees its PEs. Takes `why`. Not from a task's fiber. */
void app_end(struct app *app, enum app_state state, int exit_status, char *why);

/* For the GRM: `place` is set, and its PEs are taken. */
void app_launch(struct app *app);

/* As app_end, but one that may restart is queued again instead. */
void app_interrupt(struct app *app, enum app_state state, int exit_status, char *why);

/* A running application is paused while it has holds, and its time limit with it. Its end drops them. */
void app_hold(struct app *app);
void app_release(struct app *app);

/* Calls the process manager of each of its PEs; one that is in step pays the same, in a batch. `then`, unless
 * NULL, follows the last answer if this run is still under way, and is given `tag`. */
void app_call_managers(struct app *app, const struct server *from, const struct operation *operation,
                       void (*then)(struct app *app, int32_t tag), int32_t tag);

/* The `serve` of an operation that only takes time. */
void serve_at_once(struct server *server, struct rpc *rpc);
