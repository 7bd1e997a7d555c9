#include "shell/launch_map.h"

#include "pe/random.h"
#include "pe/units.h"
#include "shell/replay/text.h"
#include "shell/session.h"

#include <string.h>

enum { MOST_MAP_BYTES = 16 << 20 };

static void shuffle(struct rank_map *map, uint64_t seed)
{
    struct random random = random_stream(seed, "map");
    for (int32_t rank = 1; rank < map->ranks; rank++) {
        int32_t *other = &map->pe_of[random_below(&random, rank + 1)], pe = *other;
        *other = map->pe_of[rank];
        map->pe_of[rank] = pe;
    }
}

static bool read_box(const struct machine *machine, const char *sides, struct app *request, GError **error)
{
    int dimensions = machine->network->topology->dimensions;
    if (dimensions < 2 || dimensions > 3)
        return fail(error, "a box needs a torus or a mesh of two or three dimensions, and %s has none",
                    machine->name);
    g_auto(GStrv) words = g_strsplit(sides, "x", -1);
    int count = (int)g_strv_length(words);
    int64_t volume = 1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t side = 1;
        if (count < 2 || count > 3 ||
            (axis < count && !parse_integer(words[axis], 1, MOST_NODES, &side, NULL)))
            return fail_usage(error, "--map: a box has two or three sides, as in box:4x4x2");
        request->map->box[axis] = (int32_t)side;
        volume *= side;
    }
    return volume == request->size || fail(error, "a box of %s has %s PEs, but the ranks fill %s", sides,
                                           count_text(volume).text, count_text(request->size).text);
}

/* A PE a line. A # starts a comment, and a line with nothing else is passed over. */
static bool read_file(const char *path, int32_t most_each, struct app *request, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "--map: '%s' is not block, cyclic, random or box:XxYxZ, nor a file", path);
    AUTO_TEXT text = {0};
    if (!text_read(&text, path, (struct text_limit){MOST_MAP_BYTES, "a map has one line for each rank"},
                   error))
        return false;
    g_autofree int32_t *ranks_on = g_new0(int32_t, MOST_NODES);
    struct rank_map *map = request->map;
    int32_t rank = 0;
    request->size = 0;
    for (struct line line = {text.bytes}; line_next(&line);) {
        g_autofree char *word = g_strndup(line.start, line.end - line.start);
        int64_t pe;
        word[strcspn(word, "#")] = '\0';
        if (!*g_strstrip(word))
            continue;
        if (!parse_integer(word, 0, MOST_NODES - 1, &pe, NULL)) {
            g_autofree char *excerpt = text_excerpt(line.start, line.end);
            return fail(error, "%s:%d: '%s' is not a PE, counted from 0", path, line.number, excerpt);
        }
        if (rank == map->ranks)
            return fail(error, "%s:%d: it places more than the %d ranks", path, line.number, map->ranks);
        if (++ranks_on[pe] > most_each)
            return fail(error, "%s:%d: PE %d gets more than %d rank%s; see --ppn and the key pe.cores", path,
                        line.number, (int)pe, most_each, most_each == 1 ? "" : "s");
        map->pe_of[rank++] = (int32_t)pe;
        request->size = MAX(request->size, (int32_t)pe + 1);
    }
    return rank == map->ranks || fail(error, "%s places only %d of the %d ranks", path, rank, map->ranks);
}

bool read_rank_map(const struct call *call, int32_t ranks, struct app *request, GError **error)
{
    const struct machine *machine = call->session->machine;
    const char *rule = option_given(call, "map") ? option_text(call, "map") : "block";
    int64_t each = 1, cores = params_integer(machine->params, "pe.cores");
    if (!option_integer(call, "ppn", 1, INT32_MAX, &each, error))
        return false;
    if (each > cores)
        return fail(error, "--ppn %d needs as many cores, but a PE of %s has %d; the key pe.cores sets that",
                    (int)each, machine->name, (int)cores);
    request->size = (int32_t)((ranks + each - 1) / each);
    if (each == 1 && g_str_equal(rule, "block"))
        return true;
    if (ranks > PIDS_AN_APPLICATION)
        return fail(error, "a program has at most %s ranks", count_text(PIDS_AN_APPLICATION).text);

    struct rank_map *map = request->map = g_malloc0(sizeof *map + ranks * sizeof *map->pe_of);
    map->ranks = ranks;
    bool is_cyclic = g_str_equal(rule, "cyclic");
    for (int32_t rank = 0; rank < ranks; rank++)
        map->pe_of[rank] = is_cyclic ? rank % request->size : rank / (int32_t)each;
    if (g_str_equal(rule, "random"))
        shuffle(map, machine->seed);
    else if (g_str_has_prefix(rule, "box:"))
        return read_box(machine, rule + strlen("box:"), request, error);
    else if (!is_cyclic && !g_str_equal(rule, "block"))
        return read_file(rule, (int32_t)(option_given(call, "ppn") ? each : cores), request, error);
    return true;
}
