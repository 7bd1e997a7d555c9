#include "kernel/proc/diagnosis.h"

#include "kernel/libc/process.h"
#include "pe/loader/places.h"
#include "pe/pages.h"
#include "pe/units.h"

#include <string.h>

enum { MOST_GROUPS = 12, MOST_VARIANTS = 8, MOST_RUNS = 6, MOST_IN_CYCLE = 8 };

/* By rank: what it is in, for what it waits, and for whom. */
struct survey {
    const struct world *world;
    char **heads, **details;
    char *
        *relative_details; /* with the peer as a distance, so that the ranks of a ring or a grid are alike */
    int32_t *peers;
};

static size_t call_offset(const struct rank *rank)
{
    return (uintptr_t)rank->call_site - 1 - (uintptr_t)rank->image.base;
}

/* A call's place is just before where it returns to. */
static char *call_place(const struct rank *rank, const char *call_site)
{
    return call_site ? image_name_place(&rank->image, call_site - 1) : g_strdup("");
}

/* "rank 3" or "ranks 0-2,5". */
static void append_ranks(GString *text, const GArray *ranks)
{
    const int32_t *numbers = (const int32_t *)(void *)ranks->data;
    g_string_append(text, ranks->len == 1 ? "rank " : "ranks ");
    for (unsigned first = 0, last, runs = 0; first < ranks->len; first = last + 1) {
        if (runs++ == MOST_RUNS) {
            g_string_append_printf(text, ",... (%u in all)", ranks->len);
            return;
        }
        for (last = first; last + 1 < ranks->len && numbers[last + 1] == numbers[last] + 1;)
            last++;
        g_string_append_printf(text, "%s%d", first ? "," : "", numbers[first]);
        if (last > first)
            g_string_append_printf(text, "-%d", numbers[last]);
    }
}

/* Takes from `ranks` the first, and all whose sentence is the same as its. */
static GArray *take_alike(GArray *ranks, char *const *sentences)
{
    GArray *alike = g_array_new(false, false, sizeof(int32_t));
    int32_t *numbers = (int32_t *)(void *)ranks->data, first = numbers[0];
    unsigned kept = 0;
    for (unsigned i = 0; i < ranks->len; i++) {
        if (g_str_equal(sentences[numbers[i]], sentences[first]))
            g_array_append_val(alike, numbers[i]);
        else
            numbers[kept++] = numbers[i];
    }
    g_array_set_size(ranks, kept);
    return alike;
}

static unsigned count_alike(const GArray *ranks, char *const *sentences)
{
    const int32_t *numbers = (const int32_t *)(void *)ranks->data;
    unsigned count = 0;
    for (unsigned i = 0; i < ranks->len; i++)
        count += g_str_equal(sentences[numbers[i]], sentences[numbers[0]]);
    return count;
}

static void append_group(GString *text, const struct survey *survey, GArray *group)
{
    const struct rank *first = &survey->world->ranks[g_array_index(group, int32_t, 0)];
    g_string_append(text, "\n  ");
    append_ranks(text, group);
    if (!first->wait) {
        g_string_append_printf(text, " %s", survey->heads[first->number]);
        return;
    }
    g_autofree char *place = call_place(first, first->call_site);
    g_string_append_printf(text, " in %s%s%s", first->call, *place ? ", called by " : "", place);
    bool many = group->len > MOST_VARIANTS;
    for (int listed = 0; group->len && listed < MOST_VARIANTS; listed++) {
        bool relative =
            many && count_alike(group, survey->relative_details) > count_alike(group, survey->details);
        char *const *details = relative ? survey->relative_details : survey->details;
        g_autoptr(GArray) alike = take_alike(group, details);
        const char *detail = details[g_array_index(alike, int32_t, 0)];
        if (!*detail)
            continue;
        g_string_append(text, "\n    ");
        if (listed || group->len) {
            append_ranks(text, alike);
            g_string_append(text, ": ");
        }
        g_string_append(text, detail);
    }
    if (group->len)
        g_string_append_printf(text, "\n    and %u more", group->len);
}

/* A rank on a cycle of waits, or -1. */
static int32_t find_cycle(const struct survey *survey)
{
    int32_t size = survey->world->size;
    g_autofree int32_t *reached_from = g_new0(int32_t, size);
    for (int32_t start = 0; start < size; start++) {
        int32_t rank = start;
        for (; rank >= 0 && !reached_from[rank]; rank = survey->peers[rank])
            reached_from[rank] = start + 1;
        if (rank >= 0 && reached_from[rank] == start + 1)
            return rank;
    }
    return -1;
}

static void append_cycle(GString *text, const struct survey *survey)
{
    int32_t first = find_cycle(survey), rank = first, length = 0;
    if (first < 0)
        return;
    g_string_append(text, "\n  cycle: ");
    do {
        if (++length < MOST_IN_CYCLE || survey->peers[rank] == first)
            g_string_append_printf(text, "%d -> ", rank);
        else if (length == MOST_IN_CYCLE)
            g_string_append(text, "... -> ");
        rank = survey->peers[rank];
    } while (rank != first);
    g_string_append_printf(text, length > MOST_IN_CYCLE ? "%d (%d ranks)" : "%d", first, length);
}

