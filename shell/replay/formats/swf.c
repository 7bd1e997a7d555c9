/* The Standard Workload Format, version 2.2. Times are whole seconds. */
#include "pe/names.h"
#include "shell/replay/log.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { ID, SUBMIT, WAIT, RUN, ALLOCATED, REQUESTED = 7, ESTIMATE, MEMORY, STATUS, USER };
enum { GROUP = USER + 1, QUEUE = 14, PARTITION, PRECEDING, THINK, FIELDS };
enum { FAILED, COMPLETED, PART, LAST_PART, LAST_PART_FAILED, CANCELLED };
enum {
    NEEDED = 1 << ID | 1 << SUBMIT | 1 << RUN | 1 << ALLOCATED | 1 << REQUESTED | 1 << ESTIMATE |
             1 << STATUS | 1 << THINK
};
enum { RECORD_WITHIN_LINES = 1000, CACHED_NAMES = 4096 };

/* What a spreadsheet may add to a line. */
#define DRESSING " \t\",;"

struct reader {
    struct job_log *log;
    bool preemption; /* statuses 2 to 4 mark the parts of a job */
    int64_t max_nodes, unix_start, zone;
    GString *scratch;
    const char *numbers[CACHED_NAMES]; /* as names */
    const char *states[CANCELLED + 1];
    GArray *parts;            /* of struct part_record */
    int64_t first_of[FIELDS]; /* the first job's fields */
    unsigned varied;          /* a bit for each field in which a later job differs */
};

struct part_record {
    int64_t field[FIELDS];
    int32_t line;
};

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Any number that strtod reads, but for hexadecimal ones. Decimals are truncated. Returns the field's end, or
 * NULL if the record is unusable. */
static __attribute__((noinline)) const char *take_unusual(const char *start, const char *end, int64_t *field,
                                                          int i)
{
    start += strspn(start, " \t");
    if (start >= end)
        return NULL;
    size_t length = strcspn(start, " \t\r\n");
    char *stop;
    double real = g_ascii_strtod(start, &stop);
    bool is_number = stop == start + length && isfinite(real) && strcspn(start, "xX \t\r\n") == length;
    field[i] = is_number ? (int64_t)CLAMP(real, -1e18, 1e18) : -1;
    return is_number || !(NEEDED >> i & 1) ? start + length : NULL;
}

/* Plain decimals are nearly all that there is, so they do not wait for strtod. */
static bool take_fields(const char *at, const char *end, int64_t *field)
{
    for (int i = 0; i < FIELDS; i++) {
        while (*at == ' ')
            at++;
        const char *start = at + (*at == '\t'), *digits = start + (*start == '-');
        at = digits;
        uint64_t whole = 0;
        for (unsigned digit; (digit = *at - '0') < 10; at++)
            whole = 10 * whole + digit;
        field[i] = (int64_t)(digits > start ? -whole : whole);
        bool plain = (size_t)(at - digits - 1) < 17;
        if (G_LIKELY(plain && *at == ' '))
            continue;
        if (*at == '.')
            at += 1 + strspn(at + 1, "0123456789");
        if ((!plain || (at != end && !is_blank(*at))) && !(at = take_unusual(start, end, field, i)))
            return false;
    }
    return true;
}

/* After a spreadsheet: quotes, commas, or else semicolons or tabs with decimal commas. An empty cell is
 * unknown. */
static bool take_cells(const struct line *line, GString *plain, int64_t *field)
{
    size_t length = line->end - line->start;
    const char *separator = memchr(line->start, ';', length) ?: memchr(line->start, '\t', length) ?: ",";
    bool empty = true, quoted = false;
    g_string_truncate(plain, 0);
    for (const char *at = line->start; at < line->end; at++) {
        quoted ^= *at == '"';
        if (*at == *separator && !quoted) {
            g_string_append(plain, empty && plain->len ? " -1 " : " ");
            empty = true;
        } else if (*at != '"') {
            bool decimal = *at == ',' && strspn(at + 1, "0123456789") != 3;
            g_string_append_c(plain, decimal ? '.' : *at);
            empty &= is_blank(*at);
        }
    }
    return take_fields(plain->str, plain->str + plain->len, field);
}

