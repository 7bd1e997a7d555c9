/* Draws the machine in the terminal, plane by plane. Letters carry all the meaning; colour only helps. */
#pragma once

#include "pe/base.h"

#include <jansson.h>

#define PLANE_VIEWS "app|role|label|load"

/* `picture` has add_picture's keys, and "by", one of PLANE_VIEWS. */
void planes_draw(GString *out, const json_t *picture, bool colour);
