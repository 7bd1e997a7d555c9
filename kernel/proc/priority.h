/* Changing an application's nice value while it runs. */
#pragma once

#include "kernel/proc/app.h"

/* For all of its processes. */
void app_set_nice(struct app *app, int nice);
