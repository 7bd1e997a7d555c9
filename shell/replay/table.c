#include "shell/replay/table.h"

#include <csv.h>
#include <string.h>

enum { HEADER_WITHIN_LINES = 100, MOST_LINES_A_ROW = 8, MOST_HEADER_BYTES = 8192 };
enum { MOST_LINES_A_CELL = 200, MOST_READINGS = 2000 };

/* The cells stand one after another in `row`, each ended by a NUL. */
static void add_cell(void *bytes, size_t length, void *data)
{
    const char *start = bytes, *end = start + length;
    while (start < end && g_ascii_isspace(*start))
        start++;
    while (start < end && g_ascii_isspace(end[-1]))
        end--;
    g_string_append_c(g_string_append_len(((struct table *)data)->row, start, end - start), '\0');
}

static void split_fixed(struct table *table)
{
    const struct line *line = &table->line, *ruler = &table->ruler;
    for (const char *dash = ruler->start + strspn(ruler->start, " "); dash < ruler->end && *dash == '-';) {
        const char *from = MIN(line->end, line->start + (dash - ruler->start));
        dash += strspn(dash, "-");
        dash += strspn(dash, " ");
        const char *to = dash < ruler->end ? MIN(line->end, line->start + (dash - ruler->start)) : line->end;
        add_cell((void *)from, to - from, table);
    }
}

static void split_plain(struct table *table)
{
    size_t length = strlen(table->separator);
    bool spaces = *table->separator == ' ';
    for (const char *start = table->line.start, *end = table->line.end;;) {
        start += spaces ? strspn(start, " ") : 0;
        const char *stop = memmem(start, end - start, table->separator, length);
        add_cell((void *)start, (stop ? stop : end) - start, table);
        if (!stop)
            return;
        start = stop + length;
    }
}

static void end_row(G_GNUC_UNUSED int end, void *data)
{
    ((struct table *)data)->quoted = true;
}

/* A quoted cell may go on over a few lines. Fails on quotes that are only text, as in sacct's own output. */
static bool split_quoted(struct table *table)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT);
    csv_set_delim(&parser, *table->separator);
    struct line line = table->line;
    bool sound = true;
    table->quoted = false;
    for (int i = 0; sound && !table->quoted && i < MOST_LINES_A_ROW && (!i || line_next(&line)); i++) {
        size_t length = line.end - line.start;
        sound = csv_parse(&parser, line.start, length, add_cell, end_row, table) == length &&
                csv_parse(&parser, "\n", 1, add_cell, end_row, table) == 1;
    }
    csv_free(&parser);
    if (table->quoted)
        table->line = line;
    else
        g_string_truncate(table->row, 0);
    return table->quoted;
}

/* Returns whether any cell holds something. */
static bool split(struct table *table)
{
    const struct line *line = &table->line;
    g_string_truncate(table->row, 0);
    g_ptr_array_set_size(table->cells, 0);
    table->quoted = false;
    if (!*table->separator)
        split_fixed(table);
    else if (table->separator[1] || *table->separator == ' ' ||
             !memchr(line->start, '"', line->end - line->start) || !split_quoted(table))
        split_plain(table);
    for (char *cell = table->row->str; cell < table->row->str + table->row->len; cell += strlen(cell) + 1)
        g_ptr_array_add(table->cells, cell);
    return table->row->len > table->cells->len;
}

/* By its letters and digits, up to a width such as "%20". */
static bool is_called(const char *cell, const char *name)
{
    for (; *cell && *cell != '%'; cell++) {
        bool counts = g_ascii_isalnum(*cell) || ((*cell & 0x80) && *cell == *name);
        if (counts && g_ascii_tolower(*cell) != *name++)
            return false;
    }
    return !*name;
}

/* Takes the cells as the header, and returns how many of the known columns it has. */
static int name_columns(struct table *table)
{
    static const char *const free_text[] = {
        "jobname", "constraints", "comment", "submitline", "workdir",   "admincomment", "systemcomment",
        "extra",   "stdin",       "stdout",  "stderr",     "container", "wckey"};
    int known = 0;
    table->width = (int)table->cells->len;
    table->free_count = 0;
    for (int column = 0; table->names[column]; column++) {
        table->at[column] = -1;
        for (int i = table->width; i--;)
            table->at[column] =
                is_called(table->cells->pdata[i], table->names[column]) ? i : table->at[column];
        known += table_has(table, column);
    }
    for (int i = 0; i < table->width; i++) {
        for (size_t name = 0; name < G_N_ELEMENTS(free_text); name++) {
            if (table->free_count < MOST_FREE_COLUMNS && is_called(table->cells->pdata[i], free_text[name]))
                table->free_text[table->free_count++] = i;
        }
    }
    return known;
}

static bool is_ruler(const struct line *line)
{
    return line->start + strspn(line->start, "- ") == line->end &&
           memchr(line->start, '-', line->end - line->start);
}

