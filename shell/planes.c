#include "shell/planes.h"

#include "shell/output.h"

#include <string.h>

enum { GREY = 244, RED = 160, AMBER = 214, MOST_IN_LEGEND = 9, MOST_LINKS_NAMED = 6 };

struct cell {
    char glyph;
    uint8_t colour; /* of xterm's 256 */
};

struct drawing {
    GString *out;
    bool colour;
    const char *by;
    GPtrArray *labels;
    int size[3], column;
    struct cell *cells;
};

static const struct cell free_pe = {'.', GREY}, command_pe = {'c', 37}, spare_pe = {'s', 30},
                         os_pe = {'o', 170}, app_pe = {'a', 33}, dead_pe = {'X', RED},
                         link_end = {'!', AMBER};

static struct cell lettered(long long number)
{
    static const uint8_t colours[] = {33, 34, 208, 135, 44, 178, 205, 70, 69, 173, 99};
    return (struct cell){(char)('A' + number % ('X' - 'A')), colours[number % sizeof colours]};
}

static struct cell heat(double load)
{
    static const uint8_t colours[] = {GREY, 27, 33, 38, 36, 70, 142, 178, 208, 202};
    int tenth = CLAMP((int)(load * 10), 0, 9);
    return load < 0.005 ? free_pe : (struct cell){(char)('0' + tenth), colours[tenth]};
}

static struct cell cell_of(struct drawing *drawing, const json_t *pe)
{
    const char *role = get_text(pe, "role"), *label = get_text(pe, "label");
    unsigned index = drawing->labels->len;
    if (g_str_equal(get_text(pe, "state"), "down"))
        return dead_pe;
    if (g_str_equal(drawing->by, "load"))
        return heat(get_number(pe, "load"));
    if (g_str_equal(drawing->by, "app") && get_integer(pe, "apid"))
        return lettered(get_integer(pe, "apid") - 1);
    if (g_str_equal(drawing->by, "label") && *label) {
        if (!g_ptr_array_find_with_equal_func(drawing->labels, label, g_str_equal, &index))
            g_ptr_array_add(drawing->labels, (char *)label);
        return lettered(MIN(index, drawing->labels->len - 1));
    }
    if (g_str_equal(role, "app"))
        return g_str_equal(drawing->by, "role") ? app_pe : free_pe;
    return g_str_equal(role, "os")                      ? os_pe
           : json_is_true(json_object_get(pe, "spare")) ? spare_pe
                                                        : command_pe;
}

static struct cell *cell_at(const struct drawing *drawing, long long x, long long y, long long z)
{
    return &drawing->cells[(z * drawing->size[1] + y) * drawing->size[0] + x];
}

static struct cell *cell_for(const struct drawing *drawing, const json_t *pe)
{
    return cell_at(drawing, get_integer(pe, "x"), get_integer(pe, "y"), get_integer(pe, "z"));
}

static void fill(struct drawing *drawing, const json_t *picture)
{
    const json_t *pes = json_object_get(picture, "pes"), *item;
    size_t i;
    json_array_foreach (pes, i, item) {
        for (int d = 0; d < 3; d++)
            drawing->size[d] =
                MAX(drawing->size[d], (int)get_integer(item, (char[]){(char)('x' + d), 0}) + 1);
    }
    drawing->cells = g_new0(struct cell, (size_t)drawing->size[0] * drawing->size[1] * drawing->size[2]);
    json_array_foreach (pes, i, item)
        *cell_for(drawing, item) = cell_of(drawing, item);
    json_array_foreach (json_object_get(picture, "dead_links"), i, item) {
        for (int end = 0; end < 2; end++) {
            const json_t *number = json_object_get(item, end ? "to" : "from");
            struct cell *cell = json_is_integer(number)
                                    ? cell_for(drawing, json_array_get(pes, json_integer_value(number)))
                                    : NULL;
            if (cell && cell->glyph != dead_pe.glyph)
                *cell = link_end;
        }
    }
}

static void put(struct drawing *drawing, struct cell cell)
{
    bool alarm = cell.glyph == dead_pe.glyph || cell.glyph == link_end.glyph;
    if (drawing->colour && cell.glyph)
        g_string_append_printf(drawing->out, "\033[%s38;5;%dm%c\033[0m", alarm ? "1;7;" : "", cell.colour,
                               cell.glyph);
    else
        g_string_append_c(drawing->out, cell.glyph ? cell.glyph : ' ');
}

static void end_line(struct drawing *drawing)
{
    GString *out = drawing->out;
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
    drawing->column = 0;
}

/* A plane, or a screen's width of one. */
struct panel {
    int z, left, width, height;
    char title[32];
};

