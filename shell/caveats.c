#include "shell/caveats.h"

#include "kernel/proc/parts.h"
#include "pe/cost/library.h"
#include "shell/output.h"

struct caveats {
    GHashTable *by_apid; /* JSON objects */
};

static bool has_defaults(const struct params *params, const char *prefix)
{
    g_autofree const char **names = params_names(params, prefix);
    for (const char **name = names; *name; name++) {
        if (!params_is(params, *name, param_find(*name)->initial))
            return false;
    }
    return true;
}

/* docs/validation.md has measurements of the T3E-600 and the T3E-900, whose processor is the default. */
static bool was_checked(const struct params *params)
{
    int64_t mhz = params_integer(params, "pe.mhz");
    const char *topology = params_text(params, "network.topology");
    bool is_t3e =
        g_str_has_prefix(topology, "t3e") || g_str_equal(topology, param_find("network.topology")->initial);
    return is_t3e && (mhz == 300 || mhz == 450) && has_defaults(params, "processor.") &&
           has_defaults(params, "cache.");
}

static json_t *list_of(char **names)
{
    json_t *list = json_array();
    for (; *names; names++) {
        g_autofree char *valid = g_utf8_make_valid(*names, -1);
        json_array_append_new(list, json_string(valid));
    }
    return list;
}

/* Of all its programs. */
static char **uncounted_names(const struct program_app *own)
{
    GPtrArray *all = g_ptr_array_new();
    for (unsigned i = 0; i <= (own->later_parts ? own->later_parts->len : 0); i++) {
        g_auto(GStrv) names = library_uncounted(
            i ? g_array_index(own->later_parts, struct program_part, i - 1).program : own->program);
        for (char **name = names; *name; name++) {
            if (!g_ptr_array_find_with_equal_func(all, *name, g_str_equal, NULL))
                g_ptr_array_add(all, g_strdup(*name));
        }
    }
    g_ptr_array_add(all, NULL);
    return (char **)g_ptr_array_free(all, false);
}

/* Only a program's tasks hold memory of their own. This part hears before "programs", which closes the
 * program. */
static void hear(struct machine *machine, void *state, const struct notice *notice)
{
    struct caveats *all = state;
    struct app *app = notice->app;
    if (notice->kind != NOTICE_APP_ENDED || !app->body->task_bytes || !app_has_ended(app) || !app->runs)
        return;
    g_auto(GStrv) names = uncounted_names(OWNER(app, struct program_app, app));
    g_autofree char *text = g_strjoinv(", ", names);
    bool is_checked = was_checked(machine->params),
         ended_well = app->state == APP_EXITED && !app->exit_status;
    json_t *caveats = json_object();
    g_hash_table_insert(all->by_apid, GINT_TO_POINTER(app->apid), caveats);
    if (*names)
        json_object_set_new(caveats, "uncounted", list_of(names));
    if (!is_checked)
        json_object_set_new(caveats, "unchecked", json_true());
    if (ended_well && *names)
        output_note("note: these took no time: %s", text);
    if (ended_well && !is_checked)
        output_note("note: this machine's times were never checked against a real one's");
}

void caveats_add(json_t *result, const struct app *app)
{
    const struct caveats *all = machine_part(app->machine, "caveats");
    json_t *caveats = g_hash_table_lookup(all->by_apid, GINT_TO_POINTER(app->apid));
    if (caveats)
        json_object_update(result, caveats);
}

static void drop(void *caveats)
{
    json_decref(caveats);
}

static bool create(G_GNUC_UNUSED struct machine *machine, void *state, G_GNUC_UNUSED GError **error)
{
    ((struct caveats *)state)->by_apid = g_hash_table_new_full(NULL, NULL, NULL, drop);
    return true;
}

static void destroy(G_GNUC_UNUSED struct machine *machine, void *state)
{
    g_hash_table_unref(((struct caveats *)state)->by_apid);
}

MACHINE_PART(caveats, .name = "caveats", .size = sizeof(struct caveats), .create = create, .destroy = destroy,
             .hear = hear);
