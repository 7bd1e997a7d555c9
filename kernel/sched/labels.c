#include "kernel/sched/labels.h"

#include "pe/names.h"
#include "pe/units.h"

#include <string.h>

PARAM(section, "labels.*", PARAM_TEXT, NULL, "FIRST-LAST, then 'hard' to shut out other work");

static void clear_label(void *label)
{
    ranges_clear(&((struct label *)label)->pes);
}

static bool read_label(GArray *labels, const char *name, const char *value, int32_t pool_size, GError **error)
{
    g_autofree char *text = g_ascii_strdown(value, -1);
    bool hard = g_str_has_suffix(text, "hard");
    if (hard)
        text[strlen(text) - strlen("hard")] = '\0';
    int64_t first, last;
    return !*text || (parse_range(text, pool_size - 1, &first, &last, error) &&
                      labels_set(labels, name, (struct range){(int32_t)first, (int32_t)(last - first + 1)},
                                 hard, error));
}

GArray *labels_new(const struct params *params, int32_t count, GError **error)
{
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(struct label));
    g_array_set_clear_func(labels, clear_label);
    g_autofree const char **keys = params_names(params, "labels.");
    for (const char **key = keys; *key; key++) {
        if (!read_label(labels, *key + strlen("labels."), params_text(params, *key), count, error)) {
            params_blame(params, *key, error);
            return NULL;
        }
    }
    return g_steal_pointer(&labels);
}

bool labels_set(GArray *labels, const char *name, struct range range, bool hard, GError **error)
{
    if (!*name || g_ascii_strcasecmp(name, "NUL_") == 0 || !g_utf8_validate(name, -1, NULL))
        return fail(error, "'%s' cannot be a label: a label is text, and NUL_ marks PEs that are down", name);
    for (unsigned i = labels->len; i--;) {
        struct label *label = &g_array_index(labels, struct label, i);
        ranges_remove(&label->pes, range);
        if (!label->pes.total)
            g_array_remove_index(labels, i);
    }
    if (g_str_equal(name, "-"))
        return true;
    if (!labels_find(labels, name))
        g_array_append_vals(labels, &(struct label){.name = name_intern(name)}, 1);
    struct label *label = (struct label *)labels_find(labels, name);
    ranges_add(&label->pes, range);
    label->hard = hard;
    return true;
}

const struct label *labels_find(const GArray *labels, const char *name)
{
    for (unsigned i = 0; i < labels->len; i++) {
        if (g_ascii_strcasecmp(g_array_index(labels, struct label, i).name, name) == 0)
            return &g_array_index(labels, struct label, i);
    }
    return NULL;
}

const struct label *labels_at(const GArray *labels, logical_pe pe)
{
    for (unsigned i = 0; i < labels->len; i++) {
        if (ranges_contain(&g_array_index(labels, struct label, i).pes, pe))
            return &g_array_index(labels, struct label, i);
    }
    return NULL;
}