static GArray *cut_panels(const struct drawing *drawing)
{
    GArray *panels = g_array_new(false, false, sizeof(struct panel));
    for (int z = 0; z < drawing->size[2]; z++) {
        for (int left = 0; left < drawing->size[0]; left += SCREEN_COLUMNS) {
            struct panel panel = {z, left};
            int title = g_snprintf(panel.title, sizeof panel.title, left ? "z=%d x=%d-" : "z=%d", z, left);
            for (int y = 0; y < drawing->size[1]; y++) {
                for (int x = left; x < MIN(drawing->size[0], left + SCREEN_COLUMNS); x++) {
                    if (cell_at(drawing, x, y, z)->glyph) {
                        panel.width = MAX(MAX(panel.width, title), x - left + 1);
                        panel.height = y + 1;
                    }
                }
            }
            if (panel.height)
                g_array_append_val(panels, panel);
        }
    }
    return panels;
}

/* Draws as many as fit side by side, and returns how many. */
static unsigned draw_band(struct drawing *drawing, const struct panel *panels, unsigned most)
{
    unsigned count = 0;
    int height = 0;
    for (int used = 0; count < most && used + panels[count].width <= SCREEN_COLUMNS; count++) {
        used += panels[count].width + 1;
        height = MAX(height, panels[count].height);
        g_string_append_printf(drawing->out, "%-*s ", panels[count].width, panels[count].title);
    }
    end_line(drawing);
    for (int y = 0; y < height; y++) {
        for (const struct panel *panel = panels; panel < panels + count; panel++) {
            for (int x = panel->left; x <= panel->left + panel->width; x++) {
                bool inside = x < MIN(drawing->size[0], panel->left + panel->width);
                put(drawing, inside ? *cell_at(drawing, x, y, panel->z) : (struct cell){0});
            }
        }
        end_line(drawing);
    }
    return count;
}

G_GNUC_PRINTF(3, 4) static void explain(struct drawing *drawing, struct cell cell, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    int length = (int)strlen(text) + (cell.glyph ? 2 : 0);
    if (drawing->column + length > SCREEN_COLUMNS)
        end_line(drawing);
    if (cell.glyph)
        put(drawing, cell);
    g_string_append_printf(drawing->out, "%s%s  ", cell.glyph ? " " : "", text);
    drawing->column += length + 2;
}

static void draw_legend(struct drawing *drawing, const json_t *picture)
{
    const json_t *apps = json_object_get(picture, "apps"), *links = json_object_get(picture, "dead_links");
    if (g_str_equal(drawing->by, "load")) {
        explain(drawing, free_pe, "idle");
        for (int tenth = 0; tenth < 10; tenth += 3)
            explain(drawing, heat(tenth / 10.0 + 0.05), "%d-%d%% busy", 10 * tenth, 10 * tenth + 10);
    } else {
        bool roles = g_str_equal(drawing->by, "role");
        explain(drawing, roles ? app_pe : free_pe,
                roles                             ? "application"
                : g_str_equal(drawing->by, "app") ? "free"
                                                  : "no label");
        explain(drawing, command_pe, "command");
        explain(drawing, spare_pe, "hot spare");
        explain(drawing, os_pe, "OS");
    }
    explain(drawing, dead_pe, "down");
    explain(drawing, (struct cell){0}, "(x across, y down)");
    for (unsigned i = 0; i < drawing->labels->len; i++)
        explain(drawing, lettered(i), "%s", (char *)drawing->labels->pdata[i]);
    for (size_t i = 0; g_str_equal(drawing->by, "app") && i < MIN(json_array_size(apps), MOST_IN_LEGEND);
         i++) {
        const json_t *app = json_array_get(apps, i);
        explain(drawing, lettered(get_integer(app, "apid") - 1), "%lld %s (%lld)", get_integer(app, "apid"),
                get_text(app, "name"), get_integer(app, "size"));
    }
    if (g_str_equal(drawing->by, "app") && json_array_size(apps) > MOST_IN_LEGEND)
        explain(drawing, (struct cell){0}, "and %zu more", json_array_size(apps) - MOST_IN_LEGEND);
    for (size_t i = 0; i < MIN(json_array_size(links), MOST_LINKS_NAMED); i++)
        explain(drawing, link_end, "dead link %s", get_text(json_array_get(links, i), "name"));
    if (json_array_size(links) > MOST_LINKS_NAMED)
        explain(drawing, link_end, "%zu more dead links", json_array_size(links) - MOST_LINKS_NAMED);
    end_line(drawing);
}

void planes_draw(GString *out, const json_t *picture, bool colour)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    struct drawing drawing = {out, colour, get_text(picture, "by"), labels, {1, 1, 1}};
    fill(&drawing, picture);
    g_autoptr(GArray) panels = cut_panels(&drawing);
    for (unsigned done = 0; done < panels->len;)
        done += draw_band(&drawing, &g_array_index(panels, struct panel, done), panels->len - done);
    draw_legend(&drawing, picture);
    g_free(drawing.cells);
}
