/* mpprun: launches a program. */
#include "kernel/proc/program_app.h"
#include "kernel/sched/placement.h"
#include "pe/names.h"
#include "pe/units.h"
#include "shell/findings.h"
#include "shell/launch_map.h"
#include "shell/launch_parts.h"
#include "shell/operands.h"
#include "shell/output.h"
#include "shell/profile.h"
#include "shell/program_faults.h"
#include "shell/terminal.h"

#include <string.h>

static bool read_terms(const struct call *call, struct terms *terms, GError **error)
{
    const struct grm *grm = call->session->machine->grm;
    const char *partition = option_text(call, "partition");
    int64_t after = 0;
    if (!option_integer(call, "after", 1, INT32_MAX, &after, error))
        return false;
    *terms = (struct terms){partition ? site_find_partition(&grm->site, partition) : NULL,
                            name_intern(option_text(call, "qos")), grm_find(grm, after)};
    if (partition && !terms->partition)
        return fail(error, "there is no partition '%s'; 'partitions' lists them", partition);
    return !after || terms->after || fail(error, "there is no apid %d to come after", (int)after);
}

static bool read_request(const struct call *call, struct app *app, GArray **later_parts, GError **error)
{
    const struct machine *machine = call->session->machine;
    int64_t size = 0, nice = NICE_DEFAULT;
    if (!option_integer(call, "pes", 1, INT32_MAX / 2, &size, error) ||
        !option_integer(call, "nice", 0, NICE_MOST, &nice, error) ||
        !option_duration(call, "time", &app->limit_ns, error) || !read_terms(call, &app->terms, error) ||
        !option_size(call, "memory", &app->memory_bytes, error))
        return false;
    if (!size)
        return fail_usage(error, "say how many PEs, before the program: mpprun -n 4 %s", call->operands[0]);
    if (!(*later_parts = open_later_parts(call->operands, &size, error)))
        return false;
    if (call->background && option_given(call, "profile"))
        return fail_usage(error, "--profile reports when the program ends, so leave out the &");
    if (call->background && option_given(call, "check"))
        return fail_usage(error, "--check reports when the program ends, so leave out the &");
    const char *base = option_text(call, "base");
    const struct node *first = base ? parse_pe(machine, base, error) : NULL;
    if (base && !first)
        return false;
    if (!read_rank_map(call, (int32_t)size, app, error))
        return false;
    bool is_single = size == 1 && app->size == 1 && !app_box(app);
    if (first && first->role == ROLE_CMD && is_single &&
        (first->down || first->pe->memory_bytes < app->memory_bytes))
        return fail(error, "%s %s", node_name(machine, first).text,
                    first->down ? "is down" : "has too little memory");
    app->nice = (int8_t)nice;
    app->wanted_base = first ? first->logical : -1;
    app->label = name_intern(option_text(call, "label"));
    app->user = name_intern(option_given(call, "user") ? option_text(call, "user") : "user");
    app->restart = option_given(call, "restart");
    app->on_command_pe =
        is_single && (!base || first->role == ROLE_CMD) && !app->label && !app->terms.partition;
    return call->background ? placement_check_healthy(machine->grm, app, error)
                            : placement_check_now(machine->grm, app, error);
}

static bool run(struct call *call, GError **error)
{
    struct app request = {0};
    g_autoptr(GArray) later_parts = NULL;
    bool is_valid = read_request(call, &request, &later_parts, error);
    g_autofree struct rank_map *map = request.map;
    if (!is_valid || !program_faults_read(call, error))
        return false;
    struct program *program = open_program(call->operands[0], error);
    if (!program)
        return false;
    bool reads =
        !call->background && !call->detached && !(call->origin && g_str_has_prefix(call->origin, "stdin:"));
    struct terminal *terminal =
        terminal_open(call->session, option_text(call, "output"), program->path, reads, error);
    if (!terminal) {
        program_close(program);
        return false;
    }
    g_auto(GStrv) words = first_part_words(call->operands);
    struct program_app *own = program_app_new(&request, program, words, terminal);
    own->app.map = g_steal_pointer(&map);
    own->later_parts = g_steal_pointer(&later_parts);
    own->strace = option_given(call, "strace");
    own->profiled = option_given(call, "profile");
    own->checked = option_given(call, "check");
    own->shuffled = option_given(call, "shuffle");
    own->survives = option_given(call, "survive");
    call->app = &own->app;
    grm_submit(call->session->machine->grm, call->app);
    program_faults_start(call);
    call->pending = true;
    return true;
}

static bool ready(const struct call *call)
{
    const struct app *app = call->app;
    if (app_has_ended(app))
        return true;
    if (call->background)
        return app->considered || app->state == APP_RUNNING || app->machine->state != MACHINE_UP;
    return false;
}

