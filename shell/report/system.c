#include "shell/report/sections.h"
json_t *report_system(G_GNUC_UNUSED const struct machine *machine)
{
    return NULL;
}
