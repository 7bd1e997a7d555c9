/* The text of sar's result. */
#pragma once

#include "shell/command.h"

void sar_show(const struct call *call, const json_t *result);
