/* The Standard Workload Format. */
#include "shell/replay/replay.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

enum { FIELDS = 18, ID = 0, SUBMIT = 1, RUN = 3, ALLOCATED = 4, REQUESTED = 7, ESTIMATE = 8, STATUS = 10 };

static bool read_record(const char *line, bool preemption, struct job *job)
{
    int64_t field[FIELDS];
    for (int i = 0; i < FIELDS; i++) {
        char *end;
        double value = g_ascii_strtod(line, &end);
        if (end == line || (*end && !g_ascii_isspace(*end)))
            return false;
        field[i] = fabs(value) < (double)TIME_LIMIT / SECOND ? (int64_t)value : -1;
        line = end;
    }
    int64_t size = field[REQUESTED] > 0 ? field[REQUESTED] : field[ALLOCATED];
    int64_t run = MAX(field[RUN], 1), estimate = field[ESTIMATE] > 0 ? field[ESTIMATE] : run;
    bool partial = preemption && field[STATUS] >= 2 && field[STATUS] <= 4;
    *job = (struct job){field[ID],
                        (int32_t)MIN(size, INT32_MAX),
                        field[SUBMIT] * SECOND,
                        MIN(run, estimate) * SECOND,
                        estimate * SECOND,
                        NULL};
    return !partial && field[SUBMIT] >= 0 && field[RUN] >= 0 && size >= 1;
}

bool swf_read(struct job_log *log, const char *path, GError **error)
{
    gzFile file = gzopen(path, "r");
    if (!file)
        return fail(error, "cannot read %s: %s", path, g_strerror(errno));
    log->jobs = g_array_new(false, false, sizeof(struct job));
    bool preemption = true;
    int32_t largest = 0;
    for (char line[4096]; gzgets(file, line, sizeof line);) {
        struct job job;
        if (*g_strstrip(line) == ';') {
            preemption &=
                !g_regex_match_simple("^;\\s*preemption:\\s*no$", line, G_REGEX_CASELESS | G_REGEX_RAW, 0);
            const char *size = strstr(line, "MaxProcs:");
            log->pes = size ? (int32_t)g_ascii_strtoll(size + strlen("MaxProcs:"), NULL, 10) : log->pes;
        } else if (read_record(line, preemption, &job)) {
            g_array_append_val(log->jobs, job);
            largest = MAX(largest, job.size);
        } else {
            log->skipped += *line != '\0';
        }
    }
    log->pes = log->pes > 0 ? log->pes : largest;
    if (gzclose(file) != Z_OK)
        return fail(error, "%s is cut short or damaged", path);
    return log->jobs->len || fail(error, "%s holds no job: an SWF record is 18 numbers on a line", path);
}
