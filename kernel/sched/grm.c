/* The GRM as a part of the machine: its rules, and what faults and reboots do to it. */
#include "kernel/sched/grm.h"

#include "kernel/sched/backlog.h"
#include "kernel/sched/lanes.h"
#include "kernel/sched/policy.h"
#include "kernel/sched/queue.h"
#include "kernel/servers/servers.h"
#include "pe/names.h"

PARAM(place, "servers.grm", PARAM_TEXT, "os:2", "Where the global resource manager runs");
PARAM(policy, "sched.policy", PARAM_CHOICE, "easy", "The order in which applications start",
      .choices = policy_names);
PARAM(placement, "sched.placement", PARAM_CHOICE, "contiguous",
      "Whether an application's PEs are consecutive", .choices = "contiguous|any");
PARAM(migrate, "sched.migrate", PARAM_CHOICE, "off", "Whether psched closes holes by migration",
      .choices = "off|on|no|yes|false|true|0|1");
PARAM(gang, "sched.gang", PARAM_INTEGER, "1", "Applications that may share a PE, in time slices", .least = 1,
      .most = MOST_GANG);
PARAM(slice, "sched.slice", PARAM_DURATION, "auto", "A gang's time slice; auto is 1s, and 1m in a replay",
      .least = 10 * MICROSECOND);
PARAM(user_jobs, "sched.user_jobs", PARAM_INTEGER, "0",
      "The most applications that one user may run at once; 0 is any number", .most = INT32_MAX);
PARAM(user_pes, "sched.user_pes", PARAM_INTEGER, "0",
      "The most PEs that one user may have at once; 0 is any number", .most = INT32_MAX);

TABLE_DECLARE(policies, struct policy);

char policy_names[POLICY_NAMES_BYTES];

/* Before main, since a key and an option are declared with the list. */
__attribute__((constructor)) static void list_policies(void)
{
    size_t count = policies_end - policies_begin;
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = policies_begin[i]->name;
    qsort(names, count, sizeof *names, name_compare);
    g_autofree char *list = g_strjoinv("|", (char **)names);
    g_strlcpy(policy_names, list, sizeof policy_names);
}

const struct policy *policy_find(const char *name, GError **error)
{
    TABLE_EACH (policies, struct policy, row) {
        if (g_ascii_strcasecmp(name, (*row)->name) == 0)
            return *row;
    }
    (void)fail_usage(error, "'%s' is not one of the policies %s", name, policy.choices);
    return NULL;
}

struct rules rules_default(const struct params *params, bool replaying)
{
    static const char *const yes[] = {"on", "yes", "true", "1", NULL};
    time_ns slice_ns = params_integer(params, "sched.slice");
    return (struct rules){.policy = policy_find(params_text(params, "sched.policy"), NULL),
                          .scattered = params_is(params, "sched.placement", "any"),
                          .migrate = g_strv_contains(yes, params_text(params, "sched.migrate")),
                          .user_jobs = (int32_t)params_integer(params, "sched.user_jobs"),
                          .user_pes = (int32_t)params_integer(params, "sched.user_pes"),
                          .gang = (int32_t)params_integer(params, "sched.gang"),
                          .slice_ns = slice_ns != PARAM_AUTO ? slice_ns
                                      : replaying            ? MINUTE
                                                             : SECOND,
                          .of_replay = replaying};
}

static void drop_policy(struct grm *grm)
{
    if (grm->rules.policy && grm->rules.policy->destroy)
        grm->rules.policy->destroy(grm);
}

void grm_set_rules(struct grm *grm, struct rules rules)
{
    bool same_policy = rules.policy == grm->rules.policy;
    for (GList *link = grm->waiting.head; link; link = link->next)
        backlog_remove(grm, link->data);
    if (!same_policy)
        drop_policy(grm);
    grm->rules = rules;
    if (!same_policy)
        grm->policy_state = rules.policy->create ? rules.policy->create(grm) : NULL;
    if (rules.policy->read_keys)
        rules.policy->read_keys(grm);
    grm_reconsider(grm);
}

