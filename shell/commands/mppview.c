/* mppview: the torus, plane by plane. */
#include "shell/output.h"
#include "shell/pe_map.h"

#include <string.h>

static bool run(struct call *call, G_GNUC_UNUSED GError **error)
{
    add_pe_map(call->result, call->session->machine);
    return true;
}

static char glyph(const json_t *pe)
{
    if (g_str_equal(get_text(pe, "state"), "down"))
        return 'X';
    if (get_integer(pe, "apid"))
        return (char)('0' + get_integer(pe, "apid") % 10);
    return (char)(*get_text(pe, "role") == 'a' ? '.' : *get_text(pe, "role"));
}

static void show(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *pes = json_object_get(result, "pes"), *pe;
    long long width = 0, height = 0, depth = 0;
    size_t i;
    json_array_foreach (pes, i, pe) {
        width = MAX(width, get_integer(pe, "x") + 1);
        height = MAX(height, get_integer(pe, "y") + 1);
        depth = MAX(depth, get_integer(pe, "z") + 1);
    }
    g_autofree char *cells = g_strnfill(width * height * depth, ' ');
    json_array_foreach (pes, i, pe)
        cells[(get_integer(pe, "z") * height + get_integer(pe, "y")) * width + get_integer(pe, "x")] =
            glyph(pe);
    long long across = MAX(1, (SCREEN_COLUMNS + 1) / (width + 1));
    for (long long first = 0; first < depth; first += across) {
        for (long long y = -1; y < height; y++, putchar('\n')) {
            for (long long z = first; z < MIN(depth, first + across); z++) {
                if (y < 0)
                    printf("%sz=%-*lld", z > first ? " " : "", (int)width - 2, z);
                else
                    printf("%s%.*s", z > first ? " " : "", (int)width, cells + (z * height + y) * width);
            }
        }
    }
    puts(". free  0-9 apid's last digit  c command  o OS  X down");
}

COMMAND(mppview, "mppview", NULL, "Machine", "A picture of the torus, plane by plane", .run = run,
        .show = show);
