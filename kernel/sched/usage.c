#include "kernel/sched/usage.h"

#include <math.h>

PARAM(half_life, "sched.half_life", PARAM_DURATION, "7d",
      "The time in which fair share forgets half of a user's usage", .least = SECOND, .most = 3650 * DAY);

struct reading {
    double usage;
    time_ns when;
};

/* Only a change of `pes` moves `settled`, so that looking at the queue cannot change its order. */
struct account {
    struct reading settled, latest;
    int64_t pes;
};

struct usage {
    const struct clock *clock;
    GHashTable *accounts; /* by interned name */
    double half_life_ns;
};

static struct account *current_account(struct usage *usage, const char *user)
{
    struct account *account = g_hash_table_lookup(usage->accounts, user);
    time_ns now = usage->clock->now;
    if (!account)
        g_hash_table_insert(usage->accounts, (void *)user, account = g_new0(struct account, 1));
    if (account->latest.when != now) {
        struct reading then = account->settled;
        double forgotten = -expm1(-M_LN2 * (double)(now - then.when) / usage->half_life_ns);
        account->latest = (struct reading){then.usage + ((double)account->pes - then.usage) * forgotten, now};
    }
    return account;
}

double usage_of(struct usage *usage, const char *user)
{
    return current_account(usage, user)->latest.usage;
}

const char **usage_users(const struct usage *usage, unsigned *count)
{
    return (const char **)g_hash_table_get_keys_as_array(usage->accounts, count);
}

static void charge(struct usage *usage, const struct app *app, int32_t pes)
{
    struct account *account = current_account(usage, app->user);
    account->settled = account->latest;
    account->pes += pes;
}

void usage_start(struct usage *usage, const struct app *app)
{
    charge(usage, app, app->size);
}

void usage_leave(struct usage *usage, const struct app *app)
{
    if (app->state == APP_RUNNING)
        charge(usage, app, -app->size);
}

struct usage *usage_new(const struct grm *grm)
{
    struct usage *usage = g_new(struct usage, 1);
    *usage = (struct usage){grm->machine->clock, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                            (double)params_integer(grm->machine->params, "sched.half_life")};
    for (GList *link = grm->running.head; link; link = link->next) {
        if (!((struct app *)link->data)->on_command_pe)
            usage_start(usage, link->data);
    }
    return usage;
}

void usage_free(struct usage *usage)
{
    g_hash_table_unref(usage->accounts);
    g_free(usage);
}
