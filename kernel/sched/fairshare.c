/* Fair share: the user who has used least lately goes first, with EASY backfilling. Usage is PE time, which
 * grows while an application runs and decays all the while. */
#include "kernel/sched/policy.h"

#include <math.h>

PARAM(half_life, "sched.half_life", PARAM_DURATION, "7d",
      "The time in which fair share forgets half of a user's usage", .least = SECOND, .most = 3650 * DAY);

struct reading {
    double usage; /* as the number of PEs that, held for ever, would leave the same */
    time_ns when;
};

/* Only a change of `pes` moves `settled`, so that looking at the queue cannot change its order. */
struct account {
    struct reading settled, latest;
    int64_t pes;
};

struct shares {
    GHashTable *accounts; /* by interned name */
    double half_life_ns;
};

static struct account *current_account(const struct grm *grm, const struct app *app)
{
    struct shares *shares = grm->policy_state;
    struct account *account = g_hash_table_lookup(shares->accounts, app->user);
    time_ns now = grm->machine->clock->now;
    if (!account)
        g_hash_table_insert(shares->accounts, (void *)app->user, account = g_new0(struct account, 1));
    if (account->latest.when != now) {
        struct reading then = account->settled;
        double forgotten = -expm1(-M_LN2 * (double)(now - then.when) / shares->half_life_ns);
        account->latest = (struct reading){then.usage + ((double)account->pes - then.usage) * forgotten, now};
    }
    return account;
}

static double priority(const struct grm *grm, const struct app *app)
{
    return current_account(grm, app)->latest.usage;
}

static void charge(struct grm *grm, const struct app *app, int32_t pes)
{
    struct account *account = current_account(grm, app);
    account->settled = account->latest;
    account->pes += pes;
}

static void started(struct grm *grm, struct app *app)
{
    charge(grm, app, app->size);
}

static void leaving(struct grm *grm, struct app *app)
{
    if (app->state == APP_RUNNING)
        charge(grm, app, -app->size);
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

POLICY(fairshare, "fairshare", easy_pass, priority, create, destroy, started, leaving, .by_user = true);
