#pragma once

/* A path under the prefix in whose bin/ the running program is, so that an installed tree can be moved. */
char *installed_path(const char *relative);

/* The path of the file NAME + `suffix` in such a folder. NULL if there is none, or the name has a slash. */
char *installed_file(const char *relative, const char *name, const char *suffix);

/* The names in such a folder, sorted, and without `suffix`; those that lack it are left out. */
char **installed_names(const char *relative, const char *suffix);
