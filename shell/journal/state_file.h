/* The file that `save` writes: a journal as JSON, with what is needed to tell whether it leads to the same
 * state. */
#pragma once

#include "shell/journal/journal.h"

#include <jansson.h>

/* Fails if an input has changed since it was read, as its hash is then unknown. */
json_t *state_file_make(const struct session *session, GError **error);

/* NULL unless it is such a file, of this version or an earlier one. */
json_t *state_file_read(const char *path, GError **error);

struct journal *state_file_journal(const json_t *state);

/* For g_strfreev. */
char **state_file_overrides(const json_t *state);

/* Returns the names of the inputs that are not as they were. It removes the outputs that the saved commands
 * made, where those are unchanged, so that they can be made again. */
json_t *state_file_prepare_files(const json_t *state);

/* Whether the session's machine is where the saved one was. */
bool state_file_is_reached(const json_t *state, const struct session *session);
