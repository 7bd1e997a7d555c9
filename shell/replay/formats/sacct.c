/* Exports of Slurm's sacct. The log's clock starts at the first submission. */
#include "pe/names.h"
#include "pe/units.h"
#include "shell/replay/log.h"
#include "shell/replay/table.h"

#include <math.h>
#include <string.h>

#define COMMAND_LINE                                                                                         \
    "sacct -a -X -P -S 2024-01-01 -o JobID,User,Submit,Start,End,Elapsed,Timelimit,NCPUS,State"
#define CURE "this gives all that is needed: " COMMAND_LINE

/* Columns that say the same stand together, the best first. */
enum { JOB_ID, JOB_ID_RAW, JOB_NAME, USER, UID, ACCOUNT, STATE, SUBMIT, START, END };
enum { ELAPSED = END + 1, ELAPSED_RAW, LIMIT, LIMIT_RAW };
enum { CPUS = LIMIT_RAW + 1, ALLOC_CPUS, REQ_CPUS, ALLOC_TRES, REQ_TRES, NODES, ALLOC_NODES, REQ_NODES };
static const char *const names[] = {
    "jobid",   "jobidraw",  "jobname", "user",       "uid",        "account",      "state", "submit",
    "start",   "end",       "elapsed", "elapsedraw", "timelimit",  "timelimitraw", "ncpus", "alloccpus",
    "reqcpus", "alloctres", "reqtres", "nnodes",     "allocnodes", "reqnodes",     NULL};

enum { UNKNOWN = -1, UNREADABLE = -2 };

struct reader {
    struct job_log *log;
    struct table *table;
    GHashTable *seen; /* ids, each with its submit and start times */
    GStringChunk *keys;
    bool has_seconds;
    GError *error;
};

static bool is_unknown(const char *text)
{
    static const char *const words[] = {"",        "none", "unknown", "unlimited", "partition_limit",
                                        "invalid", "n/a"};
    for (size_t i = 0; !g_ascii_isdigit(*text) && i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    }
    return false;
}

/* 1K is 1,024. A count is whole, so groups of three digits can only be thousands. */
static int64_t parse_count(const char *text)
{
    if (is_unknown(text))
        return UNKNOWN;
    char *end;
    double value = (double)g_ascii_strtoull(text, &end, 10);
    for (const char *group; *end && end > text && end - text < 16;) {
        group = strchr(",. '", *end) ? end + 1 : end + strspn(end, "\xc2\xa0\xe2\x80\xaf");
        if (group == end || strspn(group, "0123456789") != 3 || g_ascii_isalpha(group[3]))
            break;
        value = 1000 * value + (double)g_ascii_strtoull(group, &end, 10);
    }
    value = *end ? g_ascii_strtod(text, &end) : value;
    double unit = g_ascii_toupper(*end) == 'K' ? 1024 : g_ascii_toupper(*end) == 'M' ? 1024 * 1024 : 1;
    bool sound = g_ascii_isdigit(*text) && !end[unit > 1] && (unit > 1 || value == floor(value));
    return sound ? llround(MIN(value * unit, 1e15)) : UNREADABLE;
}

/* [[DD-]HH:]MM:SS, in seconds. */
static int64_t parse_span(const char *text)
{
    if (is_unknown(text))
        return UNKNOWN;
    int64_t days = 0, seconds = 0;
    int parts = 0;
    bool has_days = false;
    for (char *end;; text = end + 1) {
        int64_t value = (int64_t)MIN(g_ascii_strtoull(text, &end, 10), UINT64_C(1) << 40);
        if (!g_ascii_isdigit(*text) || parts == 3)
            return UNREADABLE;
        if (*end == '-' && !parts && !has_days) {
            days = value;
            has_days = true;
            continue;
        }
        seconds = 60 * seconds + value;
        parts++;
        if (*end == ':')
            continue;
        end += *end == '.' ? 1 + strspn(end + 1, "0123456789") : 0;
        return *end || parts < 2 + has_days ? UNREADABLE : days * (DAY / SECOND) + seconds;
    }
}

static int64_t refuse_date(struct reader *reader, int column, const char *problem)
{
    const char *cell = table_cell(reader->table, column);
    g_autofree char *shown = text_excerpt(cell, strchr(cell, '\0'));
    if (!reader->error)
        (void)fail(&reader->error, "%s:%d: the date '%s' %s; use sacct's own output, as from: " COMMAND_LINE,
                   reader->log->path, reader->table->line.number, shown, problem);
    return UNREADABLE;
}

