#include "shell/terminal.h"

#include "shell/journal/journal.h"
#include "shell/outfile.h"
#include "shell/output.h"
#include "shell/progress.h"

#include <unistd.h>

struct host_terminal {
    struct terminal terminal;
    struct session *session;
    struct outfile file;
};

static void write_text(struct terminal *terminal, int stream, const char *text, size_t bytes)
{
    struct host_terminal *host = OWNER(terminal, struct host_terminal, terminal);
    FILE *to = stream == 1 && host->file.stream     ? host->file.stream
               : stream == 2 || host->session->json ? stderr
                                                    : stdout;
    if (!bytes || (output_is_muted && to != host->file.stream))
        return;
    progress_clear();
    if (to == stderr)
        fflush(stdout);
    fwrite(text, 1, bytes, to);
}

/* Whole lines, so that how a pipe happens to be filled changes nothing. */
static size_t read_line(char *text, size_t bytes)
{
    size_t count = 0;
    progress_clear();
    if (isatty(STDIN_FILENO))
        fflush(stdout);
    clearerr(stdin);
    for (int character = 0; count < bytes && character != '\n' && (character = getc(stdin)) != EOF;)
        text[count++] = (char)character;
    return count;
}

static size_t read_text(struct terminal *terminal, char *text, size_t bytes)
{
    return journal_type(OWNER(terminal, struct host_terminal, terminal)->session, text, bytes, read_line);
}

static void close_terminal(struct terminal *terminal)
{
    g_autofree struct host_terminal *host = OWNER(terminal, struct host_terminal, terminal);
    g_autoptr(GError) error = NULL;
    if (host->file.stream && !outfile_commit(&host->file, &error)) {
        output_note("%s", error->message);
        host->session->lost_output = true;
    }
}

struct terminal *terminal_open(struct session *session, const char *path, const char *input, bool reads,
                               GError **error)
{
    struct host_terminal host = {
        {write_text, reads ? read_text : NULL, close_terminal, path || session->quiet, isatty(STDIN_FILENO)},
        session,
        {0}};
    if (path && !outfile_open(&host.file, path, input, error))
        return NULL;
    return g_memdup2(&host, sizeof host);
}
