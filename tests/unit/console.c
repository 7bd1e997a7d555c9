/* The console, on a real pseudo-terminal. */
#include "tests/unit/unit.h"

#include <glib.h>
#include <poll.h>
#include <pty.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int terminal;
static pid_t child;
static GString *screen;

static void expect(const char *text)
{
    while (!strstr(screen->str, text)) {
        char buffer[4096];
        ssize_t got = poll(&(struct pollfd){terminal, POLLIN}, 1, 20000) == 1
                          ? read(terminal, buffer, sizeof buffer)
                          : 0;
        if (got <= 0)
            print_error("'%s' never came after:\n%s\n", text, screen->str);
        assert_true(got > 0);
        g_string_append_len(screen, buffer, got);
    }
    g_string_erase(screen, 0, strstr(screen->str, text) + strlen(text) - screen->str);
}

/* At the next prompt. */
static void type(const char *keys, const char *answer)
{
    expect("> ");
    assert_int_equal(write(terminal, keys, strlen(keys)), strlen(keys));
    expect(answer);
}

static int start(G_GNUC_UNUSED void **state)
{
    screen = g_string_new(NULL);
    child = forkpty(&terminal, NULL, NULL, &(struct winsize){24, 80});
    if (child == 0)
        _exit(execlp("env", "env", "TERM=xterm", "NO_COLOR=1", "t3e", NULL));
    return child < 0;
}

static int stop(G_GNUC_UNUSED void **state)
{
    int status;
    type("quit\n", "quit");
    waitpid(child, &status, 0);
    close(terminal);
    g_string_free(screen, true);
    return status;
}

TEST(tab_completes_and_history_recalls)
{
    type("mppr\t-n 2 --lab\tHF\thel\t\n", "on PE 690-691");
    type("\033[A\n", "apid 2 (hello)");
    type("mpprun -n 2 busy &\n", "apid 3");
    type("kill \t\n", "operator killed it");
    type("grmveiw\n", "did you mean 'grmview'?");
    type("source /dev/nu\t", "ll ");
    assert_int_equal(write(terminal, "\003", 1), 1);
}

TEST(control_c_pauses_and_wait_goes_on)
{
    type("mpprun -n 8 --time 1000s ring 1000000000\n", "Ctrl-C pauses");
    assert_int_equal(write(terminal, "\003", 1), 1);
    expect("paused at");
    type("ps\n", "running");
    type("at +1ms kill 1; wait\n", "ended as killed");
    type("mpprun -n 10 sum\n", "5000050000");
}

TEST(where_control_c_fell_is_saved)
{
    type("mpprun -n 8 --time 1000s ring 1000000000\n", "Ctrl-C pauses");
    assert_int_equal(write(terminal, "\003", 1), 1);
    expect("paused at");
    type("kill 1; save paused.json\n", "is saved");
    type("load paused.json; save again.json\n", "is saved");
    g_autofree char *paused = NULL, *again = NULL;
    assert_true(g_file_get_contents("paused.json", &paused, NULL, NULL) &&
                g_file_get_contents("again.json", &again, NULL, NULL));
    assert_non_null(strstr(paused, "interrupted_at_event"));
    assert_string_equal(paused, again);
}

TEST(control_c_stops_work_that_does_not_run_the_clock)
{
    g_autoptr(GString) line = g_string_new("topo");
    for (int i = 0; i < 64; i++)
        g_string_append(line, " omega:16384");
    type(g_string_append_c(line, '\n')->str, "measuring networks");
    assert_int_equal(write(terminal, "\003", 1), 1);
    expect("interrupted while");
}

TEST(a_paste_runs_line_by_line)
{
    type("\033[200~mpprun -n 2 hello\rmpprun -n 3 hello\033[201~\n", "apid 1 (hello) exited");
    expect("rank 2 of 3");
}

TEST(control_c_leaves_a_search)
{
    type("\022zzz", "failed reverse-i-search");
    assert_int_equal(write(terminal, "\003", 1), 1);
    type("mpprun -n 10 sum\n", "5000050000");
}

TEST(history_is_saved_as_it_is_made)
{
    type("help calls\n", "FUNCTION");
    g_autofree char *path = g_build_filename(g_get_home_dir(), ".t3e_history", NULL), *saved = NULL;
    assert_true(g_file_get_contents(path, &saved, NULL, NULL));
    assert_true(g_str_has_suffix(saved, "help calls\n"));
}

TEST(a_log_is_not_awaited_from_the_keyboard)
{
    type("replay -\n", "which is the terminal");
}

TEST(watch_redraws_until_a_key_is_pressed)
{
    type("mpprun -n 8 busy 1000d &; watch\n", "any key stops");
    expect("any key stops");
    assert_int_equal(write(terminal, "x", 1), 1);
    type("kill 1\n", "operator killed it");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(tab_completes_and_history_recalls, start, stop),
        cmocka_unit_test_setup_teardown(control_c_stops_work_that_does_not_run_the_clock, start, stop),
        cmocka_unit_test_setup_teardown(where_control_c_fell_is_saved, start, stop),
        cmocka_unit_test_setup_teardown(a_paste_runs_line_by_line, start, stop),
        cmocka_unit_test_setup_teardown(control_c_leaves_a_search, start, stop),
        cmocka_unit_test_setup_teardown(history_is_saved_as_it_is_made, start, stop),
        cmocka_unit_test_setup_teardown(a_log_is_not_awaited_from_the_keyboard, start, stop),
        cmocka_unit_test_setup_teardown(watch_redraws_until_a_key_is_pressed, start, stop),
        cmocka_unit_test_setup_teardown(control_c_pauses_and_wait_goes_on, start, stop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