static bool is_comment(const struct line *line)
{
    return line->start[strspn(line->start, " \t\"")] == ';';
}

/* A line with a time of day in it is something else. */
static int count_numbers(const struct line *line)
{
    int count = 0;
    for (const char *at = line->start; at < line->end; at++)
        count += g_ascii_isdigit(*at) && !g_ascii_isdigit(at[1]);
    return memchr(line->start, ':', line->end - line->start) ? 0 : count;
}

static bool recognize(const struct text *text)
{
    bool found = false;
    for (struct line line = {text->bytes}; !found && line.number < RECORD_WITHIN_LINES && line_next(&line);)
        found = is_comment(&line) ? memchr(line.start, ':', line.end - line.start) != NULL
                                  : count_numbers(&line) >= FIELDS / 2;
    return found;
}

/* As "Mon Sep 23 14:00:31 CEST 1996", which is the site's own time of day. */
static void read_start(struct job_log *log, const char *value)
{
    struct tm parts = {0};
    const char *zone = strptime(value, "%a %b %d %H:%M:%S ", &parts);
    if (!zone || !strptime(zone + strcspn(zone, " "), " %Y", &parts))
        return;
    log->origin_s = timegm(&parts);
    log->dated = true;
}

static void read_comment(struct reader *reader, const struct line *line)
{
    const char *key = line->start + strspn(line->start, DRESSING), *colon = memchr(key, ':', line->end - key);
    if (!colon)
        return;
    const char *start = colon + 1 + strspn(colon + 1, DRESSING);
    g_autofree char *name = g_strchomp(g_ascii_strdown(key, colon - key));
    g_autofree char *value = text_excerpt(start, start + strcspn(start, "\",;<\r\n"));
    int64_t number = CLAMP(g_ascii_strtoll(value, NULL, 10), -TIME_LIMIT / SECOND, TIME_LIMIT / SECOND);
    if (g_str_equal(name, "preemption") && g_ascii_strcasecmp(value, "no") == 0)
        reader->preemption = false;
    else if (g_str_equal(name, "maxprocs"))
        reader->log->pes = MAX(reader->log->pes, number);
    else if (g_str_equal(name, "maxnodes"))
        reader->max_nodes = number;
    else if (g_str_equal(name, "unixstarttime"))
        reader->unix_start = number;
    else if (g_str_equal(name, "timezone"))
        reader->zone = number;
    else if (g_str_equal(name, "starttime"))
        read_start(reader->log, value);
    else if (g_str_equal(name, "acknowledge") && *value && !reader->log->provider)
        reader->log->provider = g_steal_pointer(&value);
}

static const char *number_name(struct reader *reader, int64_t number)
{
    const char *uncached = NULL,
               **name = number >= 0 && number < CACHED_NAMES ? &reader->numbers[number] : &uncached;
    if (number >= 0 && !*name) {
        g_string_printf(reader->scratch, "%" G_GINT64_FORMAT, number);
        *name = name_intern(reader->scratch->str);
    }
    return *name;
}

static time_ns whole_seconds(int64_t seconds)
{
    return seconds < 0 ? -1 : seconds > TIME_LIMIT / SECOND ? TIME_LIMIT + 1 : seconds * SECOND;
}

/* A queue or a partition that all jobs share cannot matter. */
static void note_fields(struct reader *reader, const int64_t *field)
{
    if (!reader->log->jobs->len)
        memcpy(reader->first_of, field, sizeof reader->first_of);
    reader->varied |= (unsigned)(field[QUEUE] != reader->first_of[QUEUE]) << QUEUE |
                      (unsigned)(field[PARTITION] != reader->first_of[PARTITION]) << PARTITION |
                      (unsigned)(field[MEMORY] > 0) << MEMORY | (unsigned)(field[PRECEDING] > 0) << PRECEDING;
}

