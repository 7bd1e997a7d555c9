#include "ipc/coll/choice.h"

#include "ipc/watch/profile.h"

PARAM(broadcast, "collectives.broadcast", PARAM_CHOICE, "auto", "The algorithm of a broadcast",
      .choices = "auto|binomial|scatter-allgather|ring|linear|node");
PARAM(bcast, "collectives.bcast", PARAM_CHOICE, "auto",
      "MPI's name for collectives.broadcast, which it overrides",
      .choices = "auto|binomial|scatter-allgather|ring|linear|node");
PARAM(reduce, "collectives.reduce", PARAM_CHOICE, "auto", "The algorithm of a reduction to one rank",
      .choices = "auto|binomial|rabenseifner|ring|linear|node");
PARAM(allreduce, "collectives.allreduce", PARAM_CHOICE, "auto", "The algorithm of a reduction to all ranks",
      .choices = "auto|binomial|recursive-doubling|rabenseifner|ring|node");
PARAM(allgather, "collectives.allgather", PARAM_CHOICE, "auto", "The algorithm of an allgather",
      .choices = "auto|bruck|binomial|ring|node");
PARAM(alltoall, "collectives.alltoall", PARAM_CHOICE, "auto", "The algorithm of an all-to-all",
      .choices = "auto|bruck|pairwise|ring|linear|node");

static const char *const family_names[] = {"broadcast", "reduce", "allreduce", "allgather", "alltoall"};

/* In the order of enum algorithm. */
static const char *const names[] = {"auto",  "binomial",          "linear",       "ring",
                                    "node",  "scatter-allgather", "rabenseifner", "recursive-doubling",
                                    "bruck", "pairwise",          "hardware"};

static enum algorithm read_key(const struct params *params, const char *family)
{
    g_autofree char *key = g_strconcat("collectives.", family, NULL);
    enum algorithm algorithm = ALGORITHM_AUTO;
    while (!params_is(params, key, names[algorithm]))
        algorithm++;
    return algorithm;
}

enum algorithm algorithm_wanted(struct collective *coll, enum coll_family family)
{
    struct coll_world *world = coll->world;
    if (G_UNLIKELY(!world->algorithms)) {
        const struct params *params = world->application->params;
        world->algorithms = mpi_alloc(coll->request.mpi, COLL_FAMILIES * sizeof *world->algorithms);
        for (int i = 0; i < COLL_FAMILIES; i++)
            world->algorithms[i] = read_key(params, family_names[i]);
        if (read_key(params, "bcast"))
            world->algorithms[COLL_BROADCAST] = read_key(params, "bcast");
    }
    return world->algorithms[family];
}

static void count_use(struct profile *profile, const char *collective, const char *algorithm)
{
    if (!profile->algorithms)
        profile->algorithms = g_array_new(false, false, sizeof(struct algorithm_use));
    for (unsigned i = 0; i < profile->algorithms->len; i++) {
        struct algorithm_use *use = &g_array_index(profile->algorithms, struct algorithm_use, i);
        if (use->collective == collective && use->algorithm == algorithm) {
            use->count++;
            return;
        }
    }
    g_array_append_vals(profile->algorithms, &(struct algorithm_use){collective, algorithm, 1}, 1);
}

enum algorithm algorithm_note(struct collective *coll, enum coll_family family, enum algorithm algorithm)
{
    const struct watch *watch = coll->world->application->watch;
    if (G_UNLIKELY(watch) && watch->profile && !coll->request.comm->rank)
        count_use(watch->profile, family_names[family], names[algorithm]);
    return algorithm;
}

enum algorithm algorithm_instead(struct collective *coll, enum coll_family family, enum algorithm algorithm,
                                 const char *why)
{
    enum algorithm wanted = algorithm_wanted(coll, family);
    if (wanted && wanted != algorithm)
        rank_warn(coll->request.mpi->rank, family_names[family], "%s uses %s, not %s, since %s",
                  coll->request.mpi->rank->call, names[algorithm], names[wanted], why);
    return algorithm_note(coll, family, algorithm);
}
