/* Text in the file is escaped as in a URL, since commands and typed input need not be UTF-8. */
#include "shell/journal/state_file.h"

#include "kernel/sched/grm.h"
#include "kernel/syscalls/undo.h"
#include "shell/output.h"
#include "shell/paths.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { VERSION = 1, LARGEST_BYTES = 256 << 20 };

static const char format[] = "t3e state",
                  unescaped[] =
                      G_URI_RESERVED_CHARS_GENERIC_DELIMITERS G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS
                  " \"<>\\^`{|}";

static json_t *escaped_bytes(const void *bytes, size_t count)
{
    g_autofree char *text = g_uri_escape_bytes(count ? bytes : "", count, unescaped);
    return json_string(text);
}

static json_t *escaped(const char *text)
{
    return text ? escaped_bytes(text, strlen(text)) : json_null();
}

static json_t *escaped_list(char *const *words)
{
    json_t *list = json_array();
    for (; words && *words; words++)
        json_array_append_new(list, escaped(*words));
    return list;
}

/* NULL unless it is valid text. */
static char *plain(const json_t *text)
{
    return g_uri_unescape_string(json_string_value(text), NULL);
}

static char **plain_list(const json_t *list)
{
    char **words = g_new0(char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list) && (!i || words[i - 1]); i++)
        words[i] = plain(json_array_get(list, i));
    return words;
}

/* NULL unless it is a file that can be read. */
static char *digest_of(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    g_autoptr(GBytes) contents = file ? g_mapped_file_get_bytes(file) : NULL;
    return file ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, contents) : NULL;
}

/* Of the system's log and of every application's fate. */
static char *machine_digest(const struct machine *machine)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; machine && i < machine->log->len; i++) {
        const struct log_entry *entry = &g_array_index(machine->log, struct log_entry, i);
        g_string_append_printf(text, "%" PRId64 " %s\n", entry->when, entry->kind);
    }
    for (unsigned i = 0; machine && i < machine->grm->apps->len; i++) {
        const struct app *app = machine->grm->apps->pdata[i];
        g_string_append_printf(text, "%s %d %" PRId64 " %" PRId64 "\n", app_state_names[app->state],
                               app->exit_status, app->start_ns, app->end_ns);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

/* From the working folder where it is within that, so that the file can be handed out with its folder. */
static const char *portable(const char *path)
{
    g_autofree char *here = realpath(".", NULL);
    return here && g_str_has_prefix(path, here) && path[strlen(here)] == '/' ? path + strlen(here) + 1 : path;
}

/* As a link that leads nowhere does. */
static bool exists(const char *path)
{
    return lstat(path, &(struct stat){0}) == 0;
}

static void add_output(const char *path, bool existed, const char *first_digest, void *state)
{
    g_autofree char *digest = digest_of(path);
    if (first_digest)
        json_array_append_new(
            json_object_get(state, "inputs"),
            json_pack("{s:o, s:s}", "path", escaped(portable(path)), "sha256", first_digest));
    else if (!existed && exists(path))
        json_array_append_new(json_object_get(state, "outputs"),
                              json_pack("{s:o, s:s?}", "path", escaped(portable(path)), "sha256", digest));
}

/* The bundled files are part of the release, and are wherever that is installed. */
static void add_inputs(json_t *list, const struct journal *journal)
{
    g_autofree char *programs = installed_path("lib/t3e"), *data = installed_path("share/t3e");
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(journal->inputs), (GCompareFunc)strcmp);
    for (const GList *link = paths; link; link = link->next) {
        if (g_str_has_prefix(link->data, programs) || g_str_has_prefix(link->data, data) ||
            undo_has(link->data))
            continue;
        g_autofree char *digest = digest_of(link->data);
        json_array_append_new(
            list, json_pack("{s:o, s:s?}", "path", escaped(portable(link->data)), "sha256", digest));
    }
}

static json_t *command_of(const struct journal_entry *entry)
{
    json_t *command = json_pack("{s:o, s:I, s:I}", "words", escaped_list(entry->words), "start_ns",
                                (json_int_t)entry->start_ns, "end_ns", (json_int_t)entry->end.time_ns);
    if (entry->background)
        json_object_set_new(command, "background", json_true());
    if (entry->is_from_stdin)
        json_object_set_new(command, "from_stdin", json_true());
    if (entry->is_cut)
        set_integer(command, "interrupted_at_event", entry->end.events);
    if (entry->cuts_off)
        json_object_set_new(command, "cuts_off", json_true());
    return command;
}

json_t *state_file_make(const struct session *session, GError **error)
{
    const struct journal *journal = session->journal;
    if (!journal_check_inputs(journal, error))
        return NULL;
    g_autofree char *digest = machine_digest(session->machine);
    struct moment now = journal_now(session);
    json_t *state =
        json_pack("{s:s, s:i, s:s, s:o, s:I, s:o, s:{s:I, s:I, s:s}, s:[], s:[], s:[], s:[]}", "format",
                  format, "version", VERSION, "release", T3E_VERSION, "machine",
                  escaped(journal->machine_name), "seed", (json_int_t)session->seed, "set",
                  escaped_list(session->overrides), "state", "time_ns", (json_int_t)now.time_ns, "events",
                  (json_int_t)now.events, "sha256", digest, "commands", "typed", "inputs", "outputs");
    for (unsigned i = 0; i < journal->entries->len; i++)
        json_array_append_new(json_object_get(state, "commands"),
                              command_of(&g_array_index(journal->entries, struct journal_entry, i)));
    for (unsigned i = 0; i < journal->typed->len; i++)
        json_array_append_new(json_object_get(state, "typed"),
                              escaped_bytes(g_bytes_get_data(journal->typed->pdata[i], NULL),
                                            g_bytes_get_size(journal->typed->pdata[i])));
    add_inputs(json_object_get(state, "inputs"), journal);
    undo_each(add_output, state);
    return state;
}

