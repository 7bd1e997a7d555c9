/* Runs lines of commands. Each function returns the exit status of the first command that fails, or 0. */
#pragma once

#include "shell/session.h"

#include <stdio.h>

/* `origin` is "FILE:LINE" or NULL. */
int script_run_line(struct session *session, const char *line, const char *origin);

int script_run_stream(struct session *session, FILE *stream, const char *name);

/* Sets *error, and returns its code, only if the file cannot be run at all. */
int script_run_file(struct session *session, const char *path, GError **error);
