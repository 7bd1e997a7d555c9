/* libFuzzer's entry to the parser that T3E_FUZZ names. What a parser accepts also goes to a small machine,
 * where that is sure to be quick and to write no file. */
#include "kernel/machine_file.h"
#include "shell/command.h"
#include "shell/console.h"
#include "shell/journal/state_file.h"
#include "shell/launch_map.h"
#include "shell/line.h"
#include "shell/netsim/trace_file.h"
#include "shell/replay/fault_log.h"
#include "shell/replay/log.h"
#include "shell/script.h"
#include "shell/workload/plan.h"
#include "tests/fuzz/input.h"

#include <sys/mman.h>
#include <unistd.h>

static void open_session(struct session *session, const char *machine)
{
    *session = (struct session){.machine_name = machine, .seed = 1, .most_loops = 1};
    session_open(session, NULL);
}

static void run_on(const char *machine, const char *line)
{
    struct session session;
    open_session(&session, machine);
    script_run_line(&session, line, NULL);
    session_close(&session);
}

static bool is_harmless(const struct command *command)
{
    const char *const others[] = {"mpprun", "replay", "report",        "sweep", "sweep task", "source",
                                  "at",     "watch",  "netsim",        "topo",  "fattree",    "save",
                                  "load",   "rewind", "servers start", NULL};
    return !command || !g_strv_contains(others, command->name);
}

static void console(const struct input *input)
{
    struct session session;
    g_autoptr(GArray) sentences = line_split(input->text, NULL);
    open_session(&session, "t3e:8");
    for (unsigned i = 0; sentences && i < sentences->len; i++) {
        const struct sentence *sentence = &g_array_index(sentences, struct sentence, i);
        g_strfreev(completions(&session, sentence->words, &(bool){false}));
        struct call *call = call_new(&session, sentence->words, sentence->background, NULL);
        if (is_harmless(call->command))
            session_run(&session, call);
        else
            call_free(call);
    }
    session_close(&session);
}

static void machine(const struct input *input)
{
    struct params *params = params_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(GRegex) large =
        g_regex_new("\\d{3}|(\\d\\dx|x\\d\\d|x\\d+x\\d+x)|hypercube|full", G_REGEX_RAW, 0, NULL);
    if (machine_file_parse(params, input->text, input->bytes, "input", &error) &&
        params_integer(params, "pools.application") < 1000 && params_integer(params, "pools.command") < 100 &&
        params_integer(params, "pools.os") < 100 &&
        !g_regex_match(large, params_text(params, "network.topology"), 0, NULL))
        run_on(input->path, "pools; -route 0 1; -fault pe 1; reboot");
    params_free(params);
}

static void workload(const struct input *input)
{
    g_autoptr(GError) error = NULL;
    plan_resembles(input->text, input->bytes);
    struct plan *plan = plan_parse(input->text, input->bytes, "input", &error);
    for (unsigned i = 0; plan && i < plan->streams->len; i++) {
        struct arrivals arrivals;
        arrivals_start(&arrivals, plan->streams->pdata[i], 1);
        arrivals_advance(&arrivals);
    }
    g_clear_pointer(&plan, plan_free);
}

static void job_log(const struct input *input)
{
    struct job_log log = {0};
    g_autoptr(GError) error = NULL;
    g_autofree char *line = g_strdup_printf("replay %s --ideal -o /dev/null", input->path);
    if (job_log_read(&log, input->path, NULL, &error))
        run_on("t3e:8", line);
    job_log_clear(&log);
}

static void any_table(const struct input *input)
{
    struct job_log log = {0};
    g_autoptr(GError) error = NULL;
    job_log_read(&log, input->path, "id=job_id,submit=submit_time,run=run_time,size=nodes_req", &error);
    job_log_clear(&log);
}

static void faults(const struct input *input)
{
    struct fault_log log = {0};
    g_autoptr(GError) error = NULL;
    fault_log_read(&log, input->path, input->bytes % 2 ? "20" : NULL, &error);
    fault_log_clear(&log);
}

static void packets(const struct input *input)
{
    g_autoptr(GError) error = NULL;
    GArray *trace = trace_file_read(input->path, &(struct trace_limits){64, NULL, 8}, &error);
    g_clear_pointer(&trace, g_array_unref);
}

static void graph(const struct input *input)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_strconcat("file:", input->path, NULL);
    struct topology *topology = topology_new(name, &error);
    if (!topology)
        return;
    struct routing *routing = routing_new("auto", topology, 1, NULL);
    g_autofree link_id *links = g_new(link_id, routing_most_hops(routing));
    if (routing_path(routing, 0, topology->node_count - 1, links) < 0)
        abort();
    routing_free(routing);
    topology_free(topology);
}

static void map(const struct input *input)
{
    struct session session;
    struct app request = {0};
    g_autoptr(GError) error = NULL;
    open_session(&session, "t3e:8");
    session_boot(&session, 0, NULL);
    struct call *call =
        call_new(&session, (char *[]){"mpprun", "--map", (char *)input->path, "hello", NULL}, false, NULL);
    read_rank_map(call, 4, &request, &error);
    g_free(request.map);
    call_free(call);
    session_close(&session);
}

/* Loading would run its commands, which `console` does. */
static void state(const struct input *input)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *saved = state_file_read(input->path, &error);
    if (!saved)
        return;
    g_strfreev(state_file_overrides(saved));
    journal_free(state_file_journal(saved));
}

/* The input is the answers of a policy that is a program. */
static void policy(const struct input *input)
{
    g_autofree char *script =
        g_strdup_printf("#!/bin/sh\ncat /proc/%d%s\nwhile read -r _; do echo no; done\n", getpid(),
                        input->path + strlen("/proc/self"));
    const char *log =
        "1 0 -1 60 8 -1 -1 8 60 -1 1 1 1 1 1 1 -1 -1\n2 0 -1 60 4 -1 -1 4 60 -1 1 1 1 1 1 1 -1 -1\n"
        "3 9 -1 60 2 -1 -1 2 60 -1 1 2 1 1 1 1 -1 -1\n";
    if (!g_file_set_contents_full("policy", script, -1, G_FILE_SET_CONTENTS_NONE, 0755, NULL) ||
        !g_file_set_contents_full("log.swf", log, -1, G_FILE_SET_CONTENTS_NONE, 0644, NULL))
        abort();
    run_on("t3e:8", "replay log.swf --ideal --policy ./policy");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static const struct {
        const char *name;
        void (*parse)(const struct input *input);
    } parsers[] = {
        {"console", console},       {"machine", machine}, {"workload", workload}, {"swf", job_log},
        {"sacct", job_log},         {"batsim", job_log},  {"pbs", job_log},       {"jobs", job_log},
        {"table", any_table},       {"faults", faults},   {"packets", packets},   {"graph", graph},
        {"state", state},           {"map", map},         {"policy", policy},     {"program", fuzz_program},
        {"assembly", fuzz_assembly}};
    int file = memfd_create("input", 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)bytes);
    if (write(file, data, bytes) != (ssize_t)bytes)
        abort();
    size_t i = 0;
    while (g_strcmp0(parsers[i].name, g_getenv("T3E_FUZZ")) != 0) {
        if (++i == G_N_ELEMENTS(parsers))
            g_error("T3E_FUZZ names no parser");
    }
    parsers[i].parse(&(struct input){text->str, bytes, path});
    return close(file);
}
