/* Reads a workload file: [KIND NAME] opens a stream, and key = value lines describe it. */
#include "shell/workload/plan.h"

#include "kernel/servers/file_server.h"
#include "kernel/servers/transfer.h"
#include "pe/cpu.h"
#include "pe/names.h"
#include "shell/workload/time_of_day.h"

#include <string.h>

enum { MOST_STREAMS = 1000, MOST_HOURS = 1440, MOST_CALLS = 100000000 };
enum { MOST_JOBS = 1000000, MOST_STARTS = 20000000, MOST_ROUNDS = 100000000 };

const char *const stream_kind_names[] = {"scripts", "compilations", "disk", "network",
                                         "jobs",    "workload",     NULL};

/* Sets of the sections that take a key. */
enum {
    PROGRAMS = 1 << STREAM_SCRIPTS | 1 << STREAM_COMPILATIONS,
    PROCESSES = PROGRAMS | 1 << STREAM_DISK | 1 << STREAM_NETWORK,
    JOBS = 1 << STREAM_JOBS,
    HEADING = 1 << STREAM_KINDS,
};

struct reader {
    struct plan *plan;
    int section; /* a kind of stream, STREAM_KINDS for [workload], or -1 */
    struct stream *stream;
    uint32_t given; /* keys of this section, as bits */
    int line;
};

struct key {
    const char *name;
    unsigned sections;
    bool (*parse)(struct reader *reader, const struct key *key, const char *text, GError **error);
    size_t offset; /* of an int64_t in the stream */
    int64_t least, most;
};

static int64_t *field(const struct reader *reader, const struct key *key)
{
    return (int64_t *)(void *)((char *)reader->stream + key->offset);
}

static bool read_count(struct reader *reader, const struct key *key, const char *text, GError **error)
{
    return parse_integer(text, key->least, key->most, field(reader, key), error);
}

static bool check_bounds(int64_t value, const struct key *key, struct short_text (*text)(int64_t),
                         GError **error)
{
    return (value >= key->least && value <= key->most) ||
           fail(error, "%s is not from %s to %s", text(value).text, text(key->least).text,
                text(key->most).text);
}

static bool read_duration(struct reader *reader, const struct key *key, const char *text, GError **error)
{
    return parse_duration(text, field(reader, key), error) &&
           check_bounds(*field(reader, key), key, duration_text, error);
}

static bool read_size(struct reader *reader, const struct key *key, const char *text, GError **error)
{
    return parse_size(text, field(reader, key), error) &&
           check_bounds(*field(reader, key), key, size_text, error);
}

static bool read_spacing(struct reader *reader, const struct key *key, const char *text, GError **error)
{
    *field(reader, key) = g_ascii_strcasecmp(text, "regular") == 0;
    return *field(reader, key) || g_ascii_strcasecmp(text, "random") == 0 ||
           fail(error, "'%.40s' is neither random nor regular", text);
}

static bool read_device(struct reader *reader, const struct key *key, const char *text, GError **error)
{
    *field(reader, key) = choice_index(INTERFACE_NAMES, text);
    return *field(reader, key) >= 0 ||
           fail(error, "'%.40s' is not one of ethernet, fddi, hippi and tape", text);
}

static bool read_label(struct reader *reader, G_GNUC_UNUSED const struct key *key, const char *text,
                       G_GNUC_UNUSED GError **error)
{
    reader->stream->label = name_intern(text);
    return true;
}

static bool read_description(struct reader *reader, G_GNUC_UNUSED const struct key *key, const char *text,
                             G_GNUC_UNUSED GError **error)
{
    g_free(reader->plan->description);
    reader->plan->description = g_strdup(text);
    return true;
}

static bool read_days(struct reader *reader, const struct key *key, const char *text, GError **error)
{
    return parse_integer(text, key->least, key->most, &reader->plan->days, error);
}

static bool parse_clock(char *text, time_ns *time, GError **error)
{
    return parse_time_of_day(g_strstrip(text), time, error) &&
           (*time <= DAY || fail(error, "%.40s is past 24:00", text));
}

static void add_hours(GArray *list, time_ns from, time_ns until)
{
    struct hours hours = {from, until};
    if (from < until)
        g_array_append_val(list, hours);
}

