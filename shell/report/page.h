/* The web page that `report` and `sweep` write: one file, with its styles, scripts and data inside. */
#pragma once

#include "pe/base.h"

#include <jansson.h>

/* Takes `data`, from which the scripts under page/ draw. */
bool page_write(const char *path, json_t *data, GError **error);
