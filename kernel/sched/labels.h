/* Labels on application PEs. Labelled work runs only on its label; a hard label also shuts out other work. */
#pragma once

#include "kernel/ranges.h"
#include "pe/params.h"

struct label {
    const char *name; /* interned */
    struct ranges pes;
    bool hard;
};

/* An array of struct label, from the [labels] section. */
GArray *labels_new(const struct params *params, int32_t count, GError **error);

/* A name of "-" leaves the PEs without a label. Fails, changing nothing, on a name that is not allowed. */
bool labels_set(GArray *labels, const char *name, struct range range, bool hard, GError **error);

/* NULL if there is none. Valid until the next labels_set. */
const struct label *labels_find(const GArray *labels, const char *name);
const struct label *labels_at(const GArray *labels, logical_pe pe);
