/* A machine from Slurm's own slurm.conf. It becomes the same keys that a machine file sets. */
#pragma once

#include "pe/params.h"

bool slurm_conf_recognize(const char *text);

/* `path` names the text in errors, and its folder holds the files that it includes. */
bool slurm_conf_parse(struct params *params, const char *text, const char *path, GError **error);