/* The usual separators, then the line's own first run of signs, then spaces. False after the last. */
static bool try_separator(struct table *table, size_t attempt)
{
    static const char usual[] = "|\t;,", signs[] = "|\t;,!#$&*+/:<=>?@\\^~\x1f";
    const char *run = table->line.start + strcspn(table->line.start, "|\t;,!#$&*+/:<=>?@\\^~\x1f\r\n");
    memset(table->separator, 0, sizeof table->separator);
    if (attempt == strlen(usual))
        memcpy(table->separator, run, MIN(strspn(run, signs), sizeof table->separator - 1));
    if (!*table->separator)
        *table->separator = attempt < strlen(usual) ? usual[attempt] : ' ';
    return attempt <= strlen(usual) + 1;
}

static bool is_same_line(const struct line *a, const struct line *b)
{
    return a->start && a->end - a->start == b->end - b->start &&
           !memcmp(a->start, b->start, a->end - a->start);
}

/* Of lines that know as many, the later: the earlier may be the command that made the table. */
static bool find_header(struct table *table)
{
    struct table best = *table;
    int most = 1;
    for (struct line line = table->line; line.number < HEADER_WITHIN_LINES && line_next(&line);) {
        if (line.end - line.start > MOST_HEADER_BYTES || is_same_line(&best.header, &line))
            continue;
        table->line = table->header = line;
        for (size_t attempt = 0; try_separator(table, attempt); attempt++, table->line = line) {
            int known = split(table) ? name_columns(table) : 0;
            if (known > most || (known == most && most > 1 && line.number > best.header.number)) {
                most = known;
                best = *table;
            }
        }
    }
    *table = best;
    struct line next = table->line;
    if (*table->separator == ' ' && line_next(&next) && is_ruler(&next)) {
        table->ruler = next;
        *table->separator = '\0';
    }
    return most > 1;
}

/* The separator is the one that splits most of the early lines into enough cells. */
static bool take_columns(struct table *table, const char *given)
{
    struct line top = table->line;
    table->line = (struct line){"", given, given + strlen(given)};
    *table->separator = strchr(given, ',') ? ',' : '|';
    split(table);
    int known = name_columns(table), most = -1;
    char best[sizeof table->separator];
    table->free_count = 0;
    table->line = top;
    line_next(&table->line);
    for (size_t attempt = 0; table->line.start && try_separator(table, attempt); attempt++) {
        struct line first = table->line;
        int fitting = 0;
        for (table->line = top; table->line.number < HEADER_WITHIN_LINES && line_next(&table->line);)
            fitting += split(table) && (int)table->cells->len >= table->width;
        if (fitting > most)
            memcpy(best, table->separator, sizeof best);
        most = MAX(most, fitting);
        table->line = first;
    }
    if (most >= 0)
        memcpy(table->separator, best, sizeof best);
    table->line = top;
    return known > 1;
}

bool table_open(struct table *table, const struct text *text, const char *const *names, const char *given)
{
    *table =
        (struct table){text, {text->bytes}, .names = names, .row = g_string_new(NULL), g_ptr_array_new()};
    memset(table->at, -1, sizeof table->at);
    return given ? take_columns(table, given) : find_header(table);
}

void table_close(struct table *table)
{
    g_string_free(table->row, true);
    g_ptr_array_unref(table->cells);
}

struct table table_from_top(const struct table *table)
{
    struct table all = *table;
    all.row = g_string_new(NULL);
    all.cells = g_ptr_array_new();
    all.line = (struct line){table->header.number ? table->header.rest : table->text->bytes};
    return all;
}

GStrv table_headers(const struct table *table)
{
    AUTO_TABLE top = table_from_top(table);
    top.line = table->header;
    if (table->header.number)
        split(&top);
    g_ptr_array_add(top.cells, NULL);
    return g_strdupv((char **)top.cells->pdata);
}

static bool repeats_header(const struct table *table)
{
    for (int column = 0; table->names[column]; column++) {
        if (table_has(table, column) && !is_called(table_cell(table, column), table->names[column]))
            return false;
    }
    return true;
}

static bool is_free_text(const struct table *table, int position)
{
    for (int i = 0; i < table->free_count; i++) {
        if (table->free_text[i] == position)
            return true;
    }
    return false;
}

/* Nothing was quoted, so a row that stops short in free text goes on in the lines below, unless they are
 * whole rows themselves. */
static void join_lines(struct table *table)
{
    struct line first = table->line, next = first;
    int cells = (int)table->cells->len;
    while (cells < table->width && next.number < first.number + MOST_LINES_A_CELL && line_next(&next)) {
        table->line = next;
        split(table);
        if ((int)table->cells->len >= table->width && cells > 1)
            break;
        cells += (int)table->cells->len - 1;
    }
    table->line = first;
    if (cells >= table->width)
        table->line = (struct line){next.rest, first.start, next.end, next.number};
    split(table);
}

