/* The jobs file: Batsim's columns, then ours. printf would take longer than the replay, so numbers are
 * written by hand. */
#include "shell/csv.h"
#include "shell/replay/replay.h"

#include <string.h>

enum { RUN_BYTES = 32, NUMBERS_BYTES = 512 };

/* Up to eight digits without a branch: the word is halved into lanes until each byte holds a digit, the first
 * in the lowest. All eight bytes are stored, so the line has room to spare. */
static inline char *put_digits(char *out, uint32_t value, bool padded)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    uint64_t digits = tens | (twos - 10 * tens) << 8;
    int zeros = padded ? 0 : __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    uint64_t text = GUINT64_TO_LE((digits | UINT64_C(0x3030303030303030)) >> 8 * zeros);
    memcpy(out, &text, sizeof text);
    return out + 8 - zeros;
}

static char *put_integer(char *out, int64_t value)
{
    const int64_t eight_digits = 100000000;
    if (G_UNLIKELY(value < 0 || value >= eight_digits * eight_digits))
        return out + sprintf(out, "%" G_GINT64_FORMAT, value);
    if (value < eight_digits)
        return put_digits(out, (uint32_t)value, false);
    return put_digits(put_digits(out, (uint32_t)(value / eight_digits), false),
                      (uint32_t)(value % eight_digits), true);
}

static inline char *put_count(char *out, int64_t count)
{
    out[0] = ',';
    out[1] = (char)('0' + (count & 15));
    return count >= 0 && count < 10 ? out + 2 : put_integer(out + 1, count);
}

/* From billionths, without trailing zeros. */
static inline char *put_fraction(char *out, int64_t rest)
{
    if (!rest)
        return out;
    *out = '.';
    out = put_digits(put_digits(out + 1, (uint32_t)(rest / 10), true), (uint32_t)(rest % 10), false);
    while (out[-1] == '0')
        out--;
    return out;
}

static inline char *put_seconds(char *out, time_ns time)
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
           : job_was_cut(job)                  ? ",0,COMPLETED_WALLTIME_REACHED"
           : job->failed                       ? ",0,COMPLETED_FAILED"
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

static void write_texts(FILE *stream, const struct job *job, bool has_profiles)
{
    const char *texts[] = {job->name, job->state, job->partition, job->account,
                           has_profiles ? job->name : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (texts[i] && !texts[i][strspn(texts[i], "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_")])
            fputs_unlocked(texts[i], stream);
        else if (texts[i])
            csv_write_text(stream, texts[i]);
        putc_unlocked(',', stream);
    }
}

/* What its PEs drew while it ran on them, also in vain. */
static double job_joules(const struct job *job, struct watts watts)
{
    const struct timed_app *timed = job->timed;
    return watts.busy * job->size * ns_to_seconds(timed->saved_ns + timed->lost_ns + timed->checkpointing_ns);
}

void replay_write_runs_header(FILE *stream)
{
    fputs("job_id,starting_time,finish_time,allocated_resources,ended_by\n", stream);
}

void replay_write_run(const struct replay *replay, const struct job *job, const struct ranges *place,
                      const char *ended_by)
{
    g_autofree char *line = g_malloc(NUMBERS_BYTES + (size_t)place->length * RUN_BYTES);
    if (job->id)
        csv_write_text(replay->runs_stream, job->id);
    char *out =
        put_seconds(job->id ? line : put_integer(line, job->number), job->placed_ns - replay->offset_ns);
    *put_place(put_seconds(out, replay->machine->clock->now - replay->offset_ns), place) = '\0';
    fprintf(replay->runs_stream, "%s,%s\n", line, ended_by);
}

void replay_write_jobs(const struct replay *replay, FILE *stream)
{
    fputs("job_id,workload_name,submission_time,requested_number_of_resources,requested_time,success,"
          "final_state,starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch,"
          "allocated_resources,user,requeues,migrations,queued_time,lost_time,recorded_waiting_time,apid,"
          "name,state,partition,account,profile,energy_j\n",
          stream);
    struct watts watts = replay_watts(replay);
    g_autofree char *line = g_malloc(NUMBERS_BYTES + (size_t)replay->machine->layout.apps * RUN_BYTES);
    for (unsigned i = 0; i < replay->log.jobs->len; i++) {
        const struct job *job = &g_array_index(replay->log.jobs, struct job, i);
        if (job->warm_up)
            continue;
        if (job->id)
            csv_write_text(stream, job->id);
        fwrite_unlocked(line, 1, stpcpy(put_batsim_columns(line, job, replay->offset_ns), ",") - line,
                        stream);
        if (job->user)
            csv_write_text(stream, job->user);
        fwrite_unlocked(line, 1, put_own_columns(line, job) - line, stream);
        write_texts(stream, job, replay->log.format->has_profiles);
        if (watts.busy > 0)
            fprintf(stream, "%.15g", job_joules(job, watts));
        putc_unlocked('\n', stream);
    }
}
