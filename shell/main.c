/* t3e's command line. */
#include "pe/inputs.h"
#include "pe/threads.h"
#include "pe/units.h"
#include "shell/command.h"
#include "shell/console.h"
#include "shell/output.h"
#include "shell/paths.h"
#include "shell/script.h"

#include <errno.h>
#include <locale.h>
#include <unistd.h>

struct arguments {
    char *machine, *seed, *loops, *threads, *line, *script, *trace, *trace_limit, **overrides, **words;
    gboolean json, quiet, interactive, echo, version, shims, complete;
};

static bool parse_arguments(struct arguments *given, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"machine", 'm', 0, G_OPTION_ARG_FILENAME, &given->machine,
         "sn6702, t3e:N, auto, another name or a file", "NAME"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->overrides, "Override a key of the machine file",
         "SECTION.KEY=VALUE"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &given->seed, "Seed every random choice (default 1)", "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &given->json, "Print one JSON object for each command", NULL},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &given->trace, "Write a Chrome trace, which Perfetto opens",
         "FILE"},
        {"trace-limit", 0, 0, G_OPTION_ARG_FILENAME, &given->trace_limit,
         "Stop tracing at this size (default 256M)", "SIZE"},
        {"complete", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &given->complete, NULL, NULL},
        {"loops", 0, 0, G_OPTION_ARG_FILENAME, &given->loops, "Open at most N libuv loops", "N"},
        {"threads", 0, 0, G_OPTION_ARG_FILENAME, &given->threads,
         "Compute on N host threads (default one a core)", "N"},
        {"command", 'c', 0, G_OPTION_ARG_FILENAME, &given->line, "Run these commands", "'CMD; CMD'"},
        {"file", 'f', 0, G_OPTION_ARG_FILENAME, &given->script, "Run this script", "SCRIPT"},
        {"interactive", 'i', 0, G_OPTION_ARG_NONE, &given->interactive,
         "Then stay at the console, on a terminal", NULL},
        {"echo", 0, 0, G_OPTION_ARG_NONE, &given->echo, "Show each line of a script as it runs", NULL},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &given->quiet, "Print only programs' output and errors", NULL},
        {"shims", 0, 0, G_OPTION_ARG_NONE, &given->shims, "Print the folder of mpicc, mpiexec and the rest",
         NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &given->version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[COMMAND [ARGS]]");
    g_option_context_set_summary(
        context, "Emulates a Cray T3E and its operating system. 't3e help' lists the commands.");
    g_option_context_set_strict_posix(context, true);
    g_option_context_add_main_entries(context, entries, NULL);
    given->words = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &given->words, error))
        return false;
    if (!!given->words[1] + !!given->line + !!given->script > 1)
        return fail(error, "give only one of a command, -c and -f");
    return true;
}

static bool configure(struct session *session, const struct arguments *given, GError **error)
{
    int64_t seed = 1, loops = 0, threads = 0, trace_bytes = 256 << 20;
    if ((given->seed && !parse_integer(given->seed, 0, INT64_MAX, &seed, error)) ||
        (given->trace_limit && !parse_size(given->trace_limit, &trace_bytes, error)) ||
        (given->loops && !parse_integer(given->loops, 1, INT32_MAX, &loops, error)) ||
        (given->threads && !parse_integer(given->threads, 1, MOST_THREADS, &threads, error)))
        return false;
    threads_set_count((int)threads);
    bool has_work = given->words[1] || given->line || given->script;
    *session = (struct session){.machine_name = given->machine,
                                .overrides = given->overrides,
                                .seed = seed,
                                .most_loops = (int32_t)loops,
                                .trace_path = given->trace,
                                .trace_limit_bytes = trace_bytes,
                                .json = given->json,
                                .quiet = given->quiet,
                                .echo = given->echo,
                                .never_rewinds = given->words[1] && !given->interactive &&
                                                 !g_str_equal(given->words[1], "source"),
                                .interactive = (given->interactive || !has_work) && isatty(STDIN_FILENO)};
    return true;
}

static int run_text(struct session *session, char *text)
{
    if (!strpbrk(text, "\r\n"))
        return script_run_line(session, text, NULL);
    FILE *stream = fmemopen(text, strlen(text), "r");
    int status = script_run_stream(session, stream, "-c");
    fclose(stream);
    return status;
}

static int run(struct session *session, const struct arguments *given, GError **error)
{
    int status = 0;
    if (given->words[1])
        status = session_run(session, call_new(session, given->words + 1, false, NULL));
    else if (given->line)
        status = run_text(session, given->line);
    else if (given->script)
        status = script_run_file(session, given->script, error);
    else if (!session->interactive)
        status = script_run_stream(session, stdin, "stdin");
    if (!session->interactive || *error)
        return status;
    /* With no machine named, the first command decides between sn6702 and auto. */
    if (session->machine_name && !g_str_equal(session->machine_name, "auto") &&
        !session_boot(session, 0, error))
        return ERROR_FAILED;
    session->echo = false;
    console_run(session);
    return 0;
}

/* For bash's completion. The status says whether a file would do too. */
static int print_completions(const struct session *session, char **words)
{
    bool files = false;
    g_auto(GStrv) names = NULL;
    if (g_strcmp0(*words, "-m") == 0)
        names = installed_names("share/t3e/machines", ".ini");
    else if (*words)
        names = completions(session, words, &files);
    for (char **name = names; name && *name; name++)
        puts(*name);
    return !files;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    static struct arguments given;
    struct session session;
    g_autoptr(GError) error = NULL;
    setlocale(LC_CTYPE, "");
    input_note_descriptor(STDIN_FILENO);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (!parse_arguments(&given, argv, &error) || !configure(&session, &given, &error)) {
        output_note("%s; see 't3e --help'", error->message);
        return ERROR_USAGE;
    }
    setlocale(LC_CTYPE, "C"); /* programs share it; the console takes the user's while it reads a line */
    if (given.version)
        return puts("t3e " T3E_VERSION) < 0;
    if (given.shims) {
        g_autofree char *folder = installed_path("lib/t3e/shims");
        return puts(folder) < 0;
    }
    if (given.complete)
        return print_completions(&session, given.words + 1 + (g_strcmp0(given.words[1], "--") == 0));
    if (!session_open(&session, &error)) {
        output_note("%s", error->message);
        return ERROR_FAILED;
    }
    int status = run(&session, &given, &error);
    if (error)
        output_note("%s", error->message);
    session_close(&session);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status ? status : session.lost_output;
    output_note("cannot write to standard output");
    return status ? status : ERROR_FAILED;
}
