#include "shell/output.h"

#include "shell/progress.h"

#include <string.h>
#include <unistd.h>

bool output_is_muted;

bool output_has_colour(void)
{
    static int answer = -1;
    if (answer < 0) {
        const char *refusal = g_getenv("NO_COLOR");
        answer = isatty(STDOUT_FILENO) && !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    }
    return answer;
}

json_t *json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return text ? json_string(valid) : json_null();
}

/* Users' text, such as a job's name, must not steer the terminal. */
static char *without_controls(const char *text, const char *kept)
{
    char *plain = g_strdup(text);
    for (unsigned char *at = (unsigned char *)plain; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            at[0] = at[1] = '?';
        else if (g_ascii_iscntrl(*at) && !strchr(kept, *at))
            *at = '?';
    }
    return plain;
}

void output_wrapped(FILE *stream, const char *given, int at, int indent)
{
    g_autofree char *plain = without_controls(given, "\n\t");
    const char *text = plain;
    for (bool first = true; *text; first = false) {
        int spaces = (int)strspn(text, " "), length = spaces + (int)strcspn(text + spaces, " \n");
        if (!first && at + length > SCREEN_COLUMNS && length > spaces) {
            at = fprintf(stream, "\n%*s", indent, "") - 1;
            text += spaces;
            length -= spaces;
        }
        at += fprintf(stream, "%.*s", length, text);
        text += length;
        if (*text == '\n') {
            fputc(*text++, stream);
            at = 0;
        }
    }
    fputc('\n', stream);
}

void output_column(const char *given, int width)
{
    g_autofree char *text = without_controls(given, "");
    int length = (int)g_utf8_strlen(text, -1);
    if (length > width)
        printf("%.*s+", (int)(g_utf8_offset_to_pointer(text, width - 1) - text), text);
    else
        printf("%s%*s", text, width - length, "");
}

/* Only a terminal gets broken lines, so that a sentence in a file can be searched for. */
void output_note(const char *format, ...)
{
    if (output_is_muted)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *given = g_strdup_vprintf(format, arguments), *text = without_controls(given, "\n\t");
    va_end(arguments);
    progress_clear();
    fflush(stdout);
    if (isatty(STDERR_FILENO))
        output_wrapped(stderr, text, fprintf(stderr, "t3e: "), (int)strlen("t3e: "));
    else
        fprintf(stderr, "t3e: %s\n", text);
}

void output_echo(const char *line)
{
    if (output_is_muted)
        return;
    if (*line && *line != '#')
        printf("%st3e> %s%s\n", STYLE("1"), line, STYLE("0"));
    else
        printf("%s%s%s\n", STYLE("36"), line, STYLE("0"));
}

static void print_json(const struct call *call, const char *error)
{
    json_t *line = json_pack("{s:o, s:b, s:I}", "command", json_text(call->word), "ok", !error, "time_ns",
                             (json_int_t)call->session->clock.now);
    if (error)
        json_object_set_new(line, "error", json_text(error));
    json_object_update_missing(line, call->result);
    json_dumpf(line, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(line);
}

void output_result(const struct call *call)
{
    if (output_is_muted)
        return;
    progress_clear();
    g_autofree char *error = NULL;
    if (call->error)
        error = g_strconcat(call->origin ? call->origin : "", call->origin ? ": " : "", call->error->message,
                            NULL);
    bool only_a_status = call->session->quiet && g_str_equal(get_text(call->result, "state"), "exited");
    if (call->session->json)
        print_json(call, error);
    else if (!error && call->command->show && !call->session->quiet)
        call->command->show(call, call->result);
    if (error && !only_a_status)
        output_note("%s", error);
    fflush(stdout);
}

void show_message(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    if (*get_text(result, "message"))
        output_wrapped(stdout, get_text(result, "message"), 0, 0);
}

void set_message(struct call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_object_set_new(call->result, "message", json_text(text));
}
