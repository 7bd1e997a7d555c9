#pragma once

#include "kernel/machine.h"

#include <jansson.h>

/* Adds "counts", and "pes" by logical number, to the result. */
void add_pe_map(json_t *result, const struct machine *machine);

/* How busy each CPU has been since the mark was last used; a zeroed mark is the first boot. Free `busy_ns`.
 */
struct load_mark {
    time_ns when, *busy_ns;
};

/* add_pe_map, with each PE's "load", and "dead_links" and the running "apps". */
void add_picture(json_t *result, const struct machine *machine, struct load_mark *mark);

/* Both ends of a link, as "0,0,0 > 1,0,0". */
char *link_name(const struct topology *topology, const struct link *link);