/* Seconds since 1970. */
static int64_t read_date(struct reader *reader, int column)
{
    const char *cell = table_cell(reader->table, column);
    struct date date;
    double number;
    if (is_unknown(cell))
        return UNKNOWN;
    if (table_date(reader->table, column, &date)) {
        reader->log->lacks_seconds = !(reader->has_seconds |= !date.lacks_seconds);
        return date.ambiguous
                   ? refuse_date(reader, column, "is ambiguous, as either number could be the month")
                   : date.seconds;
    }
    g_autofree char *pointed = g_strdelimit(g_strdup(cell), ",", '.');
    if (!parse_number(pointed, 0, 1e12, &number, NULL))
        return UNREADABLE;
    if (number != floor(number) && number < 1e5)
        return refuse_date(reader, column, "is a spreadsheet's count of days");
    if (strpbrk(cell, "eE") && number > 1e6 && strlen(cell) < 14)
        return refuse_date(reader, column, "was rounded by a spreadsheet");
    return (int64_t)number;
}

static const char *first_cell(const struct table *table, int first, int last)
{
    while (first < last && !*table_cell(table, first))
        first++;
    return table_cell(table, first);
}

/* From "billing=4,cpu=4,node=1". */
static int64_t count_resource(const char *resources, const char *key)
{
    const char *at = strstr(resources, key);
    if (!at || (at > resources && at[-1] != ','))
        return UNKNOWN;
    at += strlen(key);
    g_autofree char *count = g_strndup(at, strcspn(at, ","));
    return parse_count(count);
}

static int64_t read_size(const struct table *table, bool *in_nodes)
{
    for (int column = CPUS; column <= REQ_NODES; column++) {
        bool listed = column == ALLOC_TRES || column == REQ_TRES;
        int64_t size = listed ? count_resource(table_cell(table, column), "cpu=")
                              : parse_count(table_cell(table, column));
        *in_nodes = column >= NODES;
        if (size > 0 || size == UNREADABLE)
            return size;
    }
    return UNKNOWN;
}

/* The raw column follows the other, and counts `unit` seconds. */
static int64_t read_span(const struct table *table, int column, int64_t unit)
{
    int64_t span = parse_span(table_cell(table, column));
    int64_t raw = span < 0 ? parse_count(table_cell(table, column + 1)) : UNKNOWN;
    return raw >= 0 ? raw * unit : MIN(span, raw) == UNREADABLE ? UNREADABLE : span;
}

static bool is_in_state(const struct table *table, const char *state)
{
    return g_ascii_strncasecmp(table_cell(table, STATE), state, strlen(state)) == 0;
}

/* Exports of neighbouring months both hold the jobs that ran across the border. An id that was cut to its
 * column's width ends in a plus. */
