#include "shell/replay/log.h"

#include "pe/names.h"
#include "pe/pages.h"
#include "pe/units.h"
#include "shell/progress.h"

#include <string.h>

enum { SHORT_RECORD_BYTES = 48, JOBS_BETWEEN_LOOKS = 1 << 12 };

TABLE_DECLARE(log_formats, struct log_format);

static const struct log_format *recognize(const struct text *text, const char *columns)
{
    const struct log_format *best = NULL;
    TABLE_EACH (log_formats, struct log_format, row) {
        if ((!best || (*row)->order < best->order) &&
            (columns ? (*row)->takes_columns && (*row)->takes_columns(columns) : (*row)->recognize(text)))
            best = *row;
    }
    return best;
}

bool job_log_read(struct job_log *log, const char *path, const char *columns, GError **error)
{
    *log = (struct job_log){.skips = g_array_new(false, false, sizeof(struct skip)),
                            .columns = g_array_new(false, false, sizeof(struct log_column)),
                            .ids = g_string_chunk_new(1 << 16)};
    AUTO_TEXT text = {0};
    if (!text_read(&text, path, LOG_LIMIT, error))
        return false;
    log->path = g_strdup(text.path);
    unsigned expected = MIN(text.length / SHORT_RECORD_BYTES, MOST_JOBS);
    log->jobs = g_array_sized_new(false, false, sizeof(struct job), expected);
    pages_prefer_huge(log->jobs->data, expected * sizeof(struct job));
    if (!text.bytes[strspn(text.bytes, " \t\r\n")])
        return fail(error, "%s is empty, so it holds no job", text.path);
    if (!(log->format = recognize(&text, columns)))
        return fail(error,
                    "%s holds no job that can be read: it is not SWF (18 numbers a line), an export of sacct "
                    "(with a header such as JobID|Submit|Elapsed|NCPUS, or --columns), a PBS accounting log "
                    "or a Batsim workload (JSON); for any other table, name its columns, as in --columns "
                    "submit=HEADER,run=HEADER,size=HEADER",
                    text.path);
    return log->format->read(log, &text, columns, error) && job_log_check(log, log->format->cure, error);
}

void job_log_clear(struct job_log *log)
{
    g_clear_pointer(&log->jobs, g_array_unref);
    g_clear_pointer(&log->skips, g_array_unref);
    g_clear_pointer(&log->columns, g_array_unref);
    g_clear_pointer(&log->ids, g_string_chunk_free);
    g_clear_pointer(&log->provider, g_free);
    g_clear_pointer(&log->path, g_free);
}

bool job_log_add(struct job_log *log, const struct job *job, GError **error)
{
    if (log->jobs->len == MOST_JOBS)
        return fail(error, "%s has more than %s jobs, which is the limit; replay a part of it", log->path,
                    count_text(MOST_JOBS).text);
    if (log->jobs->len % JOBS_BETWEEN_LOOKS == 0 && !progress_goes_on("reading the log", -1, error))
        return false;
    if (job->submit_ns > TIME_LIMIT || job->run_ns > TIME_LIMIT) {
        job_log_skip(log, "a time is beyond 100 years", job->line);
        return true;
    }
    struct job *kept = &g_array_index(g_array_append_vals(log->jobs, job, 1), struct job, log->jobs->len - 1);
    kept->run_ns = job->run_ns ? job->run_ns : SECOND;
    kept->estimate_ns = CLAMP(job->estimate_ns, 0, TIME_LIMIT);
    kept->recorded_wait_ns = job->recorded_wait_ns > TIME_LIMIT ? -1 : MAX(-1, job->recorded_wait_ns);
    return true;
}

void job_log_skip(struct job_log *log, const char *reason, int32_t line)
{
    for (unsigned i = 0; i < log->skips->len; i++) {
        struct skip *skip = &g_array_index(log->skips, struct skip, i);
        if (g_str_equal(skip->reason, reason)) {
            skip->count++;
            return;
        }
    }
    g_array_append_vals(log->skips, &(struct skip){reason, 1, line}, 1);
}

void job_log_note_column(struct job_log *log, const char *name, enum trait trait)
{
    for (unsigned i = 0; i < log->columns->len; i++) {
        if (g_str_equal(g_array_index(log->columns, struct log_column, i).name, name))
            return;
    }
    g_array_append_vals(log->columns, &(struct log_column){name_intern(name), trait}, 1);
}

int64_t job_log_skipped(const struct job_log *log)
{
    int64_t count = 0;
    for (unsigned i = 0; i < log->skips->len; i++)
        count += g_array_index(log->skips, struct skip, i).count;
    return count;
}

void job_log_set_clock(struct job_log *log, int64_t origin_s)
{
    unsigned kept = 0;
    log->origin_s = origin_s;
    for (unsigned i = 0; i < log->jobs->len; i++) {
        struct job job = g_array_index(log->jobs, struct job, i);
        job.submit_ns += seconds_to_ns((double)(job.number - origin_s));
        job.number = i + 1;
        if (job.submit_ns > TIME_LIMIT)
            job_log_skip(log, "a time is beyond 100 years", job.line);
        else
            g_array_index(log->jobs, struct job, kept++) = job;
    }
    g_array_set_size(log->jobs, kept);
}

bool job_log_check(const struct job_log *log, const char *cure, GError **error)
{
    if (log->jobs->len)
        return true;
    const struct skip *worst = NULL;
    for (unsigned i = 0; i < log->skips->len; i++) {
        const struct skip *skip = &g_array_index(log->skips, struct skip, i);
        worst = worst && worst->count >= skip->count ? worst : skip;
    }
    if (!worst)
        return fail(error, "%s holds no job%s; %s", log->path, log->steps ? ", only steps of jobs" : "",
                    cure);
    return fail(error, "%s holds no job that can run: %s skipped, first at %s %d, as %s; %s", log->path,
                count_text(worst->count).text, log->format->unit, worst->first_line, worst->reason, cure);
}

struct change {
    uint64_t when;
    int32_t pes;
};

static int compare_changes(const void *a, const void *b)
{
    const struct change *x = a, *y = b;
    return x->when != y->when ? (x->when > y->when ? 1 : -1) : (x->pes > y->pes) - (x->pes < y->pes);
}

int64_t job_log_peak(const struct job_log *log)
{
    size_t count = 2 * (size_t)log->jobs->len;
    g_autofree struct change *changes = g_new(struct change, count);
    int64_t used = 0, peak = 0;
    for (size_t i = 0; i < log->jobs->len; i++) {
        const struct job *job = &g_array_index(log->jobs, struct job, i);
        uint64_t start = job->submit_ns + MAX(0, job->recorded_wait_ns);
        int32_t size = job->suspended ? 0 : job->size;
        peak = MAX(peak, job->size);
        changes[2 * i] = (struct change){start, size};
        changes[2 * i + 1] = (struct change){start + job->run_ns, -size};
    }
    qsort(changes, count, sizeof *changes, compare_changes);
    for (size_t i = 0; i < count; i++) {
        used += changes[i].pes;
        peak = MAX(peak, used);
    }
    return peak;
}
