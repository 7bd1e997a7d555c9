#include "tests/storm/going_back.h"

#include "shell/script.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* An instant within one of the plan's 'run' lines. */
struct instant {
    unsigned line;
    time_ns before_ns, after_ns;
};

static struct instant choose_instant(const struct plan *plan)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed((uint32_t)plan->seed);
    struct instant instant = {0};
    for (unsigned i = 0, seen = 0; i < plan->lines->len; i++) {
        const char *line = plan->lines->pdata[i];
        if (!g_str_has_prefix(line, "run ") || !g_str_has_suffix(line, "ns") ||
            g_rand_int_range(dice, 0, (int)++seen))
            continue;
        time_ns span = g_ascii_strtoll(line + strlen("run "), NULL, 10);
        time_ns before = (time_ns)g_rand_double_range(dice, 1, (double)span);
        instant = (struct instant){i, before, span - before};
    }
    return instant;
}

static void print_into(const char *path)
{
    fflush(stdout);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
}

static bool follow(struct session *session, const struct plan *plan, unsigned from, unsigned to)
{
    while (from < to && script_run_line(session, plan->lines->pdata[from], NULL) == 0)
        from++;
    return from == to;
}

static bool with_time(struct session *session, const char *command, time_ns time)
{
    g_autofree char *line = g_strdup_printf("%s %" PRId64 "ns", command, time);
    return script_run_line(session, line, NULL) == 0;
}

enum way { STRAIGHT, REWOUND, SAVED, LOADED };

static const char *const outputs[] = {"straight.out", "rewound.out", "saved.out", "loaded.out"};

static bool reach_end_of_line(struct session *session, const struct plan *plan, enum way way,
                              struct instant instant)
{
    if (way == LOADED)
        return script_run_line(session, "load state.json", NULL) == 0 &&
               with_time(session, "run", instant.after_ns);
    if (!session_boot(session, 0, NULL) || !follow(session, plan, 0, instant.line))
        return false;
    if (way == STRAIGHT)
        return follow(session, plan, instant.line, instant.line + 1);
    if (way == SAVED)
        return with_time(session, "run", instant.before_ns) &&
               script_run_line(session, "save state.json", NULL) == 0;
    time_ns goal_ns = session->clock.now + instant.before_ns;
    return follow(session, plan, instant.line, plan->lines->len) && with_time(session, "rewind", goal_ns) &&
           with_time(session, "run", instant.after_ns);
}

static bool go(const struct plan *plan, enum way way, struct instant instant)
{
    struct session session = {.json = true};
    if (way != LOADED)
        session = (struct session){plan->machine, plan->overrides, plan->seed, .json = true};
    print_into("first.out");
    bool well = session_open(&session, NULL) && reach_end_of_line(&session, plan, way, instant);
    if (well && way != SAVED) {
        print_into(outputs[way]);
        well = follow(&session, plan, instant.line + 1, plan->lines->len);
    }
    session_close(&session);
    return well;
}

/* The programs write into their data files, so each way starts from the same ones. */
static bool reset_data(void)
{
    static const char zeros[48000];
    const char *const names[] = {"data.0", "data.1", "data.2"};
    bool well = true;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        well &= g_file_set_contents_full(names[i], zeros, sizeof zeros, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
    return well;
}

char *check_going_back(const struct plan *plan, GError **error)
{
    struct instant instant = choose_instant(plan);
    g_autofree char *straight = NULL;
    for (enum way way = STRAIGHT; way <= LOADED; way++) {
        int status;
        if (fork() == 0)
            exit(!reset_data() || !go(plan, way, instant));
        wait(&status);
        g_autofree char *text = NULL;
        if (status == 0 && way == SAVED)
            continue;
        if (status || !g_file_get_contents(outputs[way], &text, NULL, NULL) ||
            (straight && strcmp(text, straight) != 0)) {
            (void)fail(error, "see %s, from %" PRId64 "ns into step %u", status ? "first.out" : outputs[way],
                       instant.before_ns, instant.line + 1);
            return NULL;
        }
        straight = straight ? straight : g_steal_pointer(&text);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, straight, -1);
}
