#pragma once

#include <stdio.h>

/* One field. Text that a spreadsheet would take for a formula gets an apostrophe in front. */
void csv_write_text(FILE *stream, const char *text);
