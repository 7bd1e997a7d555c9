/* The global resource manager: the queue of applications, and who has which PEs. */
#pragma once

#include "kernel/app.h"
#include "kernel/sched/labels.h"

struct grm {
    struct machine *machine;
    struct server *server;
    GPtrArray *apps; /* by apid - 1 */
    GQueue waiting;  /* by apid */
    GQueue running;
    GPtrArray *arrivals; /* since the last pass */
    GArray *labels;
    struct ranges up, free; /* application PEs */
    const struct policy *policy;
    struct work pass;
};

/* A scheduling policy. A pass follows all the ends and arrivals of an instant. */
struct policy {
    const char *name;
    void (*pass)(struct grm *grm);
};

#define POLICY(id, ...)                                                                                      \
    static const struct policy id = {__VA_ARGS__};                                                           \
    TABLE_ROW(policies, struct policy, id)

/* Takes the application, whose request is filled in, and gives it its apid. It reaches the queue by RPC. */
void grm_submit(struct grm *grm, struct app *app);

/* NULL if there is none. */
struct app *grm_find(const struct grm *grm, int64_t apid);

bool grm_set_policy(struct grm *grm, const char *name, GError **error);

/* Something has changed that may let an application start. */
void grm_reconsider(struct grm *grm);

/* For app.c: puts it into the queue, or takes it out of the queue or off its PEs. */
void grm_accept(struct grm *grm, struct app *app);
void grm_withdraw(struct grm *grm, struct app *app);

/* For policies: launches a waiting application if there is room for it now. */
bool grm_try_start(struct grm *grm, struct app *app);
