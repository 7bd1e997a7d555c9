/* The readline console. */
#include "shell/console.h"

#include "pe/units.h"
#include "shell/output.h"
#include "shell/script.h"

#include <errno.h>
#include <locale.h>
#include <poll.h>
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

static void drop_line(void)
{
    current->interrupted = false;
    rl_replace_line("", 1);
    rl_crlf();
    rl_on_new_line();
    rl_redisplay();
}

/* False if a signal came first. Ctrl-C is held back but for the wait itself, or one that came just before it
 * would be seen only after the next key. */
static bool await_key(FILE *stream)
{
    sigset_t interrupt, before;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt, &before);
    bool is_ready =
        !rl_pending_signal() &&
        (ppoll(&(struct pollfd){fileno(stream), POLLIN}, 1, NULL, &before) >= 0 || errno != EINTR);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_ready && !rl_pending_signal();
}

/* Ctrl-C drops the line. A search is left first, by the key that readline has for that. */
static int read_key(FILE *stream)
{
    do {
        rl_check_signals();
        if (current->interrupted && RL_ISSTATE(RL_STATE_ISEARCH))
            return CTRL('G');
        if (current->interrupted)
            drop_line();
    } while (!await_key(stream));
    return rl_getc(stream);
}

static char *read_line(const struct session *session)
{
    const char *planned = session->machine_name ? session->machine_name : "sn6702";
    g_autofree char *name = g_path_get_basename(session->machine ? session->machine->name : planned);
    bool halted = session->machine && session->machine->state == MACHINE_HALTED;
    g_autofree char *prompt =
        g_strdup_printf("%s %s%s> ", name, duration_text(session->clock.now).text, halted ? " (halted)" : "");
    setlocale(LC_CTYPE, "");
    char *line = readline(prompt);
    setlocale(LC_CTYPE, "C");
    return line;
}

/* A paste arrives whole. Each line is saved before it runs, so that a hang-up loses none. */
static void run_lines(struct session *session, const char *text, const char *history)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    session->interrupted = false;
    for (char **line = lines; *line && !session->quitting && !session->interrupted; line++) {
        if (!**line)
            continue;
        add_history(*line);
        if (append_history(1, history) == ENOENT)
            write_history(history);
        script_run_line(session, *line, NULL);
    }
}

void console_run(struct session *session)
{
    current = session;
    rl_readline_name = "t3e";
    rl_outstream = session->json ? stderr : stdout;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = " \t;&";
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
        run_lines(session, line, history);
        free(line);
    }
    history_truncate_file(history, HISTORY_LINES);
}