static bool is_time(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0 &&
           json_integer_value(value) <= TIME_LIMIT + 1;
}

static bool is_text_list(const json_t *list)
{
    g_auto(GStrv) words = plain_list(list);
    return json_is_array(list) && g_strv_length(words) == json_array_size(list);
}

/* The name of what is damaged, or NULL. */
static const char *find_damage(const json_t *state)
{
    const json_t *command;
    size_t i;
    json_array_foreach (json_object_get(state, "commands"), i, command) {
        const json_t *words = json_object_get(command, "words");
        g_autofree char *word = plain(json_array_get(words, 0));
        if (!word || !is_text_list(words) || !journal_records(word) ||
            !is_time(json_object_get(command, "start_ns")) || !is_time(json_object_get(command, "end_ns")) ||
            get_integer(command, "interrupted_at_event") < 0)
            return "commands";
    }
    return !json_is_array(json_object_get(state, "commands"))                                   ? "commands"
           : !is_text_list(json_object_get(state, "set"))                                       ? "set"
           : !json_is_integer(json_object_get(state, "seed")) || get_integer(state, "seed") < 0 ? "seed"
                                                                                                : NULL;
}

json_t *state_file_read(const char *path, GError **error)
{
    struct stat file;
    json_error_t why;
    if (stat(path, &file) == 0 && (!S_ISREG(file.st_mode) || file.st_size > LARGEST_BYTES)) {
        (void)fail(error, "%s is not a file that 'save' wrote", path);
        return NULL;
    }
    errno = 0; /* Jansson takes a lack of memory for a mistake in the file */
    json_t *state = json_load_file(path, 0, &why);
    if (!state && json_error_code(&why) == json_error_cannot_open_file)
        (void)fail(error, "%s", why.text);
    else if (!state && errno == ENOMEM)
        (void)fail(error, "the host has no memory to read %s", path);
    else if (!state)
        (void)fail(error, "%s:%d: this is not a whole file that 'save' wrote: %s", path, why.line, why.text);
    else if (!g_str_equal(get_text(state, "format"), format))
        (void)fail(error, "%s is not a file that 'save' wrote", path);
    else if (get_integer(state, "version") > VERSION)
        (void)fail(error, "%s was saved by a later t3e (%s), in a form that this one cannot read", path,
                   get_text(state, "release"));
    else if (find_damage(state))
        (void)fail(error, "%s is damaged: see its \"%s\"", path, find_damage(state));
    else
        return state;
    json_decref(state);
    return NULL;
}

struct journal *state_file_journal(const json_t *state)
{
    struct journal *journal = journal_new();
    const json_t *item;
    size_t i;
    journal->machine_name = plain(json_object_get(state, "machine"));
    json_array_foreach (json_object_get(state, "commands"), i, item) {
        struct journal_entry entry = {
            plain_list(json_object_get(item, "words")),
            json_is_true(json_object_get(item, "background")),
            json_is_true(json_object_get(item, "from_stdin")),
            get_integer(item, "start_ns"),
            {get_integer(item, "end_ns"), get_integer(item, "interrupted_at_event")},
            json_object_get(item, "interrupted_at_event") != NULL,
            json_is_true(json_object_get(item, "cuts_off"))};
        g_array_append_val(journal->entries, entry);
    }
    json_array_foreach (json_object_get(state, "typed"), i, item) {
        GBytes *typed =
            json_is_string(item) ? g_uri_unescape_bytes(json_string_value(item), -1, NULL, NULL) : NULL;
        g_ptr_array_add(journal->typed, typed ? typed : g_bytes_new(NULL, 0));
    }
    return journal;
}

char **state_file_overrides(const json_t *state)
{
    return plain_list(json_object_get(state, "set"));
}

static bool is_unchanged(const json_t *file, const char *path)
{
    g_autofree char *digest = digest_of(path);
    return g_strcmp0(digest, json_string_value(json_object_get(file, "sha256"))) == 0;
}

/* A folder comes before its entries, so outputs go last first. One that is not empty stays. */
json_t *state_file_prepare_files(const json_t *state)
{
    json_t *changed = json_array();
    const json_t *outputs = json_object_get(state, "outputs"), *file;
    size_t i;
    json_array_foreach (json_object_get(state, "inputs"), i, file) {
        g_autofree char *path = plain(json_object_get(file, "path"));
        if (path && !is_unchanged(file, path))
            json_array_append_new(changed, json_text(path));
    }
    for (i = json_array_size(outputs); i--;) {
        g_autofree char *path = plain(json_object_get(json_array_get(outputs, i), "path"));
        if (path && exists(path) && (!is_unchanged(json_array_get(outputs, i), path) || remove(path) < 0))
            json_array_append_new(changed, json_text(path));
    }
    return changed;
}

/* The count of events is left out, since a release may change that and nothing else. */
bool state_file_is_reached(const json_t *state, const struct session *session)
{
    const json_t *saved = json_object_get(state, "state");
    g_autofree char *digest = machine_digest(session->machine);
    return get_integer(saved, "time_ns") == session->clock.now &&
           g_str_equal(get_text(saved, "sha256"), digest);
}
