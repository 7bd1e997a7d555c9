/* Slurm's multifactor priority, with EASY backfilling: a weighted sum of five factors, each from 0 to 1. As
 * in Slurm, age and fair share are worked out afresh only once in a period. In between priorities are fixed,
 * which is what the backlog's index needs. */
#include "kernel/sched/backlog.h"
#include "kernel/sched/policy.h"
#include "kernel/sched/usage.h"

#include <math.h>
#include <string.h>

#define WEIGHT(id, initial, what)                                                                            \
    PARAM(id##_weight, "priority." #id, PARAM_INTEGER, initial, "The multifactor policy's weight for " what, \
          .most = UINT32_MAX)
WEIGHT(age, "1000", "the time waited");
WEIGHT(fairshare, "10000", "a user's low usage");
WEIGHT(size, "1000", "size");
WEIGHT(partition, "1000", "the partition's factor");
WEIGHT(qos, "1000", "the quality of service");
PARAM(max_age, "priority.max_age", PARAM_DURATION, "7d", "The wait at which age counts in full",
      .least = SECOND);
PARAM(period, "priority.period", PARAM_DURATION, "5m", "How often age and fair share are worked out",
      .least = SECOND);
PARAM(favor, "priority.favor", PARAM_CHOICE, "large", "Which size gains", .choices = "large|small");
PARAM(levels, "qos.*", PARAM_INTEGER, NULL, "The priority of that quality of service", .most = UINT32_MAX);

struct multifactor {
    double age, fairshare, size, partition, qos; /* weights */
    time_ns max_age_ns, period_ns;
    bool favors_small;
    double most_factor, most_qos;

    struct usage *usage;
    time_ns as_of_ns;
    GHashTable *shares; /* user -> the fair-share factor then; one who is not there has used nothing */
};

static double qos_level(const struct params *params, const char *name)
{
    g_autofree const char **keys = params_names(params, "qos.");
    for (const char **key = keys; *key; key++) {
        if (g_ascii_strcasecmp(*key + strlen("qos."), name) == 0)
            return (double)params_integer(params, *key);
    }
    return 0;
}

/* Slurm takes the mean of a job's shares of the nodes and of the CPUs. */
static double size_factor(const struct grm *grm, const struct multifactor *state, const struct app *app)
{
    double pes = grm->machine->layout.apps, nodes = grm->site.whole.nodes > 0 ? grm->site.whole.nodes : pes;
    double share = (app->size / pes + ceil(app->size * nodes / pes) / nodes) / 2;
    return state->favors_small ? 1 - share : share;
}

static double priority(const struct grm *grm, const struct app *app)
{
    const struct multifactor *state = grm->policy_state;
    const struct partition *partition = site_partition_of(&grm->site, app);
    const double *share = g_hash_table_lookup(state->shares, app->user);
    double waited = (double)CLAMP(state->as_of_ns - app->submit_ns, 0, state->max_age_ns);
    double sum = state->age * waited / (double)state->max_age_ns + state->fairshare * (share ? *share : 1) +
                 state->size * size_factor(grm, state, app);
    if (partition && state->most_factor > 0)
        sum += state->partition * partition->factor / state->most_factor;
    if (app->terms.qos && state->most_qos > 0)
        sum += state->qos * qos_level(grm->machine->params, app->terms.qos) / state->most_qos;
    return -MAX(1, floor(sum));
}

static int compare_usage(const void *a, const void *b, void *usage)
{
    double x = usage_of(usage, *(const char *const *)a), y = usage_of(usage, *(const char *const *)b);
    return (x > y) - (x < y);
}

/* Slurm's Fair Tree, for users with equal shares in one account: the factor is a user's rank by usage. */
static void rank_users(struct multifactor *state)
{
    unsigned count;
    g_autofree const char **users = usage_users(state->usage, &count);
    qsort_r(users, count, sizeof *users, compare_usage, state->usage);
    for (unsigned i = 0, ahead = 0; i < count; i++) {
        ahead = compare_usage(&users[ahead], &users[i], state->usage) ? i : ahead;
        double factor = (double)(count - ahead) / count;
        g_hash_table_insert(state->shares, (void *)users[i], g_memdup2(&factor, sizeof factor));
    }
}

static void pass(struct grm *grm)
{
    struct multifactor *state = grm->policy_state;
    time_ns now = grm->machine->clock->now;
    if (now - state->as_of_ns >= state->period_ns && grm->waiting.length > 1) {
        for (GList *link = grm->waiting.head; link; link = link->next) {
            backlog_remove(grm, link->data);
            usage_of(state->usage, ((struct app *)link->data)->user);
        }
        state->as_of_ns = now;
        rank_users(state);
        for (GList *link = grm->waiting.head; link; link = link->next)
            backlog_add(grm, link->data);
    }
    easy_pass(grm);
}

static void started(struct grm *grm, struct app *app)
{
    usage_start(((struct multifactor *)grm->policy_state)->usage, app);
}

static void leaving(struct grm *grm, struct app *app)
{
    usage_leave(((struct multifactor *)grm->policy_state)->usage, app);
}

static void *create(struct grm *grm)
{
    struct multifactor *state = g_new(struct multifactor, 1);
    *state = (struct multifactor){.usage = usage_new(grm),
                                  .shares = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (unsigned i = 0; i < grm->site.partitions->len; i++)
        state->most_factor =
            MAX(state->most_factor, g_array_index(grm->site.partitions, struct partition, i).factor);
    return state;
}

static void read_keys(struct grm *grm)
{
    const struct params *params = grm->machine->params;
    struct multifactor *state = grm->policy_state;
    state->age = (double)params_integer(params, "priority.age");
    state->fairshare = (double)params_integer(params, "priority.fairshare");
    state->size = (double)params_integer(params, "priority.size");
    state->partition = (double)params_integer(params, "priority.partition");
    state->qos = (double)params_integer(params, "priority.qos");
    state->max_age_ns = params_integer(params, "priority.max_age");
    state->period_ns = params_integer(params, "priority.period");
    state->favors_small = params_is(params, "priority.favor", "small");
    state->most_qos = 0;
    g_autofree const char **keys = params_names(params, "qos.");
    for (const char **key = keys; *key; key++)
        state->most_qos = fmax(state->most_qos, (double)params_integer(params, *key));
}

static void destroy(struct grm *grm)
{
    struct multifactor *state = grm->policy_state;
    usage_free(state->usage);
    g_hash_table_unref(state->shares);
    g_free(state);
}

POLICY(multifactor, "multifactor", pass, priority, create, destroy, started, leaving, read_keys);
