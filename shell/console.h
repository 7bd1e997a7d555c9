#pragma once

#include "shell/session.h"

/* Reads and runs lines from the terminal until 'quit' or Ctrl-D. */
void console_run(struct session *session);

/* What the last of `words` could be, ended by NULL. Sets *files if it could also be a file. */
char **completions(const struct session *session, char *const *words, bool *files);
