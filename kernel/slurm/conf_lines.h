/* The syntax of slurm.conf: lines of KEY=VALUE pairs, with comments, continuations and Include. */
#pragma once

#include "pe/base.h"

struct conf_line {
    char *origin;             /* "FILE:LINE" */
    GPtrArray *keys, *values; /* as written, without quotes; there is at least one */
};

/* Of struct conf_line *, with included files in their places; NULL on failure. `path` names the text, and its
 * folder holds the files that it includes. */
GPtrArray *conf_lines_read(const char *text, const char *path, GError **error);
