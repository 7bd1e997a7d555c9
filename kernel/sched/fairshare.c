/* Fair share: the user who has used least lately goes first, with EASY backfilling. */
#include "kernel/sched/policy.h"
#include "kernel/sched/usage.h"

static double priority(const struct grm *grm, const struct app *app)
{
    return usage_of(grm->policy_state, app->user);
}

static void started(struct grm *grm, struct app *app)
{
    usage_start(grm->policy_state, app);
}

static void leaving(struct grm *grm, struct app *app)
{
    usage_leave(grm->policy_state, app);
}

static void *create(struct grm *grm)
{
    return usage_new(grm);
}

static void destroy(struct grm *grm)
{
    usage_free(grm->policy_state);
}

POLICY(fairshare, "fairshare", easy_pass, priority, create, destroy, started, leaving, .by_user = true);
