#pragma once

#include "kernel/machine.h"

#include <jansson.h>

/* Adds "counts", and "pes" by logical number, to the result. */
void add_pe_map(json_t *result, const struct machine *machine);
