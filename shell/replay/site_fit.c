/* Fits a log's jobs to the site: their partitions, their sizes in its PEs, their time limits and the jobs
 * that they follow. */
#include "shell/replay/replay.h"

#include <math.h>

static double share_in_pes(double wanted, double total, const struct partition *partition)
{
    return total > 0 ? ceil(wanted * partition->pes.total / total - 1e-9) : 0;
}

/* Nodes differ, so a job that wants much memory may have found it without taking more than the partition. */
static void fit_size(struct replay *replay, struct job *job, const struct partition *partition,
                     bool whole_nodes)
{
    double own = share_in_pes(job->size, job->in_nodes ? partition->nodes : partition->cpus, partition);
    double others = fmax(share_in_pes(job->memory_mb, partition->memory_mb, partition),
                         share_in_pes(job->gpus, partition->gpus, partition));
    own = own > 0 ? own : job->size;
    others = fmin(others, partition->pes.total);
    if (whole_nodes && job->nodes)
        own = others = job->nodes;
    replay->fit.enlarged += others > own;
    replay->fit.lacks_memory |= job->memory_mb && !(partition->memory_mb > 0) && !whole_nodes;
    replay->fit.lacks_gpus |= job->gpus && !(partition->gpus > 0) && !whole_nodes;
    job->size = (int32_t)fmin(fmax(own, others), INT32_MAX);
}

bool replay_fit_jobs(struct replay *replay, GError **error)
{
    const struct machine *machine = replay->machine;
    const struct site *site = &machine->grm->site;
    bool resizes = replay->fit.resizes = !params_is(machine->params, "site.pe", "processor");
    bool whole_nodes = replay->fit.whole_nodes = params_is(machine->params, "site.pe", "node");
    if (resizes && replay->settings.cores_per_node > 1)
        return fail(error, "%s says what a PE is, so leave out --cores-per-node", machine->name);
    for (unsigned i = 0; (resizes || site->partitions->len) && i < replay->log.jobs->len; i++) {
        struct job *job = &g_array_index(replay->log.jobs, struct job, i);
        const struct partition *partition = replay_partition_of(replay, job);
        if (site->partitions->len && job->partition && !site_find_partition(site, job->partition) &&
            !replay->fit.strays++)
            replay->fit.first_stray = job->partition;
        if (resizes)
            fit_size(replay, job, partition && partition->cpus > 0 ? partition : &site->whole, whole_nodes);
        if (partition && partition->limit_ns &&
            (!job->estimate_ns || job->estimate_ns > partition->limit_ns)) {
            job->estimate_ns = partition->limit_ns;
            replay->fit.limited++;
        }
    }
    if (resizes && !replay->log.pes)
        replay->log_pes = MAX(machine->layout.apps, job_log_peak(&replay->log));
    return true;
}

const struct partition *replay_partition_of(const struct replay *replay, const struct job *job)
{
    const struct site *site = &replay->machine->grm->site;
    return (job->partition && site->partitions->len ? site_find_partition(site, job->partition) : NULL)
               ?: site->fallback;
}

struct terms replay_terms(struct replay *replay, const struct job *job)
{
    struct terms terms = {replay_partition_of(replay, job), job->qos};
    if (!replay->by_number)
        return terms;
    const struct job *before =
        job->after ? g_hash_table_lookup(replay->by_number, GSIZE_TO_POINTER(job->after)) : NULL;
    replay->fit.orphans += job->after && !before;
    terms.after = before ? &before->timed->app : NULL;
    terms.think_ns = job->think_s * SECOND;
    g_hash_table_insert(replay->by_number, GSIZE_TO_POINTER(job->number), (void *)job);
    return terms;
}
