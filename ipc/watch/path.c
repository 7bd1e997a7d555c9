#include "ipc/watch/path.h"

/* The most parts that are kept in their order. */
enum { MOST_PARTS = 4096, MOST_SAMPLES = 1024 };

struct path *path_hold(struct path *path)
{
    if (path)
        path->references++;
    return path;
}

void path_release(struct path *path)
{
    while (path && !--path->references) {
        struct path *before = path->before;
        g_free(path->samples);
        g_free(path);
        path = before;
    }
}

static unsigned hash_part(const void *key)
{
    const struct path *part = key;
    return g_direct_hash(part->site) * 31 + (unsigned)part->rank * 2 + part->computes;
}

static gboolean are_alike(const void *left, const void *right)
{
    const struct path *a = left, *b = right;
    return a->rank == b->rank && a->site == b->site && a->computes == b->computes;
}

/* Gaps are powers of two, so each moment that lies among the sums is one of their own samples. */
struct path_samples *path_sample(const struct path *path)
{
    const struct path *first = path;
    while (first->depth && first->before)
        first = first->before;
    const struct path_samples *old = first->samples;
    time_ns start_ns = old ? old->start_ns : first->end_ns, gap_ns = 1, length_ns = path->end_ns - start_ns;
    while (length_ns / gap_ns >= MOST_SAMPLES)
        gap_ns *= 2;
    int32_t count = (int32_t)(length_ns / gap_ns) + (length_ns % gap_ns != 0);
    struct path_samples *samples = g_malloc(sizeof *samples + count * sizeof *samples->ranks);
    *samples = (struct path_samples){start_ns, gap_ns, count};
    for (int32_t i = count - 1; i >= 0; i--) {
        while (path != first && path->before && path->end_ns - path->length_ns > start_ns + i * gap_ns)
            path = path->before;
        samples->ranks[i] = path == first && old ? old->ranks[i * gap_ns / old->gap_ns] : path->rank;
    }
    return samples;
}

/* A path of the same length, with one part for each rank and place. */
static struct path *sum_alike(const struct path *path)
{
    g_autoptr(GHashTable) sums = g_hash_table_new(hash_part, are_alike);
    struct path *summed = NULL;
    for (const struct path *part = path; part; part = part->before) {
        struct path *sum = g_hash_table_lookup(sums, part);
        if (!sum) {
            sum = g_new(struct path, 1);
            *sum = (struct path){summed,     part->site,      0, path->end_ns,   path->ready_ns,
                                 part->rank, .references = 1, 0, part->computes, true};
            g_hash_table_add(sums, summed = sum);
        }
        sum->length_ns += part->length_ns;
    }
    if (summed)
        summed->samples = path_sample(path);
    return summed;
}

struct path *path_extend(struct path *before, struct path part)
{
    if (part.end_ns < before->end_ns || (part.end_ns == before->end_ns && part.ready_ns <= before->ready_ns))
        return path_hold(before);
    part.before = before->depth < MOST_PARTS ? path_hold(before) : sum_alike(before);
    part.length_ns = part.end_ns - before->end_ns;
    part.references = 1;
    part.depth = part.before->depth + 1;
    part.is_summed = part.before->is_summed;
    return g_memdup2(&part, sizeof part);
}

static int longest_first(const void *left, const void *right)
{
    const struct path *a = left, *b = right;
    return (a->length_ns < b->length_ns) - (a->length_ns > b->length_ns);
}

GArray *path_parts(const struct path *path)
{
    struct path *summed = path && path->is_summed ? sum_alike(path) : NULL;
    GArray *parts = g_array_new(false, false, sizeof *path);
    const struct path *later = NULL;
    for (const struct path *part = summed ? summed : path; part; part = part->before) {
        if (later && are_alike(later, part)) {
            g_array_index(parts, struct path, parts->len - 1).length_ns += part->length_ns;
        } else if (part->length_ns) {
            g_array_append_val(parts, *part);
            later = part;
        }
    }
    struct path *all = (struct path *)(void *)parts->data;
    for (unsigned i = 0; i < parts->len / 2; i++) {
        struct path early = all[parts->len - 1 - i];
        all[parts->len - 1 - i] = all[i];
        all[i] = early;
    }
    if (summed)
        g_array_sort(parts, longest_first);
    path_release(summed);
    return parts;
}
