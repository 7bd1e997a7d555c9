#include "shell/netsim/trace_file.h"

#include "pe/inputs.h"
#include "pe/units.h"
#include "shell/netsim/netsim.h"
#include "shell/progress.h"

#include <csv.h>
#include <errno.h>
#include <inttypes.h>

enum { CYCLE, SOURCE, DESTINATION, FLITS, CLASS, COLUMNS };
enum { LONGEST_LINE = 4096, MOST_TITLE_LINES = 50, MOST_PACKETS = 10000000, MOST_LINES = 4 * MOST_PACKETS };
enum { LINES_BETWEEN_LOOKS = 1 << 12 };
#define LAST_CYCLE INT64_C(1000000000000000)

static const char *const column_names[COLUMNS] = {"cycle|time|cycles", "source|src|from",
                                                  "destination|dst|dest|to", "flits|size|length", "class"};

struct reader {
    const struct trace_limits *limits;
    GArray *packets;
    GPtrArray *fields;
    int place[COLUMNS]; /* among the fields, or -1 */
    char separator;     /* 0 until the header is found */
};

static void add_field(void *text, size_t length, void *fields)
{
    g_ptr_array_add(fields, g_strstrip(g_strndup(length ? text : "", length)));
}

/* False if a quotation is left open. */
static bool split(struct reader *reader, const char *line, char separator)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT_FINI | CSV_STRICT);
    csv_set_delim(&parser, separator);
    g_ptr_array_set_size(reader->fields, 0);
    bool whole = csv_parse(&parser, line, strlen(line), add_field, NULL, reader->fields) == strlen(line) &&
                 csv_fini(&parser, add_field, NULL, reader->fields) == 0;
    csv_free(&parser);
    return whole;
}

static const char *field(const struct reader *reader, int column)
{
    int place = reader->place[column];
    return place >= 0 && place < (int)reader->fields->len ? reader->fields->pdata[place] : "";
}

static bool names_columns(struct reader *reader)
{
    for (int column = 0; column < COLUMNS; column++) {
        reader->place[column] = -1;
        for (int i = (int)reader->fields->len, best = INT_MAX; i--;) {
            int rank = choice_index(column_names[column], reader->fields->pdata[i]);
            if (rank >= 0 && rank <= best) {
                reader->place[column] = i;
                best = rank;
            }
        }
    }
    return reader->place[CYCLE] >= 0 && reader->place[SOURCE] >= 0 && reader->place[DESTINATION] >= 0;
}

static void try_header(struct reader *reader, const char *line)
{
    for (const char *separator = ",;\t|"; *separator && !reader->separator; separator++) {
        if (split(reader, line + strspn(line, "# "), *separator) && names_columns(reader))
            reader->separator = *separator;
    }
}

/* A spreadsheet may write 12 as 12.0, 12,00 or 1.2e+01; 12.000 could be twelve thousand. */
static bool read_whole(const struct reader *reader, int column, int64_t least, int64_t most, int64_t *value,
                       GError **error)
{
    g_autofree char *text = g_strdup(field(reader, column));
    double number = 0;
    if (strpbrk(text, "eE") && parse_number(text, (double)least, (double)most, &number, NULL) &&
        number == floor(number)) {
        *value = (int64_t)number;
        return true;
    }
    char *point = text + strcspn(text, ".,");
    if (*point && (g_str_equal(point + 1, "0") || g_str_equal(point + 1, "00")))
        *point = '\0';
    return parse_integer(text, least, most, value, NULL) ||
           fail(error, "%.*s '%.40s' is not a whole number from %" PRId64 " to %" PRId64 " in plain digits",
                (int)strcspn(column_names[column], "|"), column_names[column], field(reader, column), least,
                most);
}

static bool read_node(const struct reader *reader, int column, node_id *node, GError **error)
{
    int64_t value = 0;
    if (!read_whole(reader, column, 0, reader->limits->nodes - 1, &value, error))
        return false;
    *node = (node_id)value;
    return !reader->limits->absent || !reader->limits->absent[value] ||
           fail(error, "faults have cut off node %d", *node);
}

static bool read_class(const struct reader *reader, enum packet_class *class, GError **error)
{
    g_autofree char *name = g_strdelimit(g_strdup(field(reader, CLASS)), " _", '-');
    int index = *name ? choice_index(CLASS_CHOICES, name) : CLASS_REQUEST;
    *class = index;
    return index >= 0 || fail(error, "class '%.40s' is not one of %s", field(reader, CLASS), CLASS_CHOICES);
}

