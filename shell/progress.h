/* A progress bar on standard error, where that is a terminal. Only this file looks at the host's clock. */
#pragma once

#include "pe/base.h"

/* A command starts. */
void progress_reset(void);

/* Cheap. True about ten times a second, once the command has taken a noticeable time. */
bool progress_is_due(void);

/* `fraction` is below 0 where the end is not known. */
void progress_show(const char *text, double fraction);

/* Call before printing anything else. */
void progress_clear(void);
