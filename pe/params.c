#include "pe/params.h"

#include "pe/units.h"

#include <string.h>

TABLE_DECLARE(params, struct param);

struct params {
    GTree *values; /* name -> struct value */
};

struct value {
    char *text, *origin;
    int64_t integer;
    double number;
};

static void value_free(void *data)
{
    struct value *value = data;
    g_free(value->text);
    g_free(value->origin);
    g_free(value);
}

static int compare_names(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return g_ascii_strcasecmp(a, b);
}

static bool is_open_section(const struct param *param)
{
    return g_str_has_suffix(param->name, ".*");
}

struct params *params_new(void)
{
    struct params *params = g_new(struct params, 1);
    params->values = g_tree_new_full(compare_names, NULL, g_free, value_free);
    TABLE_EACH (params, struct param, row) {
        if (!is_open_section(*row) && !params_set(params, (*row)->name, (*row)->initial, NULL, NULL))
            g_error("the default of %s is out of its own bounds", (*row)->name);
    }
    return params;
}

void params_free(struct params *params)
{
    g_tree_destroy(params->values);
    g_free(params);
}

const struct param *param_find(const char *name)
{
    const struct param *section = NULL;
    TABLE_EACH (params, struct param, row) {
        size_t stem = strlen((*row)->name) - 1;
        if (!is_open_section(*row) && g_ascii_strcasecmp(name, (*row)->name) == 0)
            return *row;
        if (is_open_section(*row) && g_ascii_strncasecmp(name, (*row)->name, stem) == 0 && name[stem])
            section = *row;
    }
    return section;
}

int choice_index(const char *choices, const char *word)
{
    g_auto(GStrv) names = g_strsplit(choices, "|", -1);
    for (int i = 0; names[i]; i++) {
        if (g_ascii_strcasecmp(names[i], word) == 0)
            return i;
    }
    return -1;
}

char *choice_name(const char *choices, int index)
{
    g_auto(GStrv) names = g_strsplit(choices, "|", -1);
    return g_strdup(names[index]);
}

static bool parse_choice(const struct param *param, struct value *value, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(param->choices, "|", -1);
    int index = choice_index(param->choices, value->text);
    if (index >= 0) {
        g_free(value->text);
        value->text = g_strdup(choices[index]);
        return true;
    }
    g_autofree char *list = g_strjoinv(", ", choices);
    return fail(error, "'%s' is not one of %s", value->text, list);
}

static bool check_bounds(const struct param *param, const struct value *value, int64_t most,
                         struct short_text (*text)(int64_t), GError **error)
{
    most = param->most ? param->most : most;
    if (value->integer >= param->least && value->integer <= most)
        return true;
    return fail(error, "%s is not from %s to %s", value->text, text(param->least).text, text(most).text);
}

static bool parse_value(const struct param *param, struct value *value, GError **error)
{
    int64_t most = param->most ? param->most : INT32_MAX;
    value->integer = PARAM_AUTO;
    value->number = PARAM_AUTO;
    if (g_strcmp0(param->initial, "auto") == 0 && g_ascii_strcasecmp(value->text, "auto") == 0) {
        g_strlcpy(value->text, "auto", sizeof "auto");
        return true;
    }
    switch (param->type) {
    case PARAM_INTEGER:
        return parse_integer(value->text, param->least, most, &value->integer, error);
    case PARAM_NUMBER:
        return parse_number(value->text, (double)param->least, (double)most, &value->number, error);
    case PARAM_DURATION:
        return parse_duration(value->text, &value->integer, error) &&
               check_bounds(param, value, 30 * DAY, duration_text, error);
    case PARAM_SIZE:
        return parse_size(value->text, &value->integer, error) &&
               check_bounds(param, value, INT64_C(1) << 40, size_text, error);
    case PARAM_CHOICE:
        return parse_choice(param, value, error);
    default:
        return true;
    }
}

bool params_set(struct params *params, const char *name, const char *text, const char *origin, GError **error)
{
    const struct param *param = param_find(name);
    if (!param) {
        g_autofree const char **names = params_names(params, "");
        g_autofree char *hint = did_you_mean(name, names);
        return fail(error, "%s: unknown key '%s'%s", origin, name, hint);
    }
    struct value *value = g_new(struct value, 1);
    *value = (struct value){.text = g_strdup(text), .origin = g_strdup(origin)};
    if (!parse_value(param, value, error)) {
        value_free(value);
        g_prefix_error(error, "%s: %s: ", origin, name);
        return false;
    }
    int stem = (int)strlen(param->name) - is_open_section(param);
    char *key = g_strdup_printf("%.*s%s", stem, param->name, name + stem);
    g_tree_replace(params->values, key, value);
    return true;
}

static const struct value *lookup(const struct params *params, const char *name)
{
    const struct value *value = g_tree_lookup(params->values, name);
    if (!value)
        g_error("parameter %s is not declared", name);
    return value;
}

const char *params_text(const struct params *params, const char *name)
{
    return lookup(params, name)->text;
}

int64_t params_integer(const struct params *params, const char *name)
{
    return lookup(params, name)->integer;
}

double params_number(const struct params *params, const char *name)
{
    return lookup(params, name)->number;
}

bool params_is(const struct params *params, const char *name, const char *text)
{
    return g_str_equal(params_text(params, name), text);
}

bool params_blame(const struct params *params, const char *name, GError **error)
{
    const char *origin = lookup(params, name)->origin;
    g_prefix_error(error, "%s%s%s: ", origin ? origin : "", origin ? ": " : "", name);
    return false;
}

const char **params_names(const struct params *params, const char *prefix)
{
    const char **names = g_new0(const char *, g_tree_nnodes(params->values) + 1), **next = names;
    for (GTreeNode *node = g_tree_node_first(params->values); node; node = g_tree_node_next(node)) {
        if (g_str_has_prefix(g_tree_node_key(node), prefix))
            *next++ = g_tree_node_key(node);
    }
    return names;
}
