/* Machine files: [section] lines, and key = value lines that set parameters. */
#pragma once

#include "pe/params.h"

enum { MACHINE_FILE_MOST_BYTES = 256 << 10, MACHINE_FILE_LONGEST_LINE = 1000, MACHINE_FILE_MOST_KEYS = 2000 };

/* `name` is a file in `folder` without its ".ini", "t3e:N", or a path. NULL on failure. */
struct params *machine_file_load(const char *name, const char *folder, GError **error);

/* The path of the file in `folder` that has that name, or NULL. */
char *machine_file_bundled(const char *name, const char *folder);

/* `source` names the text in errors. A failure leaves the keys above the bad line set. */
bool machine_file_parse(struct params *params, const char *text, size_t bytes, const char *source,
                        GError **error);
