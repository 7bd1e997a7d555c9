/* A site's own rules: partitions, reservations, limits for each user and dependencies. Partitions and
 * reservations narrow where an application may go. The other two hold it: it stays in the queue, but is
 * stranded, so that no policy meets it and it blocks no one. */
#pragma once

#include "kernel/proc/app.h"

struct grm;

struct partition {
    const char *name; /* interned */
    struct ranges pes;
    time_ns limit_ns; /* or 0 */
    int32_t tier;     /* the higher goes first, whatever the policy thinks */
    int32_t factor;   /* for the multifactor policy */
    int32_t pool;     /* partitions that share PEs have the same; each pool has its own head of the queue */
    bool is_default;
    double nodes, cpus, memory_mb, gpus; /* what its PEs have in all; 0 if unknown */
};

struct reservation {
    time_ns from_ns, until_ns;
    struct range pes;
};

struct site {
    GArray *partitions;
    const struct partition *fallback; /* the default one, or NULL */
    struct partition whole;           /* only its resources are set: those of all application PEs */
    bool tiered;
    int32_t pools;
    int32_t pool;         /* the one that the policy is at, or -1 for all */
    GArray *reservations; /* that have not ended */

    GHashTable *holdings; /* by user: what runs, as of the last review */
    bool has_dependents;  /* among those that wait, perhaps */
    bool changed;         /* since the policy's last pass, a hold began or ended */
    time_ns wanted_ns;    /* a policy may ask for a pass then; TIME_NEVER for none */
    struct event wake;
};

/* Reads the [partitions] section. Clear the site in either case. */
bool site_load(struct site *site, const struct params *params, int32_t pool_size, GError **error);
void site_clear(struct site *site);

/* NULL if there is none. */
const struct partition *site_find_partition(const struct site *site, const char *name);

static inline const struct partition *site_partition_of(const struct site *site, const struct app *app)
{
    return app->terms.partition || app->on_command_pe ? app->terms.partition : site->fallback;
}

static inline int32_t partition_tier(const struct partition *partition)
{
    return partition ? partition->tier : 1;
}

static inline bool site_is_at(const struct site *site, const struct partition *partition)
{
    return site->pool < 0 || site->pool == (partition ? partition->pool : 0);
}

/* Those of `among` that no reservation has at any time from `from` to before `until`: `among` itself, or
 * `scratch`. */
const struct ranges *site_unreserved(const struct site *site, const struct ranges *among, time_ns from,
                                     time_ns until, struct ranges *scratch);

/* The first end of a reservation after that time, or TIME_NEVER. */
time_ns site_next_opening(const struct site *site, time_ns after);

/* Returns whether any reservation has ended. */
bool site_drop_reservations(struct site *site, time_ns now);

/* Counts what each user runs, for site_holds. */
void site_count_holdings(struct grm *grm);

/* Whether a limit or a dependency holds it. `why`, unless NULL, gets the reason. */
bool site_holds(const struct grm *grm, const struct app *app, char **why);

/* When a dependency that only waits for time lets it go, or TIME_NEVER. */
time_ns site_release_time(const struct app *app);

/* Fails if the site's rules would never let it run. */
bool site_check_request(const struct grm *grm, const struct app *app, GError **error);
