/* A table with named columns, however it was saved: any separator or fixed widths, quotes, a title above the
 * header, empty rows, the header again further down. */
#pragma once

#include "shell/replay/dates.h"
#include "shell/replay/text.h"

enum { MOST_KNOWN_COLUMNS = 48, MOST_FREE_COLUMNS = 16 };

struct table {
    const struct text *text;
    struct line line;   /* the last of the current row */
    struct line header; /* its number is 0 where the columns were given */
    struct line ruler;  /* the dashes that give fixed widths, if there is no separator */
    char separator[8];  /* " " is any run of spaces */
    bool quoted;
    int at[MOST_KNOWN_COLUMNS];                   /* where each known column is, or -1 */
    int width;                                    /* columns in the header */
    int free_text[MOST_FREE_COLUMNS], free_count; /* those that may hold the separator or a line's end */
    /* Whether the known cells look as they should, which decides where a row's surplus cells belong. May be
     * NULL. */
    bool (*is_plausible)(const struct table *table);
    const char *flaw; /* why the cells of this row cannot be told apart, or NULL */
    enum date_order order;
    bool ordered; /* the whole table has been searched for the order of its dates */
    const char *const *names;
    GString *row;
    GPtrArray *cells;
};

/* `names` are those of the known columns, in small letters and digits only, and ended by NULL. The header is
 * the early line that has most of them, and at least two; `given`, as "A,B,C", may stand for it. Returns
 * whether there is one. Close the table in either case. */
bool table_open(struct table *table, const struct text *text, const char *const *names, const char *given);
void table_close(struct table *table);
#define AUTO_TABLE __attribute__((cleanup(table_close))) struct table

/* A second reader, before the first row. Close it too. */
struct table table_from_top(const struct table *table);

/* The header's cells. */
GStrv table_headers(const struct table *table);

/* Goes to the next row that holds anything. */
bool table_next(struct table *table);

static inline bool table_has(const struct table *table, int column)
{
    return table->at[column] >= 0;
}

/* Without spaces round it; "" if there is none. Valid until the next row. */
const char *table_cell(const struct table *table, int column);

/* Where the day and month could be either way round, the table's other dates decide. */
bool table_date(struct table *table, int column, struct date *date);