static bool finish(struct call *call, GError **error)
{
    struct app *app = call->app;
    if (call->cut_short && !call->background && app->state == APP_QUEUED)
        app_end(app, APP_KILLED, STATUS_KILLED, placement_explain(app->machine->grm, app));
    if (call->cut_short && !call->background && app->state == APP_RUNNING &&
        clock_idle(&call->session->clock))
        app_end(app, APP_DEADLOCK, STATUS_DEADLOCK,
                g_strdup("it waits for an answer that no server will give; 'queues NAME --list' shows a "
                         "server's calls"));
    add_app(call->result, app);
    const struct program_app *own = OWNER(app, struct program_app, app);
    program_faults_finish(call, own);
    if (own->profiled && own->profile && app_has_ended(app))
        json_object_set_new(call->result, "profile", profile_result(own->profile, app));
    if (own->checker && app_has_ended(app))
        json_object_set_new(call->result, "findings", findings_result(own->checker));
    if (json_object_get(call->result, "findings") && !call->session->json)
        findings_show(json_object_get(call->result, "findings"));
    size_t findings = json_array_size(json_object_get(call->result, "findings"));
    if (findings && app->state == APP_EXITED && !app->exit_status) {
        call->status = STATUS_FINDINGS;
        if (own->profiled && !call->session->json)
            profile_show(json_object_get(call->result, "profile"));
        return fail(error, "apid %d (%s) ran to its end, but --check has %zu finding%s", app->apid, app->name,
                    findings, findings == 1 ? "" : "s");
    }
    if (call->background || !app_has_ended(app) || (app->state == APP_EXITED && !app->exit_status))
        return true;
    call->status = app->exit_status;
    if (app->state == APP_EXITED)
        return fail(error, "apid %d (%s) exited with status %d", app->apid, app->name, app->exit_status);
    return fail(error, "apid %d (%s) ended as %s: %s", app->apid, app->name, app_state_names[app->state],
                app->why);
}

static void show(const struct call *call, const json_t *app)
{
    const char *state = get_text(app, "state");
    g_autofree char *text = NULL;
    if (g_str_equal(state, "queued"))
        text = g_strdup_printf("is queued: %s", get_text(app, "reason"));
    else if (g_str_equal(state, "running"))
        text = g_strdup_printf("is running on PE %s", get_text(app, "place"));
    else if (call->session->interactive || call->session->echo)
        text = g_strdup_printf("%s after %s on PE %s", state,
                               duration_text(get_integer(app, "elapsed_ns")).text, get_text(app, "place"));
    if (text)
        output_wrapped(stdout, text,
                       printf("apid %lld (%s) ", get_integer(app, "apid"), get_text(app, "name")), 2);
    program_faults_show(app);
    if (json_object_get(app, "profile"))
        profile_show(json_object_get(app, "profile"));
}

COMMAND(
    mpprun, "mpprun", "PROGRAM [ARGS...]", "Programs", "Launch a program, one task a PE",
    "The PEs are consecutive, or a box. A PROGRAM with no slash is looked for among the bundled ones first. "
    "With -n 1 "
    "it runs on a command PE, unless -l is given or --base names an application PE. End the line with & to "
    "go on while it runs. A : -n N B runs several programs as one world.",
    OPTIONS({"pes", 'n', "N", "how many ranks, and so PEs"},
            {"ppn", 0, "K", "ranks on each PE, up to the key pe.cores; default 1"},
            {"map", 0, "RULE", "which rank runs where: block, cyclic, random, box:XxYxZ or a FILE"},
            {"label", 'l', "LABEL", "run only on PEs with this label"}, {"base", 0, "PE", "start at this PE"},
            {"nice", 0, "N", "0-39, default 20; below 20 uses the express queue"},
            {"time", 0, "DURATION", "a limit, and the scheduler's estimate"},
            {"memory", 0, "SIZE", "the memory that each PE must have"},
            {"user", 0, "NAME", "who it runs for"},
            {"partition", 'p', "NAME", "run in this partition of the site"},
            {"qos", 0, "NAME", "its quality of service, for the multifactor policy"},
            {"after", 0, "APID", "start only once that application has ended"},
            {"restart", 0, NULL, "queue it again after a fault or a reboot; T3E_RUN counts its runs"},
            {"survive", 0, NULL, "ranks fail alone, and ULFM's calls tell the others"},
            {"faults", 0, "FILE", "meanwhile, PE faults from a log, as in replay"},
            {"fault-system", 0, "ID", "the system in Los Alamos's log"},
            {"mtbf", 0, "DURATION", "meanwhile, random faults with this mean gap on the machine"},
            {"pe-mtbf", 0, "DURATION", "or with this mean gap on each PE"},
            {"repair", 0, "DURATION", "the time to mend a PE; default 4h"},
            {"recovery", 0, "reboot|node",
             "a reboot fills a PE's place (default), or it rejoins when mended"},
            {"reboot-after", 0, "N", "reboot once N PEs are down in the pool; default 4"},
            {"reboot-every", 0, "DURATION", "reboot on a schedule instead"},
            {"output", 'o', "FILE", "write its standard output there"},
            {"profile", 0, NULL, "then show where its time went, and what limits it"},
            {"check", 0, NULL, "then list its mistakes in MPI and SHMEM; status 123 if it has any"},
            {"shuffle", 0, NULL, "let --seed choose among the legal orders of its messages"},
            {"strace", 0, NULL, "show each system call"}),
    .options_first = true, .run = run, .ready = ready, .finish = finish, .answers_at_once = true,
    .release = program_faults_release, .show = show);
