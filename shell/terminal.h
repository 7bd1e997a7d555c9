#pragma once

#include "kernel/proc/program_app.h"
#include "shell/session.h"

/* Where a program's standard streams go. With a `path`, its output goes to that file, which may not be
 * `input`. If it `reads`, it is given the standard input of t3e. NULL on failure. */
struct terminal *terminal_open(struct session *session, const char *path, const char *input, bool reads,
                               GError **error);
