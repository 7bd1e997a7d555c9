/* Splits a console line into commands and words, as a POSIX shell would, but expanding nothing. */
#pragma once

#include "pe/base.h"

enum { LONGEST_LINE = 1 << 20 };

struct sentence {
    char **words; /* at least one */
    bool background, may_fail;
};

/* An array of struct sentence, or NULL on failure. */
GArray *line_split(const char *line, GError **error);
