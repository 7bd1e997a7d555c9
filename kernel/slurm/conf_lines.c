#include "kernel/slurm/conf_lines.h"

#include "pe/inputs.h"
#include "pe/units.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_INCLUDES = 1000, MOST_DEPTH = 16, MOST_INCLUDED_BYTES = 16 << 20, MOST_PAIRS = 250000 };

struct reader {
    GPtrArray *lines;
    const char *cluster; /* for %c */
    int includes, depth, pairs;
    int64_t included_bytes;
};

static bool read_text(struct reader *reader, const char *text, const char *path, GError **error);

static void free_line(void *data)
{
    struct conf_line *line = data;
    g_free(line->origin);
    g_ptr_array_unref(line->keys);
    g_ptr_array_unref(line->values);
    g_free(line);
}

static bool include_file(struct reader *reader, const char *path, const char *origin, GError **error)
{
    g_autofree char *text = NULL;
    size_t bytes;
    struct stat status;
    if (++reader->includes > MOST_INCLUDES || reader->depth == MOST_DEPTH)
        return fail(error, "%s: too many files are included; does one include itself?", origin);
    input_note(path);
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    reader->included_bytes += is_file ? status.st_size : 0;
    if (reader->included_bytes > MOST_INCLUDED_BYTES)
        return fail(error, "%s: with %s, the included files hold more than %s", origin, path,
                    size_text(MOST_INCLUDED_BYTES).text);
    if (!is_file || !g_file_get_contents(path, &text, &bytes, NULL) || memchr(text, '\0', bytes))
        return fail(error, "%s: cannot read %s as a text file", origin, path);
    reader->depth++;
    bool sound = read_text(reader, text, path, error);
    reader->depth--;
    return sound;
}

/* A copy of a site's files is seldom in /etc/slurm, so a file that is not where it says is looked for beside
 * the one that names it. */
static bool include(struct reader *reader, const char *name, const char *parent, const char *origin,
                    GError **error)
{
    g_autoptr(GString) named = g_string_new(name);
    g_string_replace(named, "%c", reader->cluster ? reader->cluster : "%c", 0);
    g_string_replace(named, "\"", "", 0);
    g_autofree char *folder = g_path_get_dirname(parent), *base = g_path_get_basename(named->str);
    g_autofree char *beside = g_build_filename(folder, base, NULL);
    g_autofree char *path =
        g_path_is_absolute(named->str) ? g_strdup(named->str) : g_build_filename(folder, named->str, NULL);
    if (!strchr(base, '*'))
        return include_file(reader, g_file_test(path, G_FILE_TEST_EXISTS) ? path : beside, origin, error);
    glob_t found = {0};
    bool sound = glob(path, 0, NULL, &found) == 0 || fail(error, "%s: no file matches %s", origin, path);
    for (size_t i = 0; sound && i < found.gl_pathc; i++)
        sound = include_file(reader, found.gl_pathv[i], origin, error);
    globfree(&found);
    return sound;
}

static bool add_pairs(struct reader *reader, const char *at, const char *origin, GError **error)
{
    struct conf_line *line = g_new(struct conf_line, 1);
    *line = (struct conf_line){g_strdup(origin), g_ptr_array_new_with_free_func(g_free),
                               g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(reader->lines, line);
    while (*(at += strspn(at, " \t"))) {
        size_t length = strcspn(at, "= \t");
        const char *value = at + length + strspn(at + length, " \t");
        if (!length || *value++ != '=')
            return fail(error, "%s: '%.60s' is not KEY=VALUE", origin, at);
        if (++reader->pairs > MOST_PAIRS)
            return fail(
                error,
                "%s: there are more than %s of KEY=VALUE; a range such as n[1-100] needs only one line",
                origin, count_text(MOST_PAIRS).text);
        g_ptr_array_add(line->keys, g_strndup(at, length));
        const char *word = value + strspn(value, " \t");
        value = memchr(word, '=', strcspn(word, " \t")) && word > value ? value : word; /* "Key= Next=1" */
        const char *close = *value == '"' ? strchr(value + 1, '"') : NULL;
        at = close ? close + 1 : value + strcspn(value, " \t");
        g_ptr_array_add(line->values,
                        close ? g_strndup(value + 1, close - value - 1) : g_strndup(value, at - value));
    }
    if (g_ascii_strcasecmp(line->keys->pdata[0], "ClusterName") == 0)
        reader->cluster = line->values->pdata[0];
    return true;
}

static bool read_line(struct reader *reader, char *line, const char *path, int number, GError **error)
{
    g_autofree char *origin = g_strdup_printf("%s:%d", path, number);
    size_t length = strlen("include");
    if (g_ascii_strncasecmp(g_strstrip(line), "include", length) == 0 && g_ascii_isspace(line[length]))
        return include(reader, g_strchug(line + length), path, origin, error);
    return !*line || add_pairs(reader, line, origin, error);
}

static bool read_text(struct reader *reader, const char *text, const char *path, GError **error)
{
    g_autofree char *valid =
        g_utf8_make_valid(text + (g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0), -1);
    g_autoptr(GString) whole = g_string_new(NULL);
    char *rest = valid;
    for (int number = 1, first = 1; rest; number++) {
        char *line = strsep(&rest, "\n"), *comment = strchr(line, '#');
        while (comment && comment > line && comment[-1] == '\\')
            comment = strchr(comment + 1, '#');
        if (comment)
            *comment = '\0';
        bool goes_on = g_str_has_suffix(g_strchomp(line), "\\");
        g_string_append_len(whole, line, (gssize)strlen(line) - goes_on);
        if (goes_on && rest)
            continue;
        if (whole->len && !read_line(reader, whole->str, path, first, error))
            return false;
        g_string_truncate(whole, 0);
        first = number + 1;
    }
    return true;
}

GPtrArray *conf_lines_read(const char *text, const char *path, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(free_line);
    return read_text(&(struct reader){lines}, text, path, error) ? g_steal_pointer(&lines) : NULL;
}
