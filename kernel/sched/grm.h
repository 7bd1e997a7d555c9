/* The global resource manager: the queue of applications, and who has which PEs. */
#pragma once

#include "kernel/proc/app.h"
#include "kernel/sched/labels.h"
#include "kernel/sched/meter.h"
#include "kernel/sched/site.h"

enum { MOST_GANG = 16 };

/* How the GRM schedules. The machine file gives them, and a replay may change them while it lasts. */
struct rules {
    const struct policy *policy;
    bool scattered; /* PEs need not be consecutive */
    bool migrate;   /* psched closes holes for an application that would then fit */
    int32_t gang;   /* applications that may share a PE */
    time_ns slice_ns;
    bool ideal;                  /* the GRM's passes take no turn of its PE */
    int32_t user_jobs, user_pes; /* the most that one user may run at once, or 0 */
    bool of_replay;              /* they last until it ends */
};

static inline bool rules_limit_users(const struct rules *rules)
{
    return rules->user_jobs || rules->user_pes;
}

/* PEs of which one application may take any: a run between dead PEs, or all of them where placement is
 * scattered. Gang scheduling has a row of lanes for each turn. */
struct lane {
    int32_t row;
    struct ranges free;
};

struct due {
    time_ns when;
    struct app *app;
    int32_t apid, size, lane;
};

/* The calls that launch, move and end applications, to the GRM, to psched and to PEs' process managers. */
enum { GRM_SUBMIT, GRM_EXIT, PSCHED_MIGRATE, PM_LAUNCH, PM_END, PM_RESUME, PM_MIGRATE, GRM_OPERATIONS };

struct grm {
    struct operation operations[GRM_OPERATIONS];
    struct machine *machine;
    struct server *server;
    struct psched *psched;
    struct rules rules;
    void *policy_state;
    GArray *labels;
    struct site site;

    GPtrArray *apps; /* by apid - 1 */
    GQueue waiting;  /* by apid */
    GArray *backlog; /* see backlog.h */
    GQueue running;
    GPtrArray *arrivals; /* since the last pass */
    int32_t stranded;    /* of those that wait */
    int32_t particular;  /* of those that wait or run: they cannot take just any PE */
    int32_t boxes;       /* of those again: their PEs need not be consecutive */

    struct ranges up, large; /* application PEs; those with more memory than the rest */
    int64_t small_bytes, large_bytes;
    int32_t largest; /* application that is not particular and could run now */
    bool hard_labels;
    struct lane *lanes;
    int32_t lane_count;
    GArray *due; /* of the applications in lanes, by time, then apid */

    bool freed; /* since the last pass, something has left or changed */
    bool upset; /* since the last pass, the lanes were made anew */
    struct work pass;
    struct event ideal_pass;
    struct meter meter;
};

/* Takes the application, whose request is filled in, and gives it its apid. It reaches the queue by RPC. */
void grm_submit(struct grm *grm, struct app *app);

/* NULL if there is none. */
struct app *grm_find(const struct grm *grm, int64_t apid);

/* Those of the machine file. `replaying` chooses the longer time slice where that is left to us. */
struct rules rules_default(const struct params *params, bool replaying);
void grm_set_rules(struct grm *grm, struct rules rules);

/* The waiting application whose turn it is, which is never a stranded one; or NULL. */
struct app *grm_head(const struct grm *grm);

/* All that wait, in the policy's order. */
GPtrArray *grm_queue(const struct grm *grm);

/* "a|b|c", of every POLICY. */
enum { POLICY_NAMES_BYTES = 256 };
extern char policy_names[POLICY_NAMES_BYTES];

/* NULL, with a usage error, if there is none of that name. */
const struct policy *policy_find(const char *name, GError **error);

/* Labels, PEs or places have changed, so that every plan is void. */
void grm_reconsider(struct grm *grm);

/* A pass is due at this instant. */
static inline bool grm_is_busy(const struct grm *grm)
{
    return event_scheduled(&grm->pass.event) || event_scheduled(&grm->ideal_pass);
}

/* A PE that was down in the pool is up again. */
void grm_regain_pe(struct grm *grm, const struct node *node);

/* Replaces `out` with the application PEs that are up and that no application has. */
void grm_free_pes(const struct grm *grm, struct ranges *out);

/* Sets `operations`, with the costs in the machine's file. */
void grm_load_operations(struct grm *grm);

/* For app.c: puts it into the queue, or takes it out of the queue or off its PEs. */
void grm_accept(struct grm *grm, struct app *app);
void grm_withdraw(struct grm *grm, struct app *app);
