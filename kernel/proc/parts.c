#include "kernel/proc/parts.h"

static void clear_part(void *element)
{
    struct program_part *part = element;
    g_clear_pointer(&part->program, program_close);
    g_strfreev(part->arguments);
}

GArray *parts_new(void)
{
    GArray *parts = g_array_new(false, false, sizeof(struct program_part));
    g_array_set_clear_func(parts, clear_part);
    return parts;
}

struct program_part part_of_rank(const struct program_app *own, int32_t rank)
{
    for (unsigned i = own->later_parts ? own->later_parts->len : 0; i--;) {
        if (g_array_index(own->later_parts, struct program_part, i).first_rank <= rank)
            return g_array_index(own->later_parts, struct program_part, i);
    }
    return (struct program_part){own->program, own->arguments};
}
