/* The readline console. */
#include "shell/console.h"

#include "pe/units.h"
#include "shell/output.h"
#include "shell/script.h"

#include <readline/history.h>
#include <readline/readline.h>

enum { HISTORY_LINES = 1000 };

/* readline's hooks carry no context. */
static struct session *current;

static char *next_match(const char *text, int state)
{
    static char **matches;
    static int next;
    if (!state) {
        g_autofree char *before = g_strndup(rl_line_buffer, rl_point - strlen(text));
        const char *start = before + strlen(before);
        while (start > before && !strchr(";&", start[-1]))
            start--;
        g_autofree char *line = g_strconcat(start + strspn(start, " -"), text, NULL);
        g_auto(GStrv) words = g_regex_split_simple(" +", *line ? line : " ", 0, 0);
        bool files = false;
        if (words[1] && !g_str_equal(words[0], "replay"))
            session_boot(current, 0, NULL);
        g_strfreev(matches);
        matches = completions(current, words + !*line, &files);
        next = 0;
        rl_attempted_completion_over = !files;
    }
    return matches && matches[next] ? strdup(matches[next++]) : NULL;
}

static char **complete(const char *text, G_GNUC_UNUSED int start, G_GNUC_UNUSED int end)
{
    return rl_completion_matches(text, next_match);
}

static int drop_line(void)
{
    if (!current->interrupted)
        return 0;
    current->interrupted = false;
    rl_replace_line("", 1);
    rl_crlf();
    rl_on_new_line();
    rl_redisplay();
    return 0;
}

/* readline calls its hook only for a signal that comes while it waits for a key. */
static int read_key(FILE *stream)
{
    rl_check_signals();
    drop_line();
    return rl_getc(stream);
}

static char *read_line(const struct session *session)
{
    const char *planned = session->machine_name ? session->machine_name : "sn6702";
    g_autofree char *name = g_path_get_basename(session->machine ? session->machine->name : planned);
    bool halted = session->machine && session->machine->state == MACHINE_HALTED;
    g_autofree char *prompt =
        g_strdup_printf("%s %s%s> ", name, duration_text(session->clock.now).text, halted ? " (halted)" : "");
    return readline(prompt);
}

void console_run(struct session *session)
{
    current = session;
    rl_readline_name = "t3e";
    rl_outstream = session->json ? stderr : stdout;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = " \t;&";
    rl_signal_event_hook = drop_line;
    rl_getc_function = read_key;
    g_autofree char *history = g_build_filename(g_get_home_dir(), ".t3e_history", NULL);
    stifle_history(HISTORY_LINES);
    read_history(history);
    fprintf(rl_outstream,
            "This is t3e " T3E_VERSION ". 'help' lists the commands, Tab completes, and Ctrl-D leaves.\n");
    while (!session->quitting) {
        session->interrupted = false;
        char *line = read_line(session);
        if (!line)
            break;
        if (*line)
            add_history(line);
        session->interrupted = false;
        script_run_line(session, line, NULL);
        free(line);
    }
    write_history(history);
}
