/* Users' own servers: the part "user servers". Each is an ordinary program on an OS PE. A call reaches it
 * through that PE's queues like any other, and holds an interrupt thread there until the program answers. */
#pragma once

#include "kernel/proc/program_app.h"

/* Takes the program and the terminal, even on failure. Returns the server, or NULL. */
struct server *user_server_start(struct machine *machine, const char *name, struct program *program,
                                 char *const *arguments, struct terminal *terminal, GError **error);

/* Ends it, and fails the calls that it has not answered. False, with no change, if it is one of the system's.
 */
bool user_server_stop(struct machine *machine, struct server *server, const char *why);
