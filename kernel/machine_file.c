/* Lines are split here, because GKeyFile has no line numbers, no comments after a value and no "key: value".
 */
#include "kernel/machine_file.h"

#include "kernel/slurm/conf.h"
#include "pe/inputs.h"
#include "pe/units.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

struct reader {
    struct params *params;
    const char *origin; /* "FILE:LINE" */
    int line;
    char *section;
    GHashTable *lines; /* lower-case key -> the line that set it */
};

/* A comment opens a line or follows a space, outside a quoted value. */
static char *strip_comment(char *line)
{
    char *at = line + strcspn(line, "=:#;");
    if (*at == '=' || *at == ':') {
        at += 1 + strspn(at + 1, " \t");
        char *close = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        at = close ? close : at;
    }
    while (*at && !((*at == '#' || *at == ';') && (at == line || g_ascii_isspace(at[-1]))))
        at++;
    *at = '\0';
    return g_strstrip(line);
}

static char *unquote(char *value)
{
    size_t length = strlen(value);
    if (length < 2 || (*value != '"' && *value != '\'') || value[length - 1] != *value)
        return value;
    value[length - 1] = '\0';
    return g_strstrip(value + 1);
}

/* SECTION.KEY may stand in any section, and "node-bandwidth" is node_bandwidth. Labels stay as typed. */
static char *full_name(const struct reader *reader, const char *key)
{
    char *name = reader->section ? g_strconcat(reader->section, ".", key, NULL) : g_strdup(key);
    if (param_find(name))
        return name;
    const char *spellings[] = {name, key};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        char *plain = g_strdelimit(g_strdup(spellings[i]), "- ", '_');
        if (param_find(plain)) {
            g_free(name);
            return plain;
        }
        g_free(plain);
    }
    return name;
}

static bool set_key(struct reader *reader, const char *key, const char *value, GError **error)
{
    g_autofree char *name = full_name(reader, key);
    if (!strchr(name, '.'))
        return fail(error, "%s: '%.60s' needs a [section] above it", reader->origin, key);
    char *folded = g_ascii_strdown(name, -1);
    int earlier = GPOINTER_TO_INT(g_hash_table_lookup(reader->lines, folded));
    g_hash_table_insert(reader->lines, folded, GINT_TO_POINTER(reader->line));
    if (earlier && g_ascii_strcasecmp(params_text(reader->params, name), value) != 0)
        return fail(error, "%s: %s has another value on line %d; keep one of the two", reader->origin, name,
                    earlier);
    if (g_hash_table_size(reader->lines) > MACHINE_FILE_MOST_KEYS)
        return fail(error, "%s: a machine file may have at most %d keys", reader->origin,
                    MACHINE_FILE_MOST_KEYS);
    return params_set(reader->params, name, value, reader->origin, error);
}

static bool parse_line(struct reader *reader, char *line, GError **error)
{
    line = strip_comment(line);
    size_t length = strlen(line), key_length = strcspn(line, "=:");
    if (!length)
        return true;
    if (length > MACHINE_FILE_LONGEST_LINE)
        return fail(error, "%s: the line is longer than %d bytes", reader->origin, MACHINE_FILE_LONGEST_LINE);
    if (*line == '[' && line[length - 1] == ']') {
        g_free(reader->section);
        reader->section = g_strstrip(g_strndup(line + 1, length - 2));
        return true;
    }
    if (*line == '[' || !key_length || key_length == length)
        return fail(error, "%s: '%.60s' is neither [section] nor key = value; start a comment with #",
                    reader->origin, line);
    line[key_length] = '\0';
    return set_key(reader, g_strstrip(line), unquote(g_strstrip(line + key_length + 1)), error);
}

/* UTF-8 with plain line ends, and with ASCII for what word processors and web pages put in its place. */
static char *plain_text(const char *text, size_t bytes)
{
    static const char *const swaps[][2] = {{"\uFEFF", ""},   {"\r\n", "\n"},  {"\r", "\n"},
                                           {"\u00A0", " "},  {"\u2013", "-"}, {"\u201C", "\""},
                                           {"\u201D", "\""}, {"\u00D7", "x"}};
    g_autofree char *plain = g_utf8_make_valid(text, (gssize)bytes);
    for (size_t i = 0; i < G_N_ELEMENTS(swaps); i++) {
        g_auto(GStrv) pieces = g_strsplit(plain, swaps[i][0], -1);
        g_free(plain);
        plain = g_strjoinv(swaps[i][1], pieces);
    }
    return g_steal_pointer(&plain);
}

bool machine_file_parse(struct params *params, const char *text, size_t bytes, const char *source,
                        GError **error)
{
    if (bytes > MACHINE_FILE_MOST_BYTES)
        return fail(error, "%s is larger than the %s that a machine file may be", source,
                    size_text(MACHINE_FILE_MOST_BYTES).text);
    if (memchr(text, '\0', bytes))
        return fail(error, "%s is not plain text: save it as UTF-8", source);
    g_autofree char *plain = plain_text(text, bytes);
    if (slurm_conf_recognize(plain))
        return slurm_conf_parse(params, plain, source, error);
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct reader reader = {.params = params, .lines = lines};
    bool valid = true;
    for (char *rest = plain; valid && rest;) {
        g_autofree char *origin = g_strdup_printf("%s:%d", source, ++reader.line);
        reader.origin = origin;
        valid = parse_line(&reader, strsep(&rest, "\n"), error);
    }
    g_free(reader.section);
    return valid &&
           (g_hash_table_size(lines) || fail(error, "%s sets no key, so it is not a machine file", source));
}

/* Reads at most one byte past the limit, since a device or a pipe may never end. */
static bool read_file(struct params *params, const char *path, const char *source, GError **error)
{
    input_note(path);
    FILE *file = fopen(path, "rb");
    if (!file && errno == ENOENT)
        return fail(error,
                    "'%.200s' is neither a machine file nor a bundled machine such as sn6702 or t3e:64; "
                    "'machines' lists them",
                    source);
    if (!file)
        return fail(error, "cannot read %.200s: %s", source, g_strerror(errno));
    g_autofree char *text = g_malloc(MACHINE_FILE_MOST_BYTES + 1);
    size_t bytes = fread(text, 1, MACHINE_FILE_MOST_BYTES + 1, file);
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return fail(error, "cannot read %s: %s", source, g_strerror(cause));
    return machine_file_parse(params, text, bytes, source, error);
}

char *machine_file_bundled(const char *name, const char *folder)
{
    g_autofree char *lower = g_ascii_strdown(name, -1), *path = g_strdup_printf("%s/%s.ini", folder, lower);
    return !strchr(name, '/') && g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

static bool load(struct params *params, const char *name, const char *folder, GError **error)
{
    if (g_ascii_strncasecmp(name, "t3e:", strlen("t3e:")) == 0)
        return params_set(params, "pools.application", name + strlen("t3e:"), name, error);
    g_autofree char *bundled = machine_file_bundled(name, folder);
    return read_file(params, bundled ? bundled : name, name, error);
}

struct params *machine_file_load(const char *name, const char *folder, GError **error)
{
    struct params *params = params_new();
    if (!load(params, name, folder, error))
        g_clear_pointer(&params, params_free);
    return params;
}
