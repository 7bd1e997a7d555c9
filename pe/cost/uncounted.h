/* Finds the code within a module that t3e's assembler did not count: objects and static libraries from
 * another compiler, code built with --no-count, and assembly. Most of that needs the module's symbols. */
#pragma once

#include "pe/loader/module.h"

/* Adds new strings to `names`: the first few such functions, or the module if none of it is counted. */
void uncounted_code(const struct module *module, GPtrArray *names);
