#pragma once

/* A path under the prefix in whose bin/ the running program is, so that an installed tree can be moved. */
char *installed_path(const char *relative);

/* The names in such a folder, sorted, and without `suffix`; those that lack it are left out. */
char **installed_names(const char *relative, const char *suffix);
