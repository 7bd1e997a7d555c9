/* Which files a run reads and writes. A word after an option or command that writes is an output, and any
 * other word that names a file is an input. */
#include "shell/line.h"
#include "shell/sweep/sweep.h"

#include <string.h>

struct files {
    json_t *inputs, *known;
    bool lacks_output;
};

static void scan_words(char **words, struct files *files);

static void scan_commands(const char *text, struct files *files)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autoptr(GArray) sentences = line_split(*line, NULL);
        for (unsigned i = 0; sentences && i < sentences->len; i++)
            scan_words(g_array_index(sentences, struct sentence, i).words, files);
    }
}

static bool is_among(const char *word, const char *const *choices)
{
    return word && g_strv_contains(choices, word);
}

static void add_file(const char *path, bool is_script, struct files *files)
{
    if (json_object_get(files->inputs, path) || !g_utf8_validate(path, -1, NULL) ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file)
        return;
    const char *contents = g_mapped_file_get_contents(file);
    if (!json_object_get(files->known, path)) {
        g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)contents,
                                                              g_mapped_file_get_length(file));
        json_object_set_new(files->known, path, json_string(digest));
    }
    json_object_set(files->inputs, path, json_object_get(files->known, path));
    g_autofree char *text = is_script ? g_strndup(contents, g_mapped_file_get_length(file)) : NULL;
    if (text)
        scan_commands(text, files);
}

static void scan_words(char **words, struct files *files)
{
    for (int i = 0; words[i]; i++) {
        const char *equals = *words[i] == '-' ? strchr(words[i], '=') : NULL,
                   *word = equals ? equals + 1 : words[i];
        g_autofree char *before =
            equals ? g_strndup(words[i], equals - words[i]) : g_strdup(i ? words[i - 1] : NULL);
        if (is_among(before, (const char *[]){"-c", "--command", NULL}))
            scan_commands(word, files);
        else if (is_among(before, (const char *[]){"-o", "--output", "--trace", "report", NULL}))
            files->lacks_output |= *word != '-' && !g_file_test(word, G_FILE_TEST_EXISTS);
        else
            add_file(word, is_among(before, (const char *[]){"-f", "--file", "source", NULL}), files);
    }
}

json_t *sweep_inputs(char **arguments, json_t *known, bool *lacks_output)
{
    struct files files = {json_object(), known};
    scan_words(arguments, &files);
    *lacks_output = files.lacks_output;
    return files.inputs;
}
