/* rewind, save and load. */
#include "kernel/syscalls/undo.h"
#include "pe/units.h"
#include "shell/journal/state_file.h"
#include "shell/outfile.h"
#include "shell/output.h"

/* A deferred one would find itself in the journal, or the machine in the middle of a command. */
static bool check_direct(const struct call *call, GError **error)
{
    return (!call->detached && !call->background && call->session->journal->is_deaf) ||
           fail_usage(error, "'%s' cannot run in the background or from 'at'", call->word);
}

static bool run_rewind(struct call *call, GError **error)
{
    struct session *session = call->session;
    bool relative = *call->operands[0] == '-';
    time_ns now = session->clock.now, goal_ns;
    if (!check_direct(call, error) || !parse_duration(call->operands[0] + relative, &goal_ns, error))
        return false;
    if (goal_ns > now)
        return fail(error, "it is only %s now%s", duration_text(now).text,
                    relative ? "" : "; 'run' goes forward");
    goal_ns = relative ? now - goal_ns : goal_ns;
    if (!journal_check_inputs(session->journal, error) || !undo_check(error)) {
        g_prefix_error(error, "the machine cannot go back: ");
        return false;
    }
    if (!journal_rerun(session, session->journal, goal_ns, true, error))
        return false;
    set_integer(call->result, "from_ns", now);
    set_message(call, "The machine is back at %s.", duration_text(session->clock.now).text);
    return session->clock.now == goal_ns || fail(error,
                                                 "the past did not repeat itself, and the machine is at %s; "
                                                 "did a program read the host's state?",
                                                 duration_text(session->clock.now).text);
}

COMMAND(rewind_command, "rewind", "[-]TIME", "Time",
        "Put the machine back as it was at a time, or that long ago",
        "Commands given at that time or later are undone, with what programs wrote to files. What was under "
        "way then "
        "goes on at the next 'wait' or 'run'.",
        .needs_no_machine = true, .run = run_rewind, .show = show_message);

static bool run_save(struct call *call, GError **error)
{
    const char *path = call->operands[0];
    json_t *state = check_direct(call, error) ? state_file_make(call->session, error) : NULL;
    struct outfile file;
    bool well = state && outfile_open(&file, path, NULL, error);
    if (well) {
        json_dumpf(state, file.stream, JSON_INDENT(1));
        fputc('\n', file.stream);
        well = outfile_commit(&file, error);
    }
    json_decref(state);
    set_message(call, "The machine at %s is saved in %s.", duration_text(call->session->clock.now).text,
                path);
    return well;
}

COMMAND(save_command, "save", "FILE", "Time", "Keep the machine's whole state in a small file",
        "It holds the commands so far, what was typed to programs, and a hash of each input file.",
        .needs_no_machine = true, .run = run_save, .show = show_message);

static void tell_of_changes(const json_t *changed)
{
    const json_t *name;
    size_t i;
    json_array_foreach (changed, i, name)
        output_note("warning: %s is not as it was when the machine was saved", json_string_value(name));
}

static bool resume(struct call *call, const json_t *state, GError **error)
{
    struct session *session = call->session;
    json_t *changed = state_file_prepare_files(state);
    json_object_set_new(call->result, "changed", changed);
    tell_of_changes(changed);
    g_strfreev(session->loaded_overrides);
    session->overrides = session->loaded_overrides = state_file_overrides(state);
    session->seed = (uint64_t)get_integer(state, "seed");
    if (!journal_rerun(session, state_file_journal(state), TIME_NEVER, false, error))
        return false;
    bool is_reached = state_file_is_reached(state, session);
    json_object_set_new(call->result, "reached", json_boolean(is_reached));
    if (!is_reached)
        output_note("warning: the saved commands no longer lead to the saved state, which was at %s; %s",
                    duration_text(get_integer(json_object_get(state, "state"), "time_ns")).text,
                    json_array_size(changed) ? "an input has changed"
                                             : "the release of t3e, or the programs' environment, differs");
    set_message(call, "The machine is at %s.", duration_text(session->clock.now).text);
    return true;
}

static bool run_load(struct call *call, GError **error)
{
    json_t *state = check_direct(call, error) ? state_file_read(call->operands[0], error) : NULL;
    bool well = state && resume(call, state, error);
    json_decref(state);
    return well;
}

COMMAND(load_command, "load", "FILE", "Time", "Resume a saved machine, in the place of this one",
        "It runs the saved commands again, and so their programs: load only a file that you would run.",
        .needs_no_machine = true, .run = run_load, .show = show_message);