static bool is_repeated(struct reader *reader, const char *id, int64_t submit, int64_t start)
{
    g_autofree char *key = g_strdup_printf("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, id, submit, start);
    return !g_str_has_suffix(id, "+") &&
           !g_hash_table_add(reader->seen, g_string_chunk_insert(reader->keys, key));
}

/* Returns why it is skipped, or NULL. Its submit time is left in seconds since 1970. */
static const char *read_times(struct reader *reader, struct job *job)
{
    const struct table *table = reader->table;
    int64_t submit = read_date(reader, SUBMIT), start = read_date(reader, START);
    int64_t end = read_date(reader, END), run = read_span(table, ELAPSED, 1);
    int64_t limit = read_span(table, LIMIT, MINUTE / SECOND);
    if (submit < 0)
        return "its Submit is not a date";
    if ((table_has(table, START) && start == UNKNOWN && run <= 0) || is_in_state(table, "PENDING"))
        return "it never started";
    if (is_in_state(table, "RUNNING") || is_in_state(table, "SUSPENDED") ||
        (g_ascii_strcasecmp(table_cell(table, END), "unknown") == 0 && !table_has(table, STATE)))
        return "it had not ended";
    run = run < 0 && start >= 0 && end >= start ? end - start : run;
    if (run < 0)
        return run == UNREADABLE ? "its Elapsed is not a duration" : "its run time is unknown";
    if (limit == UNREADABLE)
        return "its Timelimit is not a duration";
    job->number = submit;
    job->run_ns = seconds_to_ns((double)run);
    job->estimate_ns = seconds_to_ns((double)limit);
    job->recorded_wait_ns = start >= submit ? seconds_to_ns((double)(start - submit)) : -1;
    return is_repeated(reader, job->id, submit, start) ? "it repeats an earlier record" : NULL;
}

static const char *intern_name(const char *name)
{
    g_autofree char *composed = g_str_is_ascii(name) ? NULL : g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    return *name ? name_intern(composed ? composed : name) : NULL;
}

static bool read_row(struct reader *reader)
{
    const struct table *table = reader->table;
    struct job job = {.id = first_cell(table, JOB_ID, JOB_ID_RAW), .line = table->line.number};
    if (g_ascii_isdigit(*job.id) && strchr(job.id, '.')) {
        reader->log->steps++;
        return true;
    }
    const char *flaw = read_times(reader, &job);
    int64_t size = read_size(table, &job.in_nodes);
    if (reader->error)
        return false;
    if (flaw || size < 1) {
        job_log_skip(reader->log,
                     flaw
                         ?: size == UNKNOWN ? "its size is unknown"
                                            : "its size is not a count",
                     job.line);
        return true;
    }
    job.size = (int32_t)MIN(size, INT32_MAX);
    job.id = g_string_chunk_insert(reader->log->ids, job.id);
    job.user = intern_name(first_cell(table, USER, ACCOUNT));
    job.name = intern_name(table_cell(table, JOB_NAME));
    return job_log_add(reader->log, &job, &reader->error);
}

static bool has_any(const struct table *table, int first, int last)
{
    while (first < last && !table_has(table, first))
        first++;
    return table_has(table, first);
}

static bool check_columns(const struct table *table, GError **error)
{
    bool timed = has_any(table, ELAPSED, ELAPSED_RAW) || (table_has(table, START) && table_has(table, END));
    g_autoptr(GString) missing = g_string_new(NULL);
    g_string_append(missing, has_any(table, JOB_ID, JOB_ID_RAW) ? "" : " and no JobID");
    g_string_append(missing, table_has(table, SUBMIT) ? "" : " and no Submit");
    g_string_append(missing, timed ? "" : " and no Elapsed (or Start with End)");
    g_string_append(missing, has_any(table, CPUS, REQ_NODES) ? "" : " and no NCPUS (or NNodes)");
    if (!missing->len)
        return true;
    if (!table->header.number)
        return fail(error, "--columns names%s; " CURE, missing->str + strlen(" and"));
    return fail(error, "%s:%d: the header has%s column; " CURE, table->text->path, table->header.number,
                missing->str + strlen(" and"));
}

static void set_clock(struct job_log *log)
{
    log->dated = true;
    log->origin_s = INT64_MAX;
    for (unsigned i = 0; i < log->jobs->len; i++)
        log->origin_s = MIN(log->origin_s, g_array_index(log->jobs, struct job, i).number);
    unsigned kept = 0;
    for (unsigned i = 0; i < log->jobs->len; i++) {
        struct job *job = &g_array_index(log->jobs, struct job, i);
        job->submit_ns = seconds_to_ns((double)(job->number - log->origin_s));
        if (job->submit_ns > TIME_LIMIT)
            job_log_skip(log, "a time is beyond 100 years", job->line);
        else
            g_array_index(log->jobs, struct job, kept++) = *job;
    }
    g_array_set_size(log->jobs, kept);
}

static bool read_log(struct job_log *log, const struct text *text, const char *columns, GError **error)
{
    AUTO_TABLE table;
    if (!table_open(&table, text, names, columns) && !columns)
        return fail(error,
                    "%s looks like an export of sacct without its header; name its columns in order, as in "
                    "--columns JobID,Submit,Start,Elapsed,NCPUS, or export it again: " COMMAND_LINE,
                    text->path);
    if (!check_columns(&table, error))
        return false;
    struct reader reader = {log, &table, g_hash_table_new(g_str_hash, g_str_equal),
                            g_string_chunk_new(1 << 16)};
    while (table_next(&table) && read_row(&reader))
        continue;
    g_hash_table_unref(reader.seen);
    g_string_chunk_free(reader.keys);
    set_clock(log);
    if (reader.error)
        g_propagate_error(error, reader.error);
    return !reader.error;
}

/* An SWF log may name its fields in a comment or a header row, but none of them is called Elapsed or End. */
static bool recognize(const struct text *text)
{
    AUTO_TABLE table;
    if (table_open(&table, text, names, NULL))
        return (table.width < 18 || has_any(&table, END, ALLOC_CPUS)) &&
               !g_regex_match_simple("\\A[ \"]*;+[^;]", table.header.start, G_REGEX_RAW, 0);
    g_autofree char *top = g_strndup(text->bytes, 4096);
    return g_regex_match_simple("^[^;\\n].*(\\|.*\\|.*\\||[0-9]-[0-9]{2}T[0-9]{2}:.*T[0-9]{2}:)", top,
                                G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

LOG_FORMAT(sacct, "sacct", 20, recognize, read_log, "line", CURE, .has_columns = true, .from_cluster = true);
