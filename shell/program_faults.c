#include "shell/program_faults.h"

#include "kernel/proc/losses.h"
#include "pe/units.h"
#include "shell/output.h"
#include "shell/replay/fault_log.h"
#include "shell/replay/settings.h"

struct program_faults {
    struct outages outages;
    struct app *app; /* NULL unless they are under way */
};

static void overrun(struct outages *outages)
{
    struct app *app = OWNER(outages, struct program_faults, outages)->app;
    if (!app_has_ended(app))
        app_end(app, APP_KILLED, STATUS_KILLED,
                g_strdup_printf("it had not ended after %s faults or reboots", count_text(MOST_FAULTS).text));
}

bool program_faults_read(struct call *call, GError **error)
{
    static const char *const responses[] = {"repair", "recovery", "reboot-after", "reboot-every"};
    struct fault_settings settings;
    if (!settings_read_faults(&settings, call, error))
        return false;
    bool wanted = settings.path || settings.mtbf_ns || settings.pe_mtbf_ns;
    for (size_t i = 0; i < G_N_ELEMENTS(responses); i++)
        wanted |= option_given(call, responses[i]);
    if (!wanted)
        return true;
    if (call->background)
        return fail_usage(error, "faults last while mpprun waits for the program, so leave out the &");
    struct program_faults *faults = call->state = g_new0(struct program_faults, 1);
    faults->outages = (struct outages){.settings = settings, .overrun = overrun};
    return (!settings.path || fault_log_read(&faults->outages.log, settings.path, settings.system, error)) &&
           outages_check(&faults->outages, call->session->machine, error);
}

void program_faults_start(struct call *call)
{
    struct program_faults *faults = call->state;
    if (!faults)
        return;
    faults->app = call->app;
    outages_start(&faults->outages, call->session->machine);
}

static void stop(struct program_faults *faults)
{
    if (g_steal_pointer(&faults->app))
        outages_stop(&faults->outages);
}

void program_faults_finish(struct call *call, const struct program_app *own)
{
    struct program_faults *faults = call->state;
    if (faults) {
        stop(faults);
        set_integer(call->result, "faults", faults->outages.faults);
        set_integer(call->result, "reboots", faults->outages.reboots);
        set_integer(call->result, "runs", own->app.runs);
        set_integer(call->result, "turnaround_ns", call->session->machine->clock->now - own->app.submit_ns);
    }
    if (!own->losses)
        return;
    json_t *lost = json_array();
    for (unsigned i = 0; i < own->losses->len; i++) {
        const struct loss *loss = &g_array_index(own->losses, struct loss, i);
        json_array_append_new(lost, json_pack("{si si sI so}", "rank", loss->rank, "pe", loss->pe, "time_ns",
                                              (json_int_t)loss->when_ns, "reason", json_text(loss->why)));
    }
    json_object_set_new(call->result, "lost", lost);
}

void program_faults_release(struct call *call)
{
    g_autofree struct program_faults *faults = call->state;
    stop(faults);
    fault_log_clear(&faults->outages.log);
}

void program_faults_show(const json_t *result)
{
    if (json_object_get(result, "turnaround_ns"))
        printf("%s in all; faults: %lld, reboots: %lld, runs: %lld, ranks lost: %zu\n",
               duration_text(get_integer(result, "turnaround_ns")).text, get_integer(result, "faults"),
               get_integer(result, "reboots"), get_integer(result, "runs"),
               json_array_size(json_object_get(result, "lost")));
}