static bool read_packet(struct reader *reader, const char *line, GError **error)
{
    struct traced_packet packet = {0};
    int64_t flits = reader->limits->flits;
    if (!split(reader, line, reader->separator))
        return fail(error, "a quotation mark is out of place, or is not closed on its line");
    if (!*field(reader, CYCLE) && !*field(reader, SOURCE) && !*field(reader, DESTINATION))
        return true;
    if (reader->packets->len == MOST_PACKETS)
        return fail(error, "a trace may have %s packets", count_text(MOST_PACKETS).text);
    if (!read_whole(reader, CYCLE, 0, LAST_CYCLE, &packet.cycle, error) ||
        !read_node(reader, SOURCE, &packet.from, error) ||
        !read_node(reader, DESTINATION, &packet.to, error) ||
        (*field(reader, FLITS) && !read_whole(reader, FLITS, 1, MOST_PACKET_FLITS, &flits, error)) ||
        !read_class(reader, &packet.class, error))
        return false;
    packet.flits = (int32_t)flits;
    g_array_append_val(reader->packets, packet);
    return true;
}

/* A line ends in LF, CR or both. `line` has room for LONGEST_LINE and a NUL. */
static bool next_line(FILE *stream, char *line, GError **error)
{
    int length = 0, c;
    while ((c = getc_unlocked(stream)) != EOF && c != '\n' && c != '\r') {
        if (!c)
            return fail(error, "this is not plain text; save the trace as CSV in UTF-8");
        if (length == LONGEST_LINE)
            return fail(error, "a line may have %d bytes", LONGEST_LINE);
        line[length++] = (char)c;
    }
    if (c == '\r' && (c = getc_unlocked(stream)) != '\n')
        ungetc(c, stream);
    line[length] = '\0';
    return !ferror(stream) || fail(error, "%s", g_strerror(errno));
}

/* A spreadsheet's #VALUE! in the first column is none. */
static bool is_comment(const struct reader *reader, const char *line)
{
    return *line == '#' && (line[1] == ' ' || !strchr(line, reader->separator));
}

static bool read_line(struct reader *reader, FILE *stream, int number, GError **error)
{
    char buffer[LONGEST_LINE + 1];
    if (number > MOST_LINES)
        return fail(error, "a trace may have %s lines", count_text(MOST_LINES).text);
    if (!next_line(stream, buffer, error))
        return false;
    const char *line = buffer + (g_str_has_prefix(buffer, "\xef\xbb\xbf") ? 3 : 0);
    if (!reader->separator)
        try_header(reader, line);
    else if (!is_comment(reader, line))
        return read_packet(reader, line, error);
    return true;
}

static bool read_lines(struct reader *reader, FILE *stream, const char *path, GError **error)
{
    for (int number = 1; !feof(stream) && (reader->separator || number <= MOST_TITLE_LINES); number++) {
        if (number % LINES_BETWEEN_LOOKS == 0 && !progress_goes_on("reading the trace", -1, error))
            return false;
        if (!read_line(reader, stream, number, error)) {
            g_prefix_error(error, "%s:%d: ", path, number);
            return false;
        }
    }
    if (!reader->separator)
        return fail(error, "%s has no header that names the columns cycle, source and destination", path);
    return reader->packets->len || fail(error, "%s has no packets", path);
}

static int compare_cycles(const void *a, const void *b)
{
    const struct traced_packet *x = a, *y = b;
    return (x->cycle > y->cycle) - (x->cycle < y->cycle);
}

GArray *trace_file_read(const char *path, const struct trace_limits *limits, GError **error)
{
    input_note(path);
    FILE *stream = fopen(path, "r");
    if (!stream) {
        (void)fail(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GArray) packets = g_array_new(false, false, sizeof(struct traced_packet));
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    bool whole = read_lines(&(struct reader){limits, packets, fields}, stream, path, error);
    fclose(stream);
    if (!whole)
        return NULL;
    g_array_sort(packets, compare_cycles);
    return g_steal_pointer(&packets);
}

void trace_file_write(FILE *stream, const GArray *packets)
{
    g_auto(GStrv) classes = g_strsplit(CLASS_CHOICES, "|", -1);
    fputs("cycle,source,destination,flits,class,arrival,latency,hops\n", stream);
    for (unsigned i = 0; i < packets->len; i++) {
        const struct traced_packet *packet = &g_array_index(packets, struct traced_packet, i);
        fprintf(stream, "%" PRId64 ",%d,%d,%d,%s,", packet->cycle, packet->from, packet->to, packet->flits,
                classes[packet->class]);
        if (packet->arrival < 0)
            fputs(",,\n", stream);
        else
            fprintf(stream, "%" PRId64 ",%" PRId64 ",%d\n", packet->arrival, packet->arrival - packet->cycle,
                    packet->hops);
    }
}
