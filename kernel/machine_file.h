/* Machine files: [section] lines, and key = value lines that set parameters. */
#pragma once

#include "pe/params.h"

/* `name` is a file in `folder` without its ".ini", "t3e:N", or a path. NULL on failure. */
struct params *machine_file_load(const char *name, const char *folder, GError **error);

/* `source` names the text in errors. */
bool machine_file_parse(struct params *params, const char *text, size_t bytes, const char *source,
                        GError **error);
