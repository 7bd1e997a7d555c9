/* Accounting logs of PBS and Torque: DATE;TYPE;ID;KEY=VALUE ... A job's record of type E, for its end, tells
 * all about it. The log's clock starts at the first submission. */
#include "pe/names.h"
#include "shell/replay/cells.h"
#include "shell/replay/log.h"

#include <math.h>
#include <string.h>

struct reader {
    struct job_log *log;
    GHashTable *values; /* of the current record, by key */
    GHashTable *seen;   /* the records of type E */
    GHashTable *open;   /* id -> the first line, of jobs whose end has not come */
    int64_t first_submit_s;
};

static bool recognize(const struct text *text)
{
    g_autofree char *top = g_strndup(text->bytes, 8192);
    return g_regex_match_simple("(*ANYCRLF)^[ \\t]*[0-9/]{8,10} [0-9:]{5,8};[A-Za-z];[^;]+;(\\S+=|$)", top,
                                G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* A value with spaces is in quotes. */
static void split_values(GHashTable *values, char *text)
{
    g_hash_table_remove_all(values);
    while (*(text += strspn(text, " \t"))) {
        char *key = text, *value = key + strcspn(key, "= \t");
        text = value;
        if (*value != '=')
            continue;
        *value++ = '\0';
        char *close = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
        text = close ? close : value + strcspn(value, " \t");
        if (*text)
            *text++ = '\0';
        g_hash_table_insert(values, key, close ? value + 1 : value);
    }
}

static const char *value_of(const struct reader *reader, const char *key)
{
    return g_hash_table_lookup(reader->values, key) ?: "";
}

static int64_t count_of(const struct reader *reader, const char *key)
{
    return cell_count(value_of(reader, key));
}

static int64_t span_of(const struct reader *reader, const char *key)
{
    int64_t span = cell_span(value_of(reader, key));
    return span == UNREADABLE ? count_of(reader, key) : span;
}

/* Torque's "2:ppn=8+n7:ppn=4": groups of nodes, each a count or a host. */
static int64_t count_processors(const char *nodes)
{
    g_auto(GStrv) groups = g_strsplit(nodes, "+", -1);
    double total = 0;
    for (char **group = groups; *group; group++) {
        const char *each = strstr(*group, ":ppn=");
        total += (g_ascii_isdigit(**group) ? (double)g_ascii_strtoll(*group, NULL, 10) : 1) *
                 (each ? (double)g_ascii_strtoll(each + strlen(":ppn="), NULL, 10) : 1);
    }
    return (int64_t)CLAMP(total, 0, INT32_MAX);
}

static int32_t bounded(int64_t count)
{
    return (int32_t)CLAMP(count, 0, INT32_MAX);
}

static void read_request(const struct reader *reader, struct job *job)
{
    job->nodes = bounded(count_of(reader, "Resource_List.nodect"));
    job->size = bounded(count_of(reader, "Resource_List.ncpus"))
                    ?: bounded(count_of(reader, "total_execution_slots"))
                    ?: bounded(count_of(reader, "Resource_List.procs"))
                    ?: bounded(count_processors(value_of(reader, "Resource_List.nodes")));
    job->in_nodes = !job->size;
    job->size = job->in_nodes ? job->nodes : job->size;
    job->gpus = bounded(count_of(reader, "Resource_List.ngpus"));
    job->memory_mb = (int32_t)ceil(cell_megabytes(value_of(reader, "Resource_List.mem"), 1.0 / (1 << 20)));
    job->user = cell_name(value_of(reader, "user"));
    job->name = cell_name(value_of(reader, "jobname"));
    job->partition = cell_name(value_of(reader, "queue"));
    job->account = cell_name(value_of(reader, "account"));
    const char *status = value_of(reader, "Exit_status");
    job->failed = *status && !g_str_equal(status, "0");
    job->state = !*status ? NULL : name_intern(job->failed ? "FAILED" : "COMPLETED");
}

/* Returns why it is skipped, or NULL. */
static const char *read_times(struct reader *reader, struct job *job)
{
    int64_t submit = count_of(reader, *value_of(reader, "qtime") ? "qtime" : "ctime");
    int64_t start = count_of(reader, "start"), end = count_of(reader, "end");
    int64_t run = span_of(reader, "resources_used.walltime"),
            limit = span_of(reader, "Resource_List.walltime");
    if (submit < 0 || start == UNREADABLE)
        return "its qtime or start is not a time";
    if (start <= 0)
        return "it never started";
    run = run == UNKNOWN && end >= start ? end - start : run;
    if (run < 0 || limit == UNREADABLE)
        return run < 0 ? "its run time is unknown" : "its walltime is not a duration";
    int64_t eligible = MAX(submit, MIN(count_of(reader, "etime"), start));
    reader->first_submit_s = MIN(reader->first_submit_s, submit);
    reader->log->deferred += eligible > submit;
    job->number = eligible;
    job->run_ns = seconds_to_ns((double)run);
    job->estimate_ns = seconds_to_ns((double)limit);
    job->recorded_wait_ns = seconds_to_ns((double)(start - eligible));
    return job->size ? NULL : "its size is unknown";
}

static void note_columns(const struct reader *reader, const struct job *job)
{
    static const struct log_column columns[] = {{"queue", TRAIT_PARTITION},
                                                {"Resource_List.ngpus", TRAIT_GPUS},
                                                {"Resource_List.mem", TRAIT_MEMORY},
                                                {"account", TRAIT_OTHER},
                                                {"resvID", TRAIT_OTHER},
                                                {"Resource_List.place", TRAIT_OTHER}};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (*value_of(reader, columns[i].name))
            job_log_note_column(reader->log, columns[i].name, columns[i].trait);
    }
    if (job->nodes > 1 && !job->in_nodes)
        job_log_note_column(reader->log, "Resource_List.nodect", TRAIT_NODES);
}

static bool read_end(struct reader *reader, const char *id, char *message, int32_t line, GError **error)
{
    struct job job = {.line = line};
    g_hash_table_remove(reader->open, id);
    bool repeated = !g_hash_table_add(reader->seen, g_strconcat(id, message, NULL));
    split_values(reader->values, message);
    read_request(reader, &job);
    const char *flaw = repeated           ? "it repeats an earlier record"
                       : strstr(id, "[]") ? "it sums up an array, whose jobs have records of their own"
                                          : read_times(reader, &job);
    if (flaw) {
        job_log_skip(reader->log, flaw, line);
        return true;
    }
    job.id = g_string_chunk_insert(reader->log->ids, id);
    note_columns(reader, &job);
    return job_log_add(reader->log, &job, error);
}

static bool read_line(struct reader *reader, const struct line *line, GError **error)
{
    g_autofree char *text = g_strstrip(g_strndup(line->start, line->end - line->start));
    g_auto(GStrv) parts = g_strsplit(text, ";", 4);
    if (g_strv_length(parts) < 4) {
        if (*text && *text != '#')
            job_log_skip(reader->log, "it is not DATE;TYPE;ID;VALUES", line->number);
        return true;
    }
    if (g_str_equal(parts[1], "Q") && !g_hash_table_contains(reader->open, parts[2]))
        g_hash_table_insert(reader->open, g_strdup(parts[2]), GINT_TO_POINTER(line->number));
    return !g_str_equal(parts[1], "E") || read_end(reader, parts[2], parts[3], line->number, error);
}

static void skip_unended(struct reader *reader)
{
    GHashTableIter each;
    int32_t first = INT32_MAX;
    g_hash_table_iter_init(&each, reader->open);
    for (void *line; g_hash_table_iter_next(&each, NULL, &line);)
        first = MIN(first, GPOINTER_TO_INT(line));
    for (unsigned i = 0; i < g_hash_table_size(reader->open); i++)
        job_log_skip(reader->log, "it was queued, but the log has no record of its end", first);
}

static bool read_log(struct job_log *log, const struct text *text, G_GNUC_UNUSED const char *columns,
                     GError **error)
{
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct reader reader = {log, values, seen, open, INT64_MAX};
    for (struct line line = {text->bytes}; line_next(&line);) {
        if (!read_line(&reader, &line, error))
            return false;
    }
    skip_unended(&reader);
    log->dated = true;
    job_log_set_clock(log, reader.first_submit_s);
    return true;
}

LOG_FORMAT(pbs, "pbs", 15, recognize, read_log, "line",
           "a job needs its record of type E, from server_priv/accounting", .from_cluster = true);