static void note_columns(const struct reader *reader)
{
    static const struct log_column columns[FIELDS] = {
        [MEMORY] = {"requested memory", TRAIT_MEMORY},
        [QUEUE] = {"queue", TRAIT_QOS},
        [PARTITION] = {"partition", TRAIT_PARTITION},
        [PRECEDING] = {"preceding job (dependencies)", TRAIT_DEPENDENCY}};
    for (int i = 0; i < FIELDS; i++) {
        if (reader->varied >> i & 1)
            job_log_note_column(reader->log, columns[i].name, columns[i].trait);
    }
}

static bool add_job(struct reader *reader, const int64_t *field, int32_t line, GError **error)
{
    int64_t size = field[REQUESTED] > 0 ? field[REQUESTED] : field[ALLOCATED];
    const char *flaw = field[SUBMIT] < 0 ? "its submit time is unknown"
                       : field[RUN] < 0  ? "its run time is unknown"
                       : size < 1        ? "its size is unknown"
                                         : NULL;
    if (flaw) {
        job_log_skip(reader->log, flaw, line);
        return true;
    }
    note_fields(reader, field);
    const char *state =
        field[STATUS] >= 0 && field[STATUS] <= CANCELLED ? reader->states[field[STATUS]] : NULL;
    double megabytes = field[MEMORY] > 0 ? ceil((double)field[MEMORY] * (double)size / 1024) : 0;
    return job_log_add(reader->log,
                       &(struct job){.number = field[ID],
                                     .user = number_name(reader, field[USER]),
                                     .state = state ? state : number_name(reader, field[STATUS]),
                                     .partition = number_name(reader, field[PARTITION]),
                                     .account = number_name(reader, field[GROUP]),
                                     .qos = number_name(reader, field[QUEUE]),
                                     .failed = reader->preemption && field[STATUS] == FAILED,
                                     .memory_mb = (int32_t)MIN(megabytes, INT32_MAX),
                                     .after = field[PRECEDING] > 0 && field[PRECEDING] <= INT32_MAX
                                                  ? (int32_t)field[PRECEDING]
                                                  : 0,
                                     .think_s = (int32_t)CLAMP(field[THINK], 0, INT32_MAX),
                                     .submit_ns = whole_seconds(field[SUBMIT]),
                                     .run_ns = whole_seconds(field[RUN]),
                                     .estimate_ns = whole_seconds(field[ESTIMATE]),
                                     .recorded_wait_ns = whole_seconds(field[WAIT]),
                                     .line = line,
                                     .size = (int32_t)MIN(size, INT32_MAX)},
                       error);
}

static bool add_record(struct reader *reader, const int64_t *field, int32_t line, GError **error)
{
    if (!reader->preemption || field[STATUS] < PART || field[STATUS] > LAST_PART_FAILED)
        return add_job(reader, field, line, error);
    struct part_record part = {.line = line};
    memcpy(part.field, field, sizeof part.field);
    g_array_append_val(reader->parts, part);
    return true;
}

static int compare_parts(const void *a, const void *b)
{
    const struct part_record *x = a, *y = b;
    return x->field[ID] != y->field[ID] ? (x->field[ID] > y->field[ID] ? 1 : -1) : x->line - y->line;
}

static int compare_lines(const void *a, const void *b)
{
    return ((const struct job *)a)->line - ((const struct job *)b)->line;
}

/* Sums the parts from `first` to before `end` into the first. Fails unless they make a whole job. */
static bool sum_parts(struct part_record *first, const struct part_record *end)
{
    if (first->field[STATUS] != PART || end[-1].field[STATUS] == PART)
        return false;
    for (const struct part_record *part = first + 1; part < end; part++) {
        bool known = first->field[RUN] >= 0 && part->field[RUN] >= 0;
        first->field[RUN] = known ? MIN(first->field[RUN] + part->field[RUN], TIME_LIMIT) : -1;
    }
    first->field[STATUS] = end[-1].field[STATUS] == LAST_PART ? COMPLETED : FAILED;
    return true;
}

