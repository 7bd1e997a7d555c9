/* Adds the counting to a compiler's assembly. */
#pragma once

#include "shell/assembler/source.h"

/* The source must not use %r11. Free the result. */
GString *rewrite(const struct source *source);