/* A range may run through midnight. */
static bool add_range(GArray *list, char *text, GError **error)
{
    g_auto(GStrv) ends = g_regex_split_simple("[-\u2013]", text, 0, 0);
    time_ns from, until;
    if (g_strv_length(ends) != 2)
        return fail(error, "'%.40s' is not a range such as 09:00-17:00", g_strstrip(text));
    if (!parse_clock(ends[0], &from, error) || !parse_clock(ends[1], &until, error))
        return false;
    if (from % DAY == until)
        return fail(error, "'%.40s' is empty; the whole day is 00:00-24:00", g_strstrip(text));
    add_hours(list, from, from < until ? until : DAY);
    add_hours(list, 0, from < until ? 0 : until);
    return true;
}

/* A moment is a range of 1 ns, in a stream that starts work every 1 ns. */
static bool add_moment(GArray *list, char *text, GError **error)
{
    time_ns time;
    if (!parse_clock(text, &time, error))
        return false;
    add_hours(list, time % DAY, time % DAY + 1);
    return true;
}

static int compare_hours(const void *a, const void *b)
{
    time_ns x = ((const struct hours *)a)->from, y = ((const struct hours *)b)->from;
    return (x > y) - (x < y);
}

static bool read_times(struct reader *reader, const struct key *key, const char *text, GError **error)
{
    GArray *list = reader->stream->hours;
    g_auto(GStrv) items = g_strsplit(text, ",", MOST_HOURS + 1);
    if (g_strv_length(items) > MOST_HOURS)
        return fail(error, "a list has at most %d items", MOST_HOURS);
    g_array_set_size(list, 0);
    for (char **item = items; *item; item++) {
        if (!(g_str_equal(key->name, "at") ? add_moment : add_range)(list, *item, error))
            return false;
    }
    g_array_sort(list, compare_hours);
    for (unsigned i = 1; i < list->len; i++) {
        time_ns from = g_array_index(list, struct hours, i).from;
        if (from < g_array_index(list, struct hours, i - 1).until)
            return fail(error, "%s is in the list twice", time_of_day_text(from).text);
    }
    return true;
}

#define AT(member) offsetof(struct stream, member)

static const struct key keys[] = {
    {"description", HEADING, read_description},
    {"days", HEADING, read_days, 0, 1, 366},
    {"hours", PROCESSES | JOBS, read_times},
    {"at", PROCESSES | JOBS, read_times},
    {"every", PROCESSES | JOBS, read_duration, AT(every_ns), MICROSECOND, 366 * DAY},
    {"spacing", PROCESSES | JOBS, read_spacing, AT(regular)},
    {"memory", PROCESSES | JOBS, read_size, AT(memory_bytes), 0, INT64_C(1) << 40},
    {"commands", PROGRAMS, read_count, AT(work.commands), 1, MOST_CALLS},
    {"file_calls", PROGRAMS, read_count, AT(work.file_calls), 0, 1000000},
    {"cpu", PROCESSES, read_duration, AT(work.cpu_ns), 0, 366 * DAY},
    {"reads", PROCESSES, read_count, AT(work.reads), 0, MOST_CALLS},
    {"writes", PROCESSES, read_count, AT(work.writes), 0, MOST_CALLS},
    {"device", 1 << STREAM_NETWORK, read_device, AT(work.interface)},
    {"block", PROCESSES, read_size, AT(work.block_bytes), 1, FILE_STRIPE_BYTES},
    {"nice", PROCESSES, read_count, AT(work.nice), 0, NICE_MOST},
    {"burst", PROCESSES, read_count, AT(work.burst), 1, 10000},
    {"at_once", PROCESSES, read_count, AT(at_once), 1, 10000},
    {"pes", JOBS, read_count, AT(pes), 1, 1 << 24},
    {"time", JOBS, read_duration, AT(run_ns), 1, 366 * DAY},
    {"label", JOBS, read_label},
};

static const struct stream defaults[STREAM_KINDS] = {
    [STREAM_SCRIPTS] = {.work.commands = 100, .work.file_calls = 2, .work.cpu_ns = SECOND},
    [STREAM_COMPILATIONS] = {.work.commands = 4,
                             .work.file_calls = 200,
                             .work.cpu_ns = 30 * SECOND,
                             .work.reads = 50,
                             .work.writes = 20},
    [STREAM_JOBS] = {.regular = true},
};

static bool was_given(const struct reader *reader, const char *name)
{
    size_t i = 0;
    while (!g_str_equal(keys[i].name, name))
        i++;
    return reader->given >> i & 1;
}

static bool refuse_key(const struct reader *reader, const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(keys) + 1] = {0}, **next = names;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i].sections >> reader->section & 1)
            *next++ = keys[i].name;
    }
    g_autofree char *hint = did_you_mean(name, names), *list = g_strjoinv(", ", (char **)names);
    return fail(error, "[%s] has no key '%.40s'%s%s", stream_kind_names[reader->section], name,
                *hint ? hint : "; it has ", *hint ? "" : list);
}

