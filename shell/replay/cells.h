/* Counts, durations and names, as accounting logs write them. */
#pragma once

#include "pe/base.h"

/* What the parsers return in the place of a value. */
enum { UNKNOWN = -1, UNREADABLE = -2 };

/* Empty, or a word such as None or UNLIMITED. */
bool cell_is_unknown(const char *text);

/* 1K is 1,024. A count is whole, so groups of three digits can only be thousands. */
int64_t cell_count(const char *text);

/* [[DD-]HH:]MM:SS, in seconds. */
int64_t cell_span(const char *text);

/* A number that may have a decimal comma or separators for thousands. `separator` is its table's: between
 * semicolons 1.200 may be either, and is unreadable. */
double cell_number(const char *text, char separator);

/* As 4G, 500Mn or 2gb; 0 if it is not a size. `unit_mb` serves where there is no letter. */
double cell_megabytes(const char *text, double unit_mb);

/* Interned, in one Unicode form; NULL if it is empty. */
const char *cell_name(const char *text);
