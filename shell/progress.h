/* A progress bar on standard error, where that is a terminal. The host's clock paces it. */
#pragma once

#include "pe/base.h"

#include <signal.h>

enum { STATUS_INTERRUPTED = 128 + SIGINT };

/* A command starts. Ctrl-C sets the flag. */
void progress_reset(const volatile sig_atomic_t *interrupted);

/* Cheap. True about ten times a second, once the command has taken a noticeable time. */
bool progress_is_due(void);

/* `fraction` is below 0 where the end is not known. */
void progress_show(const char *text, double fraction);

/* For long work that does not run the clock: shows the bar if that is due. Fails after Ctrl-C, with the code
 * STATUS_INTERRUPTED. */
bool progress_goes_on(const char *activity, double fraction, GError **error);

/* Lines that stand in the bar's place until they are cleared, cut to the terminal's height. */
void progress_show_picture(const char *lines);

/* Call before printing anything else. */
void progress_clear(void);
