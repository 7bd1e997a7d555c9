/* storm FIRST LAST: the fault storm. Each seed runs twice in a process of its own, in the current folder,
 * where
 * ./storm is tests/programs/storm.c compiled. The first run fills the libraries' caches, so the second must
 * leave the host's memory, mappings and descriptors exactly as it found them. With "back" after LAST, see
 * going_back.h. With "threads", each seed runs on 8, 2 and 1 of the host's, and must give one digest. */
#include "pe/threads.h"
#include "shell/script.h"
#include "tests/storm/checks.h"
#include "tests/storm/going_back.h"

#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_CPU_SECONDS = 60, DIGEST_BYTES = 32 };

struct holdings {
    size_t heap_bytes;
    int descriptors, mappings;
};

static struct holdings holdings(void)
{
    struct holdings held = {0};
    GDir *descriptors = g_dir_open("/proc/self/fd", 0, NULL);
    while (g_dir_read_name(descriptors))
        held.descriptors++;
    g_dir_close(descriptors);
#ifndef __SANITIZE_ADDRESS__ /* whose own check for leaks runs at the exit */
    FILE *mappings = fopen("/proc/self/maps", "r");
    for (char line[PATH_MAX]; fgets(line, sizeof line, mappings);)
        held.mappings += !strstr(line, "[heap]");
    fclose(mappings);
    held.heap_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
#endif
    return held;
}

static bool follow(struct session *session, const struct plan *plan, GError **error)
{
    int64_t memory = memory_in_use(session->machine);
    for (unsigned i = 0; i < plan->lines->len; i++) {
        const char *line = plan->lines->pdata[i];
        time_ns before = session->clock.now;
        if (script_run_line(session, line, NULL))
            return fail(error, "'%s' failed", line);
        if (session->clock.now < before)
            return fail(error, "time ran back in '%s'", line);
        if (!check_step(session->machine, error)) {
            g_prefix_error(error, "after step %u, '%s': ", i + 1, line);
            return false;
        }
    }
    return check_end(session->machine, memory, error);
}

/* The digest is of every result and all that the programs printed. */
static bool run(const struct plan *plan, const char *output, uint8_t *digest, GError **error)
{
    int file = open(output, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
    struct session session = {
        .machine_name = plan->machine, .overrides = plan->overrides, .seed = plan->seed, .json = true};
    bool well =
        session_open(&session, error) && session_boot(&session, 0, error) && follow(&session, plan, error);
    session_close(&session);
    fflush(stdout);
    g_autoptr(GMappedFile) text = g_mapped_file_new(output, false, NULL);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)g_mapped_file_get_contents(text),
                      (gssize)g_mapped_file_get_length(text));
    g_checksum_get_digest(sum, digest, &(gsize){DIGEST_BYTES});
    return well;
}

static bool run_twice(const struct plan *plan, uint8_t *digest, GError **error)
{
    uint8_t again[DIGEST_BYTES];
    if (!run(plan, "first.out", digest, error))
        return false;
    struct holdings before = holdings();
    if (!run(plan, "second.out", again, error))
        return false;
    struct holdings after = holdings();
    if (memcmp(digest, again, DIGEST_BYTES) != 0)
        return fail(error, "the two runs differ");
    return (after.heap_bytes <= before.heap_bytes && after.descriptors == before.descriptors &&
            after.mappings <= before.mappings) ||
           fail(error, "%zd bytes, %d descriptors and %d mappings were not returned",
                after.heap_bytes - before.heap_bytes, after.descriptors - before.descriptors,
                after.mappings - before.mappings);
}

static bool run_on_threads(const struct plan *plan, uint8_t *digest, GError **error)
{
    uint8_t again[DIGEST_BYTES];
    threads_set_count(8);
    if (!run(plan, "first.out", digest, error))
        return false;
    for (int count = 2; count; count--) {
        threads_set_count(count);
        if (!run(plan, "second.out", again, error))
            return false;
        if (memcmp(digest, again, DIGEST_BYTES) != 0)
            return fail(error, "the runs on 8 and on %d threads differ", count);
    }
    return true;
}

static int try_seed(const struct plan *plan, const char *mode)
{
    FILE *report = fdopen(dup(STDOUT_FILENO), "w");
    g_autoptr(GError) error = NULL;
    uint8_t digest[DIGEST_BYTES];
    setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_CPU_SECONDS, MOST_CPU_SECONDS});
    g_autofree char *text = NULL;
    threads_set_count(1); /* the pool never gives back what it takes */
    bool is_ready = !plan->log || g_file_set_contents(LOG_FILE, plan->log, -1, &error);
    if (is_ready && g_str_equal(mode, "back"))
        text = check_going_back(plan, &error);
    else if (is_ready && (g_str_equal(mode, "threads") ? run_on_threads : run_twice)(plan, digest, &error))
        text = g_base64_encode(digest, DIGEST_BYTES);
    bool well = text != NULL;
    fprintf(report, "seed %" PRIu64 ": %s%s\n", plan->seed,
            well ? "" : "FAILED: ", well ? text : error->message);
    fclose(report);
    return !well;
}

static void tell_of_failure(const struct plan *plan, int status)
{
    if (status != W_EXITCODE(1, 0))
        printf("seed %" PRIu64 ": FAILED: %s\n", plan->seed,
               WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "a sanitizer objects");
    g_autofree char *script = plan_script(plan), *kept = g_strdup_printf("%" PRIu64 ".out", plan->seed);
    rename(access("second.out", F_OK) == 0 ? "second.out" : "first.out", kept);
    printf("# Its output is in %s. This repeats it:\n%s", kept, script);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return fputs("usage: storm FIRST LAST [back|threads]\n", stderr), ERROR_USAGE;
    bool failed = false;
    for (uint64_t seed = g_ascii_strtoull(argv[1], NULL, 10); seed <= g_ascii_strtoull(argv[2], NULL, 10);
         seed++) {
        struct plan plan;
        int status;
        plan_make(&plan, seed);
        unlink("second.out");
        fflush(stdout);
        if (fork() == 0)
            exit(try_seed(&plan, argc > 3 ? argv[3] : ""));
        wait(&status);
        if (status)
            tell_of_failure(&plan, status);
        failed |= status != 0;
        plan_clear(&plan);
    }
    return failed;
}
