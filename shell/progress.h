/* A progress bar on standard error, where that is a terminal. Only this file looks at the host's clock. */
#pragma once

#include "pe/base.h"

/* A command starts. */
void progress_reset(void);

/* Cheap. True about ten times a second, once the command has taken a noticeable time. */
bool progress_is_due(void);

/* `fraction` is below 0 where the end is not known. */
void progress_show(const char *text, double fraction);

/* Lines that stand in the bar's place until they are cleared, cut to the terminal's height. */
void progress_show_picture(const char *lines);

/* Call before printing anything else. */
void progress_clear(void);
