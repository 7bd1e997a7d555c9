#include "kernel/machine_file.h"

#include <string.h>

/* GKeyFile knows no line numbers, so it is given one line at a time. */
static bool parse_line(struct params *params, char *line, char **section, const char *origin, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *text = g_strconcat(*line == '[' ? "" : "[line]\n", line, NULL);
    if (!g_key_file_load_from_data(file, text, -1, G_KEY_FILE_NONE, NULL))
        return fail(error, "%s: '%.60s' is neither [section] nor key = value", origin, line);
    if (*line == '[') {
        g_free(*section);
        *section = g_strstrip(g_key_file_get_start_group(file));
        return true;
    }
    g_auto(GStrv) keys = g_key_file_get_keys(file, "line", NULL, NULL);
    if (!*keys || !*section)
        return fail(error, "%s: '%.60s' needs a [section] above it and a plain key", origin, line);
    g_autofree char *name = g_strconcat(*section, ".", *keys, NULL);
    g_autofree char *value = g_key_file_get_value(file, "line", *keys, NULL);
    return params_set(params, name, value, origin, error);
}

static char *strip_comment(char *line)
{
    for (char *at = line; *at; at++) {
        if ((*at == '#' || *at == ';') && (at == line || g_ascii_isspace(at[-1]))) {
            *at = '\0';
            break;
        }
    }
    return g_strstrip(line);
}

bool machine_file_parse(struct params *params, const char *text, size_t bytes, const char *source,
                        GError **error)
{
    if (memchr(text, '\0', bytes))
        return fail(error, "%s is not plain text: save it as UTF-8", source);
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)bytes), *section = NULL;
    g_auto(GStrv) lines =
        g_regex_split_simple("\r\n?|\n", valid + (g_str_has_prefix(valid, "\uFEFF") ? 3 : 0), 0, 0);
    for (int i = 0; lines[i]; i++) {
        g_autofree char *origin = g_strdup_printf("%s:%d", source, i + 1);
        char *line = strip_comment(lines[i]);
        if (*line && !parse_line(params, line, &section, origin, error))
            return false;
    }
    return section || fail(error, "%s has no [section] in it, so it is not a machine file", source);
}

static bool load(struct params *params, const char *name, const char *folder, GError **error)
{
    if (g_str_has_prefix(name, "t3e:"))
        return params_set(params, "pools.application", name + strlen("t3e:"), name, error);
    g_autofree char *bundled = g_strdup_printf("%s/%s.ini", folder, name), *text = NULL;
    bool is_bundled = !strchr(name, '/') && g_file_test(bundled, G_FILE_TEST_EXISTS);
    if (!is_bundled && !g_file_test(name, G_FILE_TEST_EXISTS))
        return fail(error, "'%s' is neither a machine file nor a bundled machine such as sn6702 or t3e:64",
                    name);
    size_t bytes;
    return g_file_get_contents(is_bundled ? bundled : name, &text, &bytes, error) &&
           machine_file_parse(params, text, bytes, name, error);
}

struct params *machine_file_load(const char *name, const char *folder, GError **error)
{
    struct params *params = params_new();
    if (!load(params, name, folder, error))
        g_clear_pointer(&params, params_free);
    return params;
}
