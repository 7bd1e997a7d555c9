/* The jobs file: Batsim's columns, then ours. printf would take longer than the replay, so numbers are
 * written by hand. */
#include "shell/csv.h"
#include "shell/replay/replay.h"

#include <string.h>

enum { MOST_DIGITS = 24, RUN_BYTES = 32, NUMBERS_BYTES = 512 };

/* Copies a fixed amount, so the line has room to spare. */
static inline char *put_integer(char *out, int64_t value)
{
    char digits[2 * MOST_DIGITS], *end = digits + MOST_DIGITS, *first = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    *out = '-';
    out += value < 0;
    if (rest < 10) {
        *out = (char)('0' + rest);
        return out + 1;
    }
    for (; rest; rest /= 100) {
        *--first = (char)('0' + (unsigned)(rest % 100) % 10);
        *--first = (char)('0' + (unsigned)(rest % 100) / 10);
    }
    first += *first == '0';
    memcpy(out, first, MOST_DIGITS);
    return out + (end - first);
}

static char *put_count(char *out, int64_t count)
{
    *out = ',';
    return put_integer(out + 1, count);
}

/* From billionths, without trailing zeros. */
static char *put_fraction(char *out, int64_t rest)
{
    if (rest)
        *out++ = '.';
    for (; rest; rest = rest * 10 % SECOND)
        *out++ = (char)('0' + rest * 10 / SECOND);
    return out;
}

static char *put_seconds(char *out, time_ns time)
{
    return put_fraction(put_count(out, time / SECOND), time % SECOND);
}

static char *put_stretch(char *out, time_ns turnaround, time_ns execution)
{
    double ratio = execution ? (double)turnaround / (double)execution : 0;
    int64_t millionths = (int64_t)(MIN(ratio, 1e12) * 1e6 + 0.5);
    return put_fraction(put_count(out, millionths / 1000000), millionths % 1000000 * 1000);
}

static char *put_place(char *out, const struct ranges *place)
{
    *out++ = ',';
    for (int32_t i = 0; i < place->length; i++) {
        out = put_integer(i ? stpcpy(out, " ") : out, place->runs[i].first);
        if (place->runs[i].count > 1)
            out = put_integer(stpcpy(out, "-"), range_end(place->runs[i]) - 1);
    }
    return out;
}

static const char *outcome(const struct job *job)
{
    return job->timed->app.state != APP_EXITED ? ",0,COMPLETED_KILLED"
           : job_outruns_estimate(job)         ? ",0,COMPLETED_WALLTIME_REACHED"
                                               : ",1,COMPLETED_SUCCESSFULLY";
}

static char *put_batsim_columns(char *out, const struct job *job, time_ns offset)
{
    const struct app *app = &job->timed->app;
    time_ns start = app->start_ns - offset, end = app->end_ns - offset;
    out = stpcpy(job->id ? out : put_integer(out, job->number), ",w0");
    out = put_count(put_seconds(out, job->submit_ns), job->size);
    out = stpcpy(put_seconds(out, job_estimate(job)), outcome(job));
    out = put_seconds(put_seconds(put_seconds(out, start), end - start), end);
    out = put_seconds(put_seconds(out, start - job->submit_ns), end - job->submit_ns);
    return put_place(put_stretch(out, end - job->submit_ns, end - start), &app->place);
}

static char *put_own_columns(char *out, const struct job *job)
{
    const struct timed_app *timed = job->timed;
    out = put_count(put_count(out, MAX(0, timed->app.runs - 1)), timed->app.moves);
    out = put_seconds(put_seconds(out, timed->app.queued_ns), timed->lost_ns);
    out = job->recorded_wait_ns < 0 ? stpcpy(out, ",") : put_seconds(out, job->recorded_wait_ns);
    return stpcpy(put_count(out, timed->app.apid), ",");
}

void replay_write_jobs(const struct replay *replay, FILE *stream)
{
    fputs("job_id,workload_name,submission_time,requested_number_of_resources,requested_time,success,"
          "final_state,starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch,"
          "allocated_resources,user,requeues,migrations,queued_time,lost_time,recorded_waiting_time,apid,"
          "name\n",
          stream);
    g_autofree char *line = g_malloc(NUMBERS_BYTES + (size_t)replay->machine->layout.apps * RUN_BYTES);
    for (unsigned i = 0; i < replay->log.jobs->len; i++) {
        const struct job *job = &g_array_index(replay->log.jobs, struct job, i);
        if (job->id)
            csv_write_text(stream, job->id);
        fwrite_unlocked(line, 1, stpcpy(put_batsim_columns(line, job, replay->offset_ns), ",") - line,
                        stream);
        if (job->user)
            csv_write_text(stream, job->user);
        fwrite_unlocked(line, 1, put_own_columns(line, job) - line, stream);
        if (job->name)
            csv_write_text(stream, job->name);
        putc_unlocked('\n', stream);
    }
}
