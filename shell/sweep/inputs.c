/* Which files a run reads: any word that names one, unless it follows an option or command that writes. */
#include "shell/line.h"
#include "shell/sweep/sweep.h"

#include <string.h>

static void scan_words(char **words, json_t *inputs, json_t *known);

static void scan_commands(const char *text, json_t *inputs, json_t *known)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autoptr(GArray) sentences = line_split(*line, NULL);
        for (unsigned i = 0; sentences && i < sentences->len; i++)
            scan_words(g_array_index(sentences, struct sentence, i).words, inputs, known);
    }
}

static bool is_among(const char *word, const char *const *choices)
{
    return word && g_strv_contains(choices, word);
}

static void add_file(const char *path, bool is_script, json_t *inputs, json_t *known)
{
    if (json_object_get(inputs, path) || !g_utf8_validate(path, -1, NULL) ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file)
        return;
    const char *contents = g_mapped_file_get_contents(file);
    if (!json_object_get(known, path)) {
        g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)contents,
                                                              g_mapped_file_get_length(file));
        json_object_set_new(known, path, json_string(digest));
    }
    json_object_set(inputs, path, json_object_get(known, path));
    g_autofree char *text = is_script ? g_strndup(contents, g_mapped_file_get_length(file)) : NULL;
    if (text)
        scan_commands(text, inputs, known);
}

static void scan_words(char **words, json_t *inputs, json_t *known)
{
    for (int i = 0; words[i]; i++) {
        const char *equals = *words[i] == '-' ? strchr(words[i], '=') : NULL,
                   *word = equals ? equals + 1 : words[i];
        g_autofree char *before =
            equals ? g_strndup(words[i], equals - words[i]) : g_strdup(i ? words[i - 1] : NULL);
        if (is_among(before, (const char *[]){"-c", "--command", NULL}))
            scan_commands(word, inputs, known);
        else if (!is_among(before, (const char *[]){"-o", "--output", "--trace", "report", NULL}))
            add_file(word, is_among(before, (const char *[]){"-f", "--file", "source", NULL}), inputs, known);
    }
}

json_t *sweep_inputs(char **arguments, json_t *known)
{
    json_t *inputs = json_object();
    scan_words(arguments, inputs, known);
    return inputs;
}
