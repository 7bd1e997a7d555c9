/* From --vary and the arguments to the list of runs. */
#include "shell/line.h"
#include "shell/output.h"
#include "shell/sweep/sweep.h"

#include <string.h>

static bool read_variable(struct sweep *sweep, GPtrArray *choices, const char *vary, char **arguments,
                          GError **error)
{
    g_auto(GStrv) halves = g_strsplit(vary, "=", 2);
    if (g_strv_length(halves) != 2 || !*halves[0] || !*halves[1] || strpbrk(halves[0], "{}"))
        return fail_usage(error, "--vary takes NAME=A,B,..., not '%s'", vary);
    g_autofree char *all = g_strjoinv(" ", arguments), *mark = g_strdup_printf("{%s}", halves[0]);
    if (!strstr(all, mark))
        return fail_usage(error, "%s is nowhere in the arguments, so varying it would change nothing", mark);
    if (g_ptr_array_find_with_equal_func(sweep->names, halves[0], g_str_equal, NULL))
        return fail_usage(error, "%s is varied twice", halves[0]);
    GPtrArray *values = sweep_values(halves[1], error);
    if (!values)
        return false;
    g_ptr_array_add(sweep->names, g_strdup(halves[0]));
    g_ptr_array_add(choices, values);
    return true;
}

/* In one pass, so that a value is never searched for names itself. */
static char *fill_word(const struct sweep *sweep, char **values, const char *word)
{
    GString *text = g_string_new(NULL);
    while (*word) {
        g_autofree char *name = *word == '{' ? g_strndup(word + 1, strcspn(word + 1, "}")) : NULL;
        unsigned index;
        if (name && word[strlen(name) + 1] &&
            g_ptr_array_find_with_equal_func(sweep->names, name, g_str_equal, &index)) {
            g_string_append(text, values[index]);
            word += strlen(name) + 2;
        } else {
            g_string_append_c(text, *word++);
        }
    }
    return g_string_free(text, false);
}

static void fill_sentence(const struct sweep *sweep, char **values, const struct sentence *sentence,
                          GString *text)
{
    g_string_append(text, sentence->may_fail ? "-" : "");
    for (char **word = sentence->words; *word; word++) {
        g_autofree char *filled = fill_word(sweep, values, *word), *quoted = g_shell_quote(filled);
        if (*filled || !**word)
            g_string_append_printf(text, "%s ", quoted);
    }
    g_string_append(text, sentence->background ? "& " : "; ");
}

/* The text of -c is split into words first, so that a value stays one word whatever it holds. */
static char *fill_commands(const struct sweep *sweep, char **values, const char *commands)
{
    GString *text = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(commands, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autoptr(GArray) sentences = line_split(*line, NULL);
        for (unsigned i = 0; sentences && i < sentences->len; i++)
            fill_sentence(sweep, values, &g_array_index(sentences, struct sentence, i), text);
        g_string_append_printf(text, "%s%s", sentences ? "" : *line, line[1] ? "\n" : "");
    }
    return g_string_free(text, false);
}

/* An argument that is left empty is dropped, so that an empty value can stand for "no such option". */
static char **fill_arguments(const struct sweep *sweep, char **values, char **arguments)
{
    g_autoptr(GStrvBuilder) filled = g_strv_builder_new();
    for (int i = 0; arguments[i]; i++) {
        const char *word = arguments[i];
        bool is_commands =
            i && (g_str_equal(arguments[i - 1], "-c") || g_str_equal(arguments[i - 1], "--command"));
        if (g_str_has_prefix(word, "--command=")) {
            g_strv_builder_add(filled, "-c");
            word += strlen("--command=");
            is_commands = true;
        }
        g_autofree char *text = (is_commands ? fill_commands : fill_word)(sweep, values, word);
        if (*text || !*word)
            g_strv_builder_add(filled, text);
    }
    return g_strv_builder_end(filled);
}

static void add_run(struct sweep *sweep, GPtrArray *choices, size_t number, char **arguments, json_t *known)
{
    struct run run = {.values = g_new0(char *, choices->len + 1)};
    for (unsigned i = choices->len; i--;) {
        const GPtrArray *values = choices->pdata[i];
        run.values[i] = g_strdup(values->pdata[number % values->len]);
        number /= values->len;
    }
    g_auto(GStrv) filled = fill_arguments(sweep, run.values, arguments);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    json_t *words = json_array();
    for (char **word = filled; *word; word++) {
        g_checksum_update(digest, (const guchar *)*word, (gssize)strlen(*word) + 1);
        json_array_append_new(words, json_text(*word));
    }
    g_autofree char *here = g_get_current_dir();
    run.folder = g_strdup_printf("%s/runs/%.16s", sweep->folder, g_checksum_get_string(digest));
    run.request = json_pack("{s:o, s:o, s:o}", "arguments", words, "directory", json_text(here), "inputs",
                            sweep_inputs(filled, known, &run.lacks_output));
    g_array_append_val(sweep->runs, run);
}

static void clear_run(void *data)
{
    struct run *run = data;
    g_strfreev(run->values);
    g_free(run->folder);
    json_decref(run->request);
}

bool sweep_plan(struct sweep *sweep, const char *folder, char **varies, char **arguments, GError **error)
{
    *sweep = (struct sweep){g_canonicalize_filename(folder, NULL), g_ptr_array_new_with_free_func(g_free),
                            g_array_new(false, false, sizeof(struct run)), g_strjoinv(" ", arguments)};
    g_array_set_clear_func(sweep->runs, clear_run);
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    size_t count = 1;
    for (; *varies; varies++) {
        if (!read_variable(sweep, choices, *varies, arguments, error))
            return false;
        count *= ((GPtrArray *)choices->pdata[choices->len - 1])->len;
        if (count > MOST_RUNS)
            return fail(error, "that is more than %d runs; split the sweep", MOST_RUNS);
    }
    json_t *known = json_object();
    for (size_t number = 0; number < count; number++)
        add_run(sweep, choices, number, arguments, known);
    json_decref(known);
    return true;
}

void sweep_clear(struct sweep *sweep)
{
    g_free(sweep->folder);
    g_free(sweep->arguments);
    g_clear_pointer(&sweep->names, g_ptr_array_unref);
    g_clear_pointer(&sweep->runs, g_array_unref);
}
