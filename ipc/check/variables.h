/* A program's variables, from the debugging information (DWARF) that -g leaves in it.
 *
 * Local variables are known only in code that was not optimized, since an optimizer lends their places on the
 * stack to others. An address that two variables claim belongs to neither. */
#pragma once

#include "ipc/mpi/datatype.h"
#include "pe/loader/module.h"

/* What lies at an address. The names last as long as the table. */
struct variable_part {
    const char *name;
    int64_t room_bytes;    /* from there to the variable's end */
    const char *type_name; /* of the integer or real number there; NULL for all else, and for characters */
    enum encoding encoding;
    int64_t value_bytes; /* a complex number counts as two real ones */
};

/* The table is empty if the module was built without -g. */
struct variables *variables_read(const struct module *module);
void variables_free(struct variables *table);

/* The static variable at that offset in the module. */
bool variables_find_static(struct variables *table, size_t offset, struct variable_part *part);

/* The local variable that is `offset` from the end of a frame, while its function runs the code at `place`.
 */
bool variables_find_local(struct variables *table, size_t place, int64_t offset, struct variable_part *part);