static char *unquote(char *text)
{
    size_t length = strlen(g_strstrip(text));
    if (length < 2 || !strchr("\"'", *text) || text[length - 1] != *text)
        return text;
    text[length - 1] = '\0';
    return g_strstrip(text + 1);
}

static bool read_key(struct reader *reader, char *line, GError **error)
{
    char *value = strchr(line, '=');
    if (!value)
        return fail(error, "'%.60s' is neither [KIND NAME] nor key = value; a comment starts with #", line);
    if (reader->section < 0)
        return fail(error, "'%.60s' needs a line such as [scripts NAME] above it", line);
    *value = '\0';
    value = unquote(value + 1);
    const char *name = g_strdelimit(g_strstrip(line), " -", '_');
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (g_ascii_strcasecmp(name, keys[i].name) != 0 || !(keys[i].sections >> reader->section & 1))
            continue;
        if (reader->given >> i & 1)
            return fail(error, "%s is given twice", keys[i].name);
        reader->given |= 1U << i;
        if (!*value && !g_str_equal(keys[i].name, "description"))
            return fail(error, "%s has no value", keys[i].name);
        if (keys[i].parse(reader, &keys[i], value, error))
            return true;
        g_prefix_error(error, "%s: ", keys[i].name);
        return false;
    }
    return refuse_key(reader, name, error);
}

static const char *find_flaw(const struct reader *reader)
{
    const struct stream *stream = reader->stream;
    bool at = was_given(reader, "at");
    if (at && (was_given(reader, "every") || was_given(reader, "hours") || was_given(reader, "spacing")))
        return "has 'at', so it cannot have 'every', 'hours' or 'spacing'";
    if (!at && !stream->every_ns)
        return "needs 'every' or 'at', to say when its work starts";
    if (stream->kind == STREAM_JOBS && (!stream->pes || !stream->run_ns))
        return "needs 'pes' and 'time'";
    if (stream->kind != STREAM_JOBS && !stream->work.commands && !stream->work.reads && !stream->work.writes)
        return "needs 'reads' or 'writes'";
    return NULL;
}

static bool close_section(struct reader *reader, GError **error)
{
    struct stream *stream = reader->stream;
    const char *flaw = stream ? find_flaw(reader) : NULL;
    if (flaw) {
        reader->line = stream->line;
        return fail(error, "[%s %s] %s", stream_kind_names[stream->kind], stream->name, flaw);
    }
    if (stream && was_given(reader, "at"))
        stream->every_ns = stream->regular = 1;
    reader->stream = NULL;
    reader->given = 0;
    return true;
}

static bool open_stream(struct reader *reader, const char *name, GError **error)
{
    GPtrArray *streams = reader->plan->streams;
    for (unsigned i = 0; i < streams->len; i++) {
        const struct stream *other = streams->pdata[i];
        if ((int)other->kind == reader->section && g_str_equal(other->name, name))
            return fail(error, "line %d has a stream of this kind and name already", other->line);
    }
    if (streams->len == MOST_STREAMS)
        return fail(error, "a workload has at most %s streams", count_text(MOST_STREAMS).text);
    struct stream *stream = reader->stream = g_memdup2(&defaults[reader->section], sizeof *stream);
    g_ptr_array_add(streams, stream);
    stream->kind = reader->section;
    stream->name = name_intern(name);
    stream->line = reader->line;
    stream->hours = g_array_new(false, false, sizeof(struct hours));
    add_hours(stream->hours, 0, DAY);
    stream->work.block_bytes = 32 << 10;
    stream->work.nice = NICE_DEFAULT;
    stream->work.burst = 256;
    stream->at_once = 1000;
    return true;
}

static bool open_section(struct reader *reader, char *line, GError **error)
{
    if (!close_section(reader, error))
        return false;
    if (!g_str_has_suffix(line, "]"))
        return fail(error, "'%.60s' should end with ]", line);
    line[strlen(line) - 1] = '\0';
    char *kind = g_strstrip(line + 1), *name = kind + strcspn(kind, " ");
    if (*name)
        *name++ = '\0';
    for (reader->section = 0; stream_kind_names[reader->section]; reader->section++) {
        const char *known = stream_kind_names[reader->section];
        if (g_ascii_strcasecmp(kind, known) == 0)
            return reader->section == STREAM_KINDS ||
                   open_stream(reader, *name ? g_strstrip(name) : known, error);
    }
    return fail(error, "'%.40s' is not one of scripts, compilations, disk, network, jobs and workload", kind);
}

