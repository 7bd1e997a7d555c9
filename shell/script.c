#include "shell/script.h"

#include "pe/inputs.h"
#include "shell/command.h"
#include "shell/line.h"
#include "shell/output.h"
#include "shell/progress.h"

#include <errno.h>
#include <string.h>

enum { DEEPEST_SCRIPT = 64 };

/* Takes the error. */
static int refuse(struct session *session, const char *origin, GError *error)
{
    struct call call = {.session = session, .word = "", .origin = (char *)origin, .error = error};
    output_result(&call);
    int status = error->code;
    g_error_free(error);
    return status;
}

int script_run_line(struct session *session, const char *line, const char *origin)
{
    GError *error = NULL;
    g_autoptr(GArray) sentences = line_split(line, &error);
    if (!sentences)
        return refuse(session, origin, error);
    for (unsigned i = 0; i < sentences->len && !session->quitting; i++) {
        const struct sentence *sentence = &g_array_index(sentences, struct sentence, i);
        int status = session_run(session, call_new(session, sentence->words, sentence->background, origin));
        if (session->interrupted)
            return STATUS_INTERRUPTED;
        if (status && !sentence->may_fail)
            return status;
    }
    return 0;
}

/* A line ends with LF, CR LF or CR. False at the end of the stream. */
static bool read_line(FILE *stream, char line[LONGEST_LINE + 1], bool *is_text)
{
    size_t length = 0;
    int next;
    while ((next = getc(stream)) != EOF && next && next != '\n' && next != '\r' && length < LONGEST_LINE)
        line[length++] = (char)next;
    line[length] = '\0';
    *is_text = next == EOF || next == '\n' || next == '\r';
    int after = next == '\r' ? getc(stream) : '\n';
    if (after != '\n')
        ungetc(after, stream);
    return length || next != EOF;
}

int script_run_stream(struct session *session, FILE *stream, const char *name)
{
    g_autofree char *line = g_malloc(LONGEST_LINE + 1);
    int status = 0;
    bool is_text;
    for (int number = 1; !status && !session->quitting && read_line(stream, line, &is_text); number++) {
        g_autofree char *origin = g_strdup_printf("%s:%d", name, number);
        if (!is_text)
            return refuse(session, origin,
                          g_error_new(T3E_ERROR, ERROR_FAILED,
                                      "the line is not plain text, or is longer than %d bytes",
                                      LONGEST_LINE));
        const char *text = g_strchomp(line) + (g_str_has_prefix(line, "\uFEFF") ? 3 : 0);
        if (session->echo && !session->json)
            output_echo(text);
        status = script_run_line(session, text, origin);
    }
    return status;
}

int script_run_file(struct session *session, const char *path, GError **error)
{
    if (session->depth == DEEPEST_SCRIPT)
        return !fail(error, "scripts are nested more than %d deep; does %s run itself?", DEEPEST_SCRIPT,
                     path);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return !fail(error, "cannot read %s: %s", path, g_strerror(errno));
    input_note(path);
    session->depth++;
    int status = script_run_stream(session, stream, path);
    session->depth--;
    if (ferror(stream))
        status = !fail(error, "cannot read %s: %s", path, g_strerror(errno));
    fclose(stream);
    return status;
}