struct app *grm_find(const struct grm *grm, int64_t apid)
{
    return apid >= 1 && apid <= grm->apps->len ? grm->apps->pdata[apid - 1] : NULL;
}

static void lose_pe(struct grm *grm, const struct node *node)
{
    ranges_remove(&grm->up, (struct range){node->logical, 1});
    grm_reconsider(grm);
}

void grm_regain_pe(struct grm *grm, const struct node *node)
{
    ranges_add(&grm->up, (struct range){node->logical, 1});
    grm_reconsider(grm);
}

static void survey_pool(struct grm *grm)
{
    const struct machine *machine = grm->machine;
    ranges_reset(&grm->up);
    ranges_reset(&grm->large);
    ranges_add(&grm->up, (struct range){0, machine->pool_size});
    for (logical_pe pe = 0; pe < machine->pool_size; pe++)
        ranges_add(&grm->large, (struct range){pe, machine->map[pe]->pe->memory_bytes > grm->small_bytes});
}

static void end_waiting(struct grm *grm)
{
    for (unsigned i = 0; i < grm->apps->len; i++) {
        if (!app_has_ended(grm->apps->pdata[i]))
            app_end(grm->apps->pdata[i], APP_KILLED, STATUS_KILLED, NULL);
    }
}

static void hear(G_GNUC_UNUSED struct machine *machine, void *state, const struct notice *notice)
{
    struct grm *grm = state;
    if (notice->kind == NOTICE_MAPPED)
        survey_pool(grm);
    if (notice->kind == NOTICE_PE_DOWN)
        lose_pe(grm, notice->node);
    else if (notice->kind == NOTICE_STOPPING || notice->kind == NOTICE_MAPPED ||
             notice->kind == NOTICE_BOOTED)
        grm_reconsider(grm);
    else if (notice->kind == NOTICE_SHUTDOWN)
        end_waiting(grm);
}

static void destroy_app(void *data)
{
    struct app *app = data;
    ranges_clear(&app->place);
    g_free(app->why);
    app->body->destroy(app);
}

static void pass_in_turn(struct work *work)
{
    queue_pass(OWNER(work, struct grm, pass));
}

static void pass_at_once(struct event *event)
{
    queue_pass(OWNER(event, struct grm, ideal_pass));
}

static bool create(struct machine *machine, void *state, GError **error)
{
    struct grm *grm = machine->grm = state;
    grm->machine = machine;
    grm->server = server_start(machine, "grm", grm, error);
    grm->labels = grm->server ? labels_new(machine->params, machine->count, error) : NULL;
    if (!grm->labels)
        return false;
    if (!site_load(&grm->site, machine->params, machine->layout.apps, error)) {
        site_clear(&grm->site);
        g_array_unref(grm->labels);
        return false;
    }
    grm->site.wake.fire = queue_wake;
    grm_load_operations(grm);
    grm->apps = g_ptr_array_new_with_free_func(destroy_app);
    grm->arrivals = g_ptr_array_new();
    grm->due = g_array_new(false, false, sizeof(struct due));
    grm->backlog = backlog_new();
    grm->pass.run = pass_in_turn;
    grm->ideal_pass.fire = pass_at_once;
    grm->small_bytes = params_integer(machine->params, "pe.memory");
    for (node_id i = 0; i < machine->count; i++)
        grm->large_bytes = MAX(grm->large_bytes, machine->nodes[i].pe->memory_bytes);
    survey_pool(grm);
    grm_set_rules(grm, rules_default(machine->params, false));
    return true;
}

static void destroy(G_GNUC_UNUSED struct machine *machine, void *state)
{
    struct grm *grm = state;
    drop_policy(grm);
    lanes_destroy(grm);
    g_ptr_array_unref(grm->apps);
    g_ptr_array_unref(grm->arrivals);
    g_array_unref(grm->due);
    g_array_unref(grm->backlog);
    g_array_unref(grm->labels);
    site_clear(&grm->site);
    ranges_clear(&grm->up);
    ranges_clear(&grm->large);
}

MACHINE_PART(grm_part, "grm", 0, sizeof(struct grm), create, hear, destroy);
