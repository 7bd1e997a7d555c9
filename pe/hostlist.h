/* Slurm's lists of names, such as "tux[0-3,12],rack[1-2]n[01-16]". */
#pragma once

#include "pe/base.h"

/* The names in order, which the array owns. NULL if the list is malformed or has more than `most`. */
GPtrArray *hostlist_expand(const char *list, unsigned most, GError **error);