/* The ways to share a row's surplus cells among its columns of free text. */
struct readings {
    struct table *table;
    char **pieces;
    int count;                    /* of pieces */
    int extra[MOST_FREE_COLUMNS]; /* pieces that each such column takes beyond its own */
    int chosen[MOST_FREE_COLUMNS];
    const char *cells[MOST_KNOWN_COLUMNS]; /* of the chosen reading */
    int tried;
    bool found, ambiguous;
};

static void arrange(const struct readings *readings, const int *extra, bool join)
{
    struct table *table = readings->table;
    g_ptr_array_set_size(table->cells, 0);
    for (int position = 0, piece = 0, free = 0; position < table->width; position++) {
        g_ptr_array_add(table->cells, readings->pieces[piece++]);
        for (int more = is_free_text(table, position) ? extra[free++] : 0; more > 0; more--, piece++) {
            if (join)
                readings->pieces[piece][-1] = *table->separator;
        }
    }
}

/* Plausible readings must agree on every known cell that is not itself free text. */
static void judge(struct readings *readings)
{
    const struct table *table = readings->table;
    arrange(readings, readings->extra, false);
    if (table->is_plausible && !table->is_plausible(table))
        return;
    for (int column = 0; table->names[column]; column++) {
        if (!readings->found)
            readings->cells[column] = table_cell(table, column);
        else if (!is_free_text(table, table->at[column]))
            readings->ambiguous |= !g_str_equal(readings->cells[column], table_cell(table, column));
    }
    if (!readings->found)
        memcpy(readings->chosen, readings->extra, sizeof readings->chosen);
    readings->found = true;
}

/* Empty cells may also be left over at the row's end. */
static void try_readings(struct readings *readings, int free, int surplus)
{
    readings->ambiguous |= ++readings->tried > MOST_READINGS;
    if (free < readings->table->free_count) {
        for (int extra = surplus; extra >= 0 && !readings->ambiguous; extra--) {
            readings->extra[free] = extra;
            try_readings(readings, free + 1, surplus - extra);
        }
        return;
    }
    while (surplus && !*readings->pieces[readings->count - surplus])
        surplus--;
    if (!surplus)
        judge(readings);
}

static const char *join_surplus(struct table *table)
{
    g_autofree char **pieces = g_memdup2(table->cells->pdata, table->cells->len * sizeof *pieces);
    struct readings readings = {table, pieces, (int)table->cells->len};
    try_readings(&readings, 0, readings.count - table->width);
    if (readings.found && !readings.ambiguous) {
        arrange(&readings, readings.chosen, true);
        return NULL;
    }
    split(table);
    return readings.ambiguous ? "its text holds the separator, so that it can be read in several ways"
                              : "it has more cells than the header";
}

/* A spreadsheet may drop the empty cells at a row's end, but sacct never does. */
static const char *fit_to_header(struct table *table)
{
    if (!table->header.number || !*table->separator)
        return NULL;
    if ((int)table->cells->len < table->width && !table->quoted &&
        is_free_text(table, (int)table->cells->len - 1))
        join_lines(table);
    if ((int)table->cells->len > table->width)
        return table->quoted ? NULL : join_surplus(table);
    bool ends_in_separator = table->header.end[-1] == '|';
    return *table->separator == '|' && (int)table->cells->len < table->width - ends_in_separator
               ? "it has fewer cells than the header"
               : NULL;
}

bool table_next(struct table *table)
{
    while (line_next(&table->line)) {
        if (is_ruler(&table->line) || strncmp(table->line.start, "```", 3) == 0 || !split(table))
            continue;
        table->flaw = fit_to_header(table);
        if (!repeats_header(table))
            return true;
    }
    return false;
}

const char *table_cell(const struct table *table, int column)
{
    return (unsigned)table->at[column] < table->cells->len ? table->cells->pdata[table->at[column]] : "";
}

/* Unknown if no date shows it, or if they disagree. */
static enum date_order find_order(const struct table *table)
{
    AUTO_TABLE all = table_from_top(table);
    unsigned shown = 0;
    while (table_next(&all)) {
        for (int column = 0; all.names[column]; column++) {
            struct date date;
            if (!is_free_text(&all, all.at[column]) &&
                date_parse(table_cell(&all, column), ORDER_UNKNOWN, &date))
                shown |= date.shows;
        }
    }
    return shown == ORDER_DAY_FIRST || shown == ORDER_MONTH_FIRST ? shown : ORDER_UNKNOWN;
}

bool table_date(struct table *table, int column, struct date *date)
{
    if (!date_parse(table_cell(table, column), table->order, date))
        return false;
    if (!date->ambiguous || table->ordered)
        return true;
    table->ordered = true;
    table->order = find_order(table);
    return date_parse(table_cell(table, column), table->order, date);
}
