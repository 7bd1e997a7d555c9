#include "shell/replay/resample.h"

#include "pe/random.h"

struct draw {
    struct job_log *log;
    time_ns origin_ns;
    int weeks;
    struct random random;
};

static int week_of(const struct draw *draw, const struct job *job)
{
    return job->warm_up ? draw->weeks : (int)MIN((job->submit_ns - draw->origin_ns) / WEEK, draw->weeks);
}

static int compare_jobs(const void *a, const void *b)
{
    const struct job *x = a, *y = b;
    return g_strcmp0(x->user, y->user) ?: (x->submit_ns > y->submit_ns) - (x->submit_ns < y->submit_ns);
}

static int compare_submits(const void *a, const void *b)
{
    const struct job *x = a, *y = b;
    return (x->submit_ns > y->submit_ns) - (x->submit_ns < y->submit_ns) ?: x->line - y->line;
}

static bool add_copy(struct draw *draw, struct job job, int week, GError **error)
{
    g_autofree char *id = job.id ? g_strdup_printf("%s@%d", job.id, week + 1)
                                 : g_strdup_printf("%" G_GINT64_FORMAT "@%d", job.number, week + 1);
    job.id = g_string_chunk_insert(draw->log->ids, id);
    job.submit_ns += (week - week_of(draw, &job)) * WEEK;
    return job_log_add(draw->log, &job, error);
}

/* The jobs from `first` to before `end` are one user's, by submit time. */
static bool draw_user(struct draw *draw, const struct job *first, const struct job *end, GError **error)
{
    g_autofree const struct job **first_in = g_new0(const struct job *, draw->weeks);
    for (const struct job *job = first; job < end; job++) {
        int week = week_of(draw, job);
        if (week < draw->weeks)
            first_in[week] = first_in[week] ? first_in[week] : job;
        else if (!job_log_add(draw->log, job, error))
            return false;
    }
    for (int week = 0; week < draw->weeks; week++) {
        int drawn = (int)random_below(&draw->random, draw->weeks);
        for (const struct job *job = first_in[drawn]; job && job < end && week_of(draw, job) == drawn;
             job++) {
            if (!add_copy(draw, *job, week, error))
                return false;
        }
    }
    return true;
}

int job_log_resample(struct job_log *log, uint64_t seed, GError **error)
{
    struct draw draw = {log, TIME_NEVER, .random = random_stream(seed, "replay resample")};
    struct job *first = (struct job *)log->jobs->data, *last = first + log->jobs->len;
    time_ns latest = 0;
    for (const struct job *job = first; job < last; job++) {
        draw.origin_ns = job->warm_up ? draw.origin_ns : MIN(draw.origin_ns, job->submit_ns);
        latest = MAX(latest, job->submit_ns);
    }
    draw.weeks = (int)((latest - draw.origin_ns) / WEEK);
    if (draw.weeks < 2)
        return draw.weeks;
    g_autoptr(GArray) original = log->jobs;
    log->jobs = g_array_sized_new(false, false, sizeof(struct job), original->len);
    for (struct job *job = first; job < last; job++) {
        job->recorded_wait_ns = -1;
        job->after = 0;
    }
    g_array_sort(original, compare_jobs);
    for (struct job *end = first; first < last; first = end) {
        while (end < last && end->user == first->user)
            end++;
        if (!draw_user(&draw, first, end, error))
            return -1;
    }
    g_array_sort(log->jobs, compare_submits);
    return draw.weeks;
}