/* Without its comment, and with plain spaces for tabs, control characters and no-break spaces. */
static char *tidy(char *line)
{
    char *out = line;
    for (const char *in = line; *in; in++) {
        if ((*in == '#' || *in == ';') && (out == line || out[-1] == ' '))
            break;
        bool no_break = g_str_has_prefix(in, "\u00a0");
        in += no_break;
        *out++ = no_break || g_ascii_iscntrl(*in) ? ' ' : *in;
    }
    *out = '\0';
    return g_strstrip(line);
}

static bool read_lines(struct reader *reader, char **lines, GError **error)
{
    for (reader->line = 1; lines[reader->line - 1]; reader->line++) {
        char *line = tidy(lines[reader->line - 1]);
        if (*line && !(*line == '[' ? open_section : read_key)(reader, line, error))
            return false;
    }
    return close_section(reader, error);
}

static bool check_size(const struct plan *plan, const char *source, GError **error)
{
    double jobs = 0, starts = 0, rounds = 0, work_ns = 0;
    for (unsigned i = 0; i < plan->streams->len; i++) {
        const struct stream *stream = plan->streams->pdata[i];
        double count = stream_daily_starts(stream) * (double)plan->days;
        jobs += stream->kind == STREAM_JOBS ? count : 0;
        starts += count;
        rounds += MAX(1, count) * (double)synthetic_rounds(&stream->work);
        work_ns += MAX(1, count) * (double)(stream->work.cpu_ns + stream->run_ns);
        if (work_ns > (double)TIME_LIMIT)
            return fail(error, "%s:%d: a workload's 'cpu' and 'time' may add up to 100 years at most", source,
                        stream->line);
        if (jobs > MOST_JOBS || starts > MOST_STARTS)
            return fail(error, "%s:%d: a workload starts at most %s jobs and %s processes; raise 'every'",
                        source, stream->line, count_text(MOST_JOBS).text, count_text(MOST_STARTS).text);
        if (rounds > MOST_ROUNDS)
            return fail(error, "%s:%d: a workload has at most %s rounds of calls; raise 'burst' or 'every'",
                        source, stream->line, count_text(MOST_ROUNDS).text);
    }
    return plan->streams->len ||
           fail(error, "%s has no stream, such as [scripts NAME] or [jobs NAME]", source);
}

static void free_stream(void *data)
{
    g_array_unref(((struct stream *)data)->hours);
    g_free(data);
}

void plan_free(struct plan *plan)
{
    g_ptr_array_unref(plan->streams);
    g_free(plan->description);
    g_free(plan);
}

static bool read_text(struct plan *plan, const char *text, size_t bytes, const char *source, GError **error)
{
    if (bytes > PLAN_MOST_BYTES)
        return fail(error, "%s is larger than the %s that a workload may have", source,
                    size_text(PLAN_MOST_BYTES).text);
    if (memchr(text, '\0', bytes))
        return fail(error, "%s is not plain text: save it as UTF-8", source);
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)bytes);
    char *plain = valid + (g_str_has_prefix(valid, "\uFEFF") ? 3 : 0);
    g_auto(GStrv) lines = g_strsplit(strchr(plain, '\n') ? plain : g_strdelimit(plain, "\r", '\n'), "\n", -1);
    struct reader reader = {plan, .section = -1};
    if (read_lines(&reader, lines, error))
        return check_size(plan, source, error);
    g_prefix_error(error, "%s:%d: ", source, reader.line);
    return false;
}

struct plan *plan_parse(const char *text, size_t bytes, const char *source, GError **error)
{
    struct plan *plan = g_new(struct plan, 1);
    *plan = (struct plan){g_ptr_array_new_with_free_func(free_stream), NULL, 1};
    if (!read_text(plan, text, bytes, source, error))
        g_clear_pointer(&plan, plan_free);
    return plan;
}

bool plan_resembles(const char *text, size_t bytes)
{
    g_autofree char *kinds = g_strjoinv("|", (char **)stream_kind_names);
    g_autofree char *pattern = g_strdup_printf("(^(\\xef\\xbb\\xbf)?|[\r\n])[ \t]*\\[ *(%s)\\b", kinds);
    g_autoptr(GRegex) heading = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    return g_regex_match_full(heading, text, (gssize)bytes, 0, 0, NULL, NULL);
}
