#include "shell/line.h"

#include <string.h>

/* The first ';', '&' or comment outside quotes, or the end. */
static const char *find_end(const char *text)
{
    char quote = 0;
    bool word_start = true;
    for (; *text && (quote || !(*text == ';' || *text == '&' || (*text == '#' && word_start))); text++) {
        word_start = !quote && g_ascii_isspace(*text);
        if (*text == '\\' && quote != '\'' && text[1])
            text++;
        else if (quote ? *text == quote : *text == '\'' || *text == '"')
            quote = (char)(quote ? 0 : *text);
    }
    return text;
}

static void clear_sentence(void *sentence)
{
    g_strfreev(((struct sentence *)sentence)->words);
}

GArray *line_split(const char *line, GError **error)
{
    g_autoptr(GArray) sentences = g_array_new(false, false, sizeof(struct sentence));
    g_array_set_clear_func(sentences, clear_sentence);
    for (const char *end;; line = end + 1) {
        end = find_end(line);
        g_autofree char *text = g_strstrip(g_strndup(line, end - line));
        struct sentence sentence = {.background = *end == '&', .may_fail = *text == '-'};
        if (text[sentence.may_fail] &&
            !g_shell_parse_argv(text + sentence.may_fail, NULL, &sentence.words, NULL)) {
            (void)fail_usage(error, "a quote is not closed, or a backslash ends the line, in: %.60s", text);
            return NULL;
        }
        if (sentence.words)
            g_array_append_val(sentences, sentence);
        if (*end == '&' && end[1] == '&') {
            (void)fail_usage(error,
                             "there is no '&&': write ';', since a script stops at the first failure anyway");
            return NULL;
        }
        if (!*end || *end == '#')
            return g_steal_pointer(&sentences);
    }
}