/* A job that was preempted has a record for each part, and may have one for the whole too. */
static bool join_parts(struct reader *reader, GError **error)
{
    GArray *jobs = reader->log->jobs;
    g_autoptr(GHashTable) whole = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < jobs->len; i++)
        g_hash_table_add(whole, GSIZE_TO_POINTER(g_array_index(jobs, struct job, i).number));
    g_array_sort(reader->parts, compare_parts);
    struct part_record *first = (struct part_record *)reader->parts->data, *last = first + reader->parts->len;
    for (struct part_record *end = first; first < last; first = end) {
        while (end < last && end->field[ID] == first->field[ID])
            end++;
        bool joined =
            !g_hash_table_contains(whole, GSIZE_TO_POINTER(first->field[ID])) && sum_parts(first, end);
        if (joined && !add_job(reader, first->field, first->line, error))
            return false;
        for (const struct part_record *part = first; !joined && part < end; part++)
            job_log_skip(reader->log, "it is a part of a preempted job", part->line);
    }
    g_array_sort(jobs, compare_lines);
    return true;
}

/* Words above the first record are a title, not a damaged record. */
static bool is_record(const struct job_log *log, const struct line *line)
{
    if (line->start + strspn(line->start, DRESSING "`") == line->end)
        return false;
    return log->jobs->len || log->skips->len || count_numbers(line) >= FIELDS / 2 ||
           line->start + strspn(line->start, DRESSING "-.0123456789") == line->end;
}

/* 1.200 between semicolons, or "1,200", may be either. */
static bool check_marks(const struct job_log *log, const struct line *line, GError **error)
{
    bool semicolons = memchr(line->start, ';', line->end - line->start);
    for (const char *at = line->start + 1; at < line->end; at++) {
        if ((*at != ',' && !(semicolons && *at == '.')) || strspn(at + 1, "0123456789") != 3)
            continue;
        const char *first = at;
        while (first > line->start && g_ascii_isdigit(first[-1]))
            first--;
        if (first < at && at - first <= 3 && *first != '0' &&
            (semicolons || (first > line->start && first[-1] == '"')))
            return fail(error,
                        "%s:%d: the mark in '%.*s' may be a decimal point or for thousands; save numbers "
                        "without separators",
                        log->path, line->number, (int)(at + 4 - first), first);
    }
    return true;
}

static bool read_unusual(struct reader *reader, const struct line *line, GError **error)
{
    int64_t field[FIELDS];
    if (is_comment(line)) {
        read_comment(reader, line);
        return true;
    }
    if (!is_record(reader->log, line))
        return true;
    if (!check_marks(reader->log, line, error))
        return false;
    if (line->start + strcspn(line->start, "\",;\r\n") < line->end &&
        take_cells(line, reader->scratch, field))
        return add_record(reader, field, line->number, error);
    job_log_skip(reader->log, "it is not 18 numbers", line->number);
    return true;
}

static bool read_log(struct job_log *log, const struct text *text, G_GNUC_UNUSED const char *columns,
                     GError **error)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct part_record));
    struct reader reader = {log, true, .scratch = scratch, .parts = parts,
                            .states = {[FAILED] = name_intern("FAILED"),
                                       [COMPLETED] = name_intern("COMPLETED"),
                                       [CANCELLED] = name_intern("CANCELLED")}};
    int64_t field[FIELDS];
    for (struct line line = {text->bytes}; line_next(&line);) {
        if (!(take_fields(line.start, line.end, field) ? add_record(&reader, field, line.number, error)
                                                       : read_unusual(&reader, &line, error)))
            return false;
    }
    if (parts->len && !join_parts(&reader, error))
        return false;
    note_columns(&reader);
    log->pes_in_nodes = log->pes <= 0;
    log->pes = log->pes > 0 ? log->pes : MAX(0, reader.max_nodes);
    log->origin_s = log->dated ? log->origin_s : reader.unix_start + reader.zone;
    log->dated |= reader.unix_start > 0;
    return true;
}

LOG_FORMAT(swf, "swf", 30, recognize, read_log, "line", "an SWF record is 18 numbers on a line");