/* "from rank 8, tag 0" becomes, for rank 7, "from its own rank + 1, tag 0". */
static char *relative_detail(const char *detail, int32_t rank, int32_t peer)
{
    g_autofree char *name = g_strdup_printf("rank %d", peer);
    const char *found = strstr(detail, name);
    if (!found || g_ascii_isdigit(found[strlen(name)]))
        return g_strdup(detail);
    return g_strdup_printf("%.*sits own rank %c %d%s", (int)(found - detail), detail, peer < rank ? '-' : '+',
                           abs(peer - rank), found + strlen(name));
}

static void survey_rank(struct survey *survey, const struct rank *rank)
{
    GString *detail = g_string_new(NULL);
    int32_t peer = rank->wait ? rank->wait->describe(rank->wait, detail) : -1;
    survey->peers[rank->number] = peer < survey->world->size ? peer : -1;
    survey->relative_details[rank->number] = relative_detail(detail->str, rank->number, peer);
    survey->details[rank->number] = g_string_free(detail, false);
    survey->heads[rank->number] =
        rank->wait ? g_strdup_printf("%s %zx %d", rank->call, call_offset(rank), rank->program_number)
                   : g_strdup_printf("exited with status %d", rank->process->exit_status);
}

char *diagnose_deadlock(const struct world *world)
{
    g_auto(GStrv) heads = g_new0(char *, world->size + 1), details = g_new0(char *, world->size + 1);
    g_auto(GStrv) relative_details = g_new0(char *, world->size + 1);
    g_autofree int32_t *peers = g_new(int32_t, world->size);
    struct survey survey = {world, heads, details, relative_details, peers};
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(int32_t));
    for (int32_t i = 0; i < world->size; i++) {
        survey_rank(&survey, &world->ranks[i]);
        g_array_append_val(ranks, i);
    }
    GString *text = g_string_new("no rank can go on");
    for (int listed = 0; ranks->len && listed < MOST_GROUPS; listed++) {
        g_autoptr(GArray) group = take_alike(ranks, heads);
        append_group(text, &survey, group);
    }
    if (ranks->len)
        g_string_append_printf(text, "\n  and %u more ranks elsewhere", ranks->len);
    append_cycle(text, &survey);
    return g_string_free(text, false);
}

static void append_frames(GString *text, const struct image *image, const struct crash *crash)
{
    g_autofree char *previous = NULL;
    for (int i = 0; i < crash->frame_count; i++) {
        g_autofree char *name = image_name_place(image, crash->frames[i]);
        if (!*name || g_strcmp0(name, previous) == 0)
            continue;
        const char *relation = previous            ? "called by"
                               : crash->in_library ? "in a library function called by"
                                                   : "in";
        g_string_append_printf(text, "\n  %s %s", relation, name);
        g_free(previous);
        previous = g_steal_pointer(&name);
    }
}

/* What the address that could not be reached says of the mistake. */
static void append_bad_address(GString *text, const struct rank *rank, const char *address)
{
    const struct image *image = &rank->image;
    if (address >= image->mapping && address < image->stack) {
        g_string_append(text, "stack overflow (pe.stack sets the size)");
        return;
    }
    g_string_append(text, strsignal(rank->task.signal));
    /* Other addresses may be the host's, which differ from run to run. */
    if ((uintptr_t)address <= UINT32_MAX)
        g_string_append_printf(text, " at address 0x%zx", (size_t)address);
    if (rank->refused_bytes && (uintptr_t)address <= MAX(rank->refused_bytes, PAGE_BYTES))
        g_string_append_printf(text, ", after malloc had returned NULL for %s; its PE has %s (pe.memory)",
                               size_text((int64_t)MIN(rank->refused_bytes, INT64_MAX)).text,
                               size_text(rank->task.pe->memory_bytes).text);
    else if (address >= image->heap && image_holds(image, address, 1))
        g_string_append(text, rank->heap.usable > image->heap
                                  ? ", past the end of its heap: an array was overrun"
                                  : ", past the end of its data: an array was overrun");
    else if (image_module_at(image, address) && rank->task.signal == SIGSEGV)
        g_string_append(text,
                        ", at a constant or at code: a string literal was changed, or an array overrun");
}

char *diagnose_crash(const struct rank *rank)
{
    const struct crash *crash = rank->task.crash;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "rank %d on %s: ", rank->number,
                    node_name(program_app_of(rank)->app.machine, rank_node(rank)).text);
    if (crash && !crash->cause && crash->has_address)
        append_bad_address(text, rank, crash->address);
    else
        g_string_append(text, crash && crash->cause ? crash->cause : strsignal(rank->task.signal));
    if (crash)
        append_frames(text, &rank->image, crash);
    return g_string_free(text, false);
}

char *diagnose_failure(const struct world *world, const char *why)
{
    g_autofree char *place = call_place(world->culprit, world->culprit_site);
    return g_strconcat(why, *place ? "\n  called by " : "", place, NULL);
}
