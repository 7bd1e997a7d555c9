/* Fair share: the user who has used least lately goes first, with EASY backfilling. Usage is PE time, which
 * grows while an application runs and decays all the while. */
#include "kernel/sched/policy.h"

#include <math.h>

PARAM(half_life, "sched.half_life", PARAM_DURATION, "7d",
      "The time in which fair share forgets half of a user's usage", .least = SECOND, .most = 3650 * DAY);

struct account {
    double usage; /* as the number of PEs that, held for ever, would leave the same */
    int64_t pes;
    time_ns as_of_ns;
};

struct shares {
    GHashTable *accounts; /* by interned name */
    double half_life_ns;
};

static struct account *current_account(struct grm *grm, const struct app *app)
{
    struct shares *shares = grm->policy_state;
    struct account *account = g_hash_table_lookup(shares->accounts, app->user);
    time_ns now = grm->machine->clock->now;
    if (!account)
        g_hash_table_insert(shares->accounts, (void *)app->user, account = g_new0(struct account, 1));
    if (account->as_of_ns != now) {
        double forgotten = -expm1(-M_LN2 * (double)(now - account->as_of_ns) / shares->half_life_ns);
        account->usage += ((double)account->pes - account->usage) * forgotten;
        account->as_of_ns = now;
    }
    return account;
}

static double priority(struct grm *grm, const struct app *app)
{
    return current_account(grm, app)->usage;
}

static void started(struct grm *grm, struct app *app)
{
    current_account(grm, app)->pes += app->size;
}

static void leaving(struct grm *grm, struct app *app)
{
    if (app->state == APP_RUNNING)
        current_account(grm, app)->pes -= app->size;
}

static void pass(struct grm *grm)
{
    grm_sort_queue(grm);
    easy_pass(grm);
}

static void *create(struct grm *grm)
{
    struct shares *shares = grm->policy_state = g_new(struct shares, 1);
    *shares = (struct shares){g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              (double)params_integer(grm->machine->params, "sched.half_life")};
    for (GList *link = grm->running.head; link; link = link->next) {
        if (!((struct app *)link->data)->on_command_pe)
            started(grm, link->data);
    }
    return shares;
}

static void destroy(struct grm *grm)
{
    struct shares *shares = grm->policy_state;
    g_hash_table_unref(shares->accounts);
    g_free(shares);
}

POLICY(fairshare, "fairshare", pass, priority, create, destroy, started, leaving);
