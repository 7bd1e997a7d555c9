/* The result of playing a workload, and its text. */
#pragma once

#include "shell/command.h"
#include "shell/workload/player.h"

void summary_add(json_t *result, const struct player *player);
void summary_show(const struct call *call, const json_t *result);
