/* Finds a shared library where the host's loader would. */
#pragma once

#include "pe/loader/module.h"

/* Its real path, or NULL. A name with a slash is a path. Any other is looked for on the run paths of the
 * module that asks and of the executable, on LD_LIBRARY_PATH, in the system's folders and in its cache. */
char *library_search(const char *name, const struct module *asker, const struct module *executable);
