/* Batsim's workloads, with profiles of type "delay". Times are kept to the microsecond. */
#include "pe/names.h"
#include "pe/units.h"
#include "shell/replay/log.h"

#include <jansson.h>
#include <string.h>

/* Jansson's tree takes some twenty times the text. */
enum { MOST_JSON_BYTES = 128 << 20 };

static bool recognize(const struct text *text)
{
    bool found = text->bytes[strspn(text->bytes, " \t\r\n")] == '{';
    for (struct line line = {text->bytes}; !found && line.number < 3 && line_next(&line);)
        found = *line.start == '{';
    return found;
}

/* A number, also in quotes; else -1. */
static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    double number = json_is_number(value) ? json_number_value(value) : -1;
    if (json_is_string(value))
        parse_number(json_string_value(value), 0, DBL_MAX, &number, NULL);
    return number;
}

/* A string or a number as text, or NULL. */
static char *name_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return json_is_number(value) ? g_strdup_printf("%.17g", json_number_value(value))
                                 : g_strdup(json_string_value(value));
}

static const char *read_job(struct job_log *log, const json_t *entry, const json_t *profiles, struct job *job)
{
    g_autofree char *id = name_at(entry, "id"), *user = name_at(entry, "user"),
                    *name = name_at(entry, "profile");
    const json_t *profile = name ? json_object_get(profiles, name) : NULL;
    g_autofree char *type = name_at(profile, "type");
    double size = number_at(entry, "res");
    job->id = id ? g_string_chunk_insert(log->ids, id) : NULL;
    job->user = name_intern(user);
    job->name = name_intern(name);
    job->submit_ns = seconds_to_ns(number_at(entry, "subtime"));
    job->run_ns = seconds_to_ns(number_at(profile, "delay"));
    job->estimate_ns = seconds_to_ns(number_at(entry, "walltime"));
    job->size = (int32_t)CLAMP(size, 0, INT32_MAX);
    job->failed = json_object_get(profile, "ret") && number_at(profile, "ret") != 0;
    job->state = job->failed ? name_intern("COMPLETED_FAILED") : NULL;
    if (!profile)
        return "its profile is not defined";
    if (!type ||
        (g_ascii_strcasecmp(g_strstrip(type), "delay") != 0 && g_ascii_strcasecmp(type, "DelayProfile") != 0))
        return "its profile is not of type delay";
    if (job->submit_ns < 0 || job->run_ns < 0)
        return job->run_ns < 0 ? "its profile's delay is missing or not a time"
                               : "its subtime is missing or not a time";
    if (json_is_string(json_object_get(entry, "walltime")) && job->estimate_ns < 0)
        return "its walltime is not a time";
    return job->size < 1 ? "its res is missing or not a count" : NULL;
}

static bool read_log(struct job_log *log, const struct text *text, G_GNUC_UNUSED const char *columns,
                     GError **error)
{
    if (text->length > MOST_JSON_BYTES)
        return fail(error, "%s is over %s, the limit for a Batsim workload", text->path,
                    size_text(MOST_JSON_BYTES).text);
    json_error_t cause;
    json_auto_t *root = json_loadb(text->bytes, text->length, 0, &cause);
    if (!root) {
        g_autofree char *why = text_excerpt(cause.text, strchr(cause.text, '\0'));
        return fail(error, "%s:%d: this is not valid JSON: %s", text->path, cause.line, why);
    }
    const json_t *jobs = json_object_get(root, "jobs"), *profiles = json_object_get(root, "profiles");
    if (!json_is_array(jobs) || !json_is_object(profiles))
        return fail(
            error,
            "%s is JSON but not a Batsim workload, which has a list \"jobs\" and an object \"profiles\"",
            text->path);
    log->pes = (int64_t)CLAMP(number_at(root, "nb_res"), 0, INT32_MAX);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        struct job job = {.number = (int64_t)i, .recorded_wait_ns = -1, .line = (int32_t)i + 1};
        const char *flaw = read_job(log, json_array_get(jobs, i), profiles, &job);
        if (flaw)
            job_log_skip(log, flaw, job.line);
        else if (!job_log_add(log, &job, error))
            return false;
    }
    return true;
}

LOG_FORMAT(batsim, "batsim", 10, recognize, read_log, "job",
           "a job needs subtime, res and a profile of type delay", .has_profiles = true);
